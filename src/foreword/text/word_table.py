"""A hash table from a token's bytes to its id.

A slot is two numbers: the token's first eight bytes, then its next four beside its id. No token
holds a NUL, so one shorter than twelve bytes is matched without leaving the slot. A longer one is
compared in full.
"""

from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, aligned, frozen
from foreword.runtime.intrinsics import choose, copy_bytes, prefetch, scratch
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.text.events import NEWLINE, packed

_INLINE_BYTES = 12
_IN_FLIGHT = 64
_KEYS_SIZE = 3 * _IN_FLIGHT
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
    return head, rest & 0xFFFFFFFF, state & (len(slots) - 2)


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


@inline
def _fetch_keys(slots: Array, text: bytes, starts: Array, lengths: Array, keys: Array) -> None:
    """Work out the keys of a few tokens, so that their slots arrive together."""
    for index in range(len(starts)):
        key = _key(slots, text, starts[index] * (lengths[index] != 0), lengths[index])
        keys[3 * index], keys[3 * index + 1], keys[3 * index + 2] = key
        prefetch(slots, key[2])


@inline
def _key_at(keys: Array, index: int) -> tuple[int, int, int]:
    return keys[3 * index], keys[3 * index + 1], keys[3 * index + 2]


@subroutine
def look_up(table: WordTable, text: bytes, starts: Array, lengths: Array, absent: int) -> None:
    """Replace each token's start with its id, or with `absent`."""
    keys = scratch(_KEYS_SIZE, np.int64)
    for first in range(0, len(starts), _IN_FLIGHT):
        last = min(first + _IN_FLIGHT, len(starts))
        _fetch_keys(table.slots, text, starts[first:last], lengths[first:last], keys)
        for index in range(first, last):
            if lengths[index]:
                key = _key_at(keys, index - first)
                slot = _find_slot(table, key, text, starts[index], lengths[index])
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
    keys = scratch(_KEYS_SIZE, np.int64)
    for first in range(0, len(starts), _IN_FLIGHT):
        if words + _IN_FLIGHT >= len(table.offsets):
            return first, words
        last = min(first + _IN_FLIGHT, len(starts))
        _fetch_keys(table.slots, text, starts[first:last], lengths[first:last], keys)
        for index in range(first, last):
            start, length = starts[index], lengths[index]
            if length:
                key = _key_at(keys, index - first)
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
