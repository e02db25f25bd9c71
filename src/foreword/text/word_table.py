"""A hash table from a token's bytes to its id.

A slot is two numbers: the token's first eight bytes, then its next four beside its id. No token
holds a NUL, so one shorter than twelve bytes is matched without leaving the slot. A longer one is
compared in full.
"""

from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, aligned, frozen
from foreword.runtime.intrinsics import (
    choose,
    copy_bytes,
    lanes_within,
    lowest_one,
    prefetch,
    scratch,
    signed,
    unsigned,
)
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.text.events import NEWLINE, packed

_INLINE_BYTES = 12
_IN_FLIGHT = 256
_LINE = 8  # A cache line holds four slots, and a search starts at the first.
_HEADS = 0b01010101
_ODD = 0x2545F4914F6CDD1D


class WordTable(NamedTuple):
    slots: Array
    text: Array  # Every word, each followed by a newline.
    offsets: Array  # Where each word starts in `text`, then where the last one's newline ends.


def _empty_slots(words: int) -> Array:
    slots = aligned(2 << (words * 3 // 2 + 16).bit_length(), np.int64)
    slots.fill(0)
    return slots


def index_words(text: Array, offsets: Array) -> WordTable:
    slots = _empty_slots(len(offsets))
    _fill_slots(slots, frozen(text), frozen(offsets))
    return WordTable(frozen(slots), frozen(text), frozen(offsets))


@inline
def _mix(state: int, eight: int) -> int:
    state = (state ^ eight) * _ODD
    return state ^ ((state >> 32) & 0xFFFFFFFF)


@inline
def _key(slots: Array, text: bytes | Array, start: int, length: int) -> tuple[int, int, int]:
    """The two parts of a token that its slot holds, and where the search for that slot starts."""
    head, rest = packed(text, start, length), packed(text, start + 8, length - 8)
    state = _mix(_mix(0, head), rest)
    for offset in range(16, length, 8):
        state = _mix(state, packed(text, start + offset, length - offset))
    return head, rest & 0xFFFFFFFF, state & (len(slots) - _LINE)


@inline
def _is_word(table: WordTable, word: int, text: bytes, start: int, length: int) -> bool:
    first = table.offsets[word]
    if table.offsets[word + 1] - first - 1 != length:
        return False
    difference = 0
    for offset in range(_INLINE_BYTES, length, 8):
        left = length - offset
        difference |= packed(text, start + offset, left) ^ packed(table.text, first + offset, left)
    return difference == 0


@inline
def _find_slot(
    table: WordTable, key: tuple[int, int, int], text: bytes, start: int, length: int
) -> int:
    """The slot that holds a token, or the empty one where it belongs."""
    head, rest, slot = key
    while table.slots[slot] != 0:
        beside = table.slots[slot + 1]
        if (table.slots[slot] == head) & (beside & 0xFFFFFFFF == rest) and (
            length < _INLINE_BYTES or _is_word(table, beside >> 32, text, start, length)
        ):
            break
        slot = (slot + 2) & (len(table.slots) - 1)
    return slot


@kernel
def _fill_slots(slots: Array, text: Array, offsets: Array) -> None:
    words = len(offsets) - 1
    for word in range(words):
        ahead = min(word + 16, words - 1)
        prefetch(
            slots, _key(slots, text, offsets[ahead], offsets[ahead + 1] - offsets[ahead] - 1)[2]
        )
        head, rest, slot = _key(slots, text, offsets[word], offsets[word + 1] - offsets[word] - 1)
        while slots[slot] != 0:
            slot = (slot + 2) & (len(slots) - 1)
        slots[slot], slots[slot + 1] = head, word << 32 | rest


@subroutine
def _match_most(slots: Array, text: bytes, starts: Array, lengths: Array, left: Array) -> int:
    """Replace with its id the start of each short token that is found in its first cache line.

    That settles nearly all of up to _IN_FLIGHT tokens with no branch. It lists the rest in `left`,
    and returns how many they are.
    """
    heads, rests = scratch(_IN_FLIGHT, np.int64), scratch(_IN_FLIGHT, np.int64)
    lines = scratch(_IN_FLIGHT, np.int64)
    for index in range(len(starts)):
        start = choose(lengths[index], signed(starts[index]), 0)
        heads[index], rests[index], lines[index] = _key(slots, text, start, signed(lengths[index]))
    for index in range(len(starts)):
        prefetch(slots, lines[index])
    count = 0
    for index in range(len(starts)):
        same_head = lanes_within(slots, lines[index], heads[index], 0) & _HEADS
        beside = slots[unsigned(lines[index] + lowest_one(same_head) % _LINE + 1)]
        is_token = lengths[index] != 0
        is_short = is_token & (lengths[index] < _INLINE_BYTES)
        found = is_short & (same_head != 0) & (beside & 0xFFFFFFFF == rests[index])
        starts[index] = choose(found, beside >> 32, signed(starts[index]))
        left[unsigned(count)] = index
        count += is_token & (not found)
    return count


@subroutine
def look_up(table: WordTable, text: bytes, starts: Array, lengths: Array, absent: int) -> None:
    """Replace each token's start with its id, or with `absent`."""
    left = scratch(_IN_FLIGHT, np.int64)
    for first in range(0, len(starts), _IN_FLIGHT):
        last = first + _IN_FLIGHT
        count = _match_most(table.slots, text, starts[first:last], lengths[first:last], left)
        for place in range(count):
            index = first + left[place]
            start, length = signed(starts[index]), signed(lengths[index])
            slot = _find_slot(table, _key(table.slots, text, start, length), text, start, length)
            starts[index] = choose(table.slots[slot] != 0, table.slots[slot + 1] >> 32, absent)


@kernel
def look_up_word(table: WordTable, word: bytes) -> int:
    """One token's id, or -1."""
    slot = _find_slot(table, _key(table.slots, word, 0, len(word)), word, 0, len(word))
    entry = table.slots[slot + 1] >> 32
    is_whole = table.offsets[entry + 1] - table.offsets[entry] - 1 == len(word)  # NULs pad keys.
    return entry if table.slots[slot] != 0 and is_whole else -1


@kernel
def _intern(
    table: WordTable, words: int, text: bytes, starts: Array, lengths: Array
) -> tuple[int, int]:
    """As `look_up`, but adding new words while there is room. Returns (events done, words)."""
    left = scratch(_IN_FLIGHT, np.int64)
    for first in range(0, len(starts), _IN_FLIGHT):
        if words + _IN_FLIGHT >= len(table.offsets):
            return first, words
        last = first + _IN_FLIGHT
        count = _match_most(table.slots, text, starts[first:last], lengths[first:last], left)
        for place in range(count):
            index = first + left[place]
            start, length = signed(starts[index]), signed(lengths[index])
            key = _key(table.slots, text, start, length)
            slot = _find_slot(table, key, text, start, length)
            if table.slots[slot] == 0:
                table.slots[slot], table.slots[slot + 1] = key[0], words << 32 | key[1]
                copy_bytes(table.text, table.offsets[words], text, start, length)
                table.text[table.offsets[words] + length] = NEWLINE
                table.offsets[words + 1] = table.offsets[words] + length + 1
                words += 1
            starts[index] = table.slots[slot + 1] >> 32
    return len(starts), words


class GrowingTable:
    """Numbers tokens in the order that it meets them. One thread at a time."""

    def __init__(self) -> None:
        self._table = WordTable(_empty_slots(0), np.empty(0, np.uint8), np.zeros(1, np.int64))
        self.size = 0

    def intern(self, text: bytes, starts: Array, lengths: Array) -> None:
        """Replace each token's start with its id."""
        slots, words, offsets = self._table
        if len(words) < (needed := offsets[self.size] + 2 * len(text)):
            self._table = WordTable(
                slots, _extended(words[: offsets[self.size]], 2 * needed), offsets
            )
        done = 0
        while True:
            more, self.size = _intern(self._table, self.size, text, starts[done:], lengths[done:])
            done += more
            if done == len(starts):
                return
            self._grow()

    def _grow(self) -> None:
        _, words, offsets = self._table
        slots = _empty_slots(max(1 << 13, len(offsets) * 5 // 2))
        _fill_slots(slots, frozen(words), frozen(offsets[: self.size + 1]))
        self._table = WordTable(slots, words, _extended(offsets, len(slots) // 3))

    def words(self) -> bytes:
        """Every word in order of id, each followed by a newline."""
        return self._table.text[: self._table.offsets[self.size]].tobytes()


def _extended(array: Array, size: int) -> Array:
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger
