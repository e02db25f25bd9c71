"""Many words in one buffer, each followed by a newline, sorted without a Python string each."""

from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.intrinsics import copy_bytes, prefetch
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.runtime.threads import over_range
from foreword.text.events import NEWLINE, packed


class WordList(NamedTuple):
    text: bytes
    offsets: Array  # Where each word starts, then the length of `text`.


def word_list(text: bytes) -> WordList:
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE) + 1
    return WordList(text, frozen(np.concatenate(([0], ends))))


def select(words: WordList, indices: Array) -> WordList:
    offsets = running_total(np.diff(words.offsets)[indices])
    text = np.empty(offsets[-1], np.uint8)
    over_range(
        lambda first, last: _copy_words(words, indices[first:last], text, offsets[first:]),
        0,
        len(indices),
        1 << 17,
    )
    return WordList(text.tobytes(), frozen(offsets))


@kernel
def _copy_words(words: WordList, indices: Array, text: Array, offsets: Array) -> None:
    for place in range(len(indices)):
        prefetch(words.text, words.offsets[indices[min(place + 8, len(indices) - 1)]])
        size = offsets[place + 1] - offsets[place]
        copy_bytes(text, offsets[place], words.text, words.offsets[indices[place]], size)


def sort_distinct(words: WordList) -> tuple[Array, Array]:
    """Indices of the distinct words in code-point order, and each word's rank among those."""
    heads = np.empty(len(words.offsets) - 1, np.int64)
    _read_heads(words, heads)
    heads = heads.view(">u8").astype(np.uint64)
    order = np.argsort(heads)
    heads = heads[order]
    is_new = np.empty(len(order), np.bool_)

    def settle(first: int, last: int) -> None:
        # A run of equal heads belongs to the piece in which it ends.
        first, last = (
            int(np.searchsorted(heads, heads[cut])) if cut < len(heads) else cut
            for cut in (first, last)
        )
        _settle_ties(words, heads[first:last], order[first:last], is_new[first:last])

    over_range(settle, 0, len(order), 1 << 17)
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.cumsum(is_new, dtype=np.uint32) - 1
    return order[is_new], ranks


@kernel
def _read_heads(words: WordList, heads: Array) -> None:
    for index in range(len(heads)):
        start = words.offsets[index]
        heads[index] = packed(words.text, start, words.offsets[index + 1] - start - 1)


@subroutine
def compare(words: WordList, index: int, other: bytes, start: int, end: int) -> int:
    """Below, at or above 0 as word `index` sorts before, with or after other[start:end]."""
    first = words.offsets[index]
    length: int = words.offsets[index + 1] - first - 1
    for offset in range(min(length, end - start)):
        if words.text[first + offset] != other[start + offset]:
            return -1 if words.text[first + offset] < other[start + offset] else 1
    return length - (end - start)


@inline
def _compare_words(words: WordList, left: int, right: int) -> int:
    return compare(words, left, words.text, words.offsets[right], words.offsets[right + 1] - 1)


@subroutine
def _heap_sort(words: WordList, order: Array) -> None:
    size, unheaped = len(order), len(order) // 2
    while size > 1:
        if unheaped:
            unheaped -= 1
        else:
            size -= 1
            order[0], order[size] = order[size], order[0]
        parent = unheaped
        while 2 * parent + 1 < size:
            child = 2 * parent + 1
            if child + 1 < size and _compare_words(words, order[child], order[child + 1]) < 0:
                child += 1
            if _compare_words(words, order[parent], order[child]) >= 0:
                break
            order[parent], order[child] = order[child], order[parent]
            parent = child


@kernel
def _settle_ties(words: WordList, heads: Array, order: Array, is_new: Array) -> None:
    """Sort each run of words that share their first eight bytes, and mark repeats."""
    first = 0
    for last in range(1, len(order) + 1):
        prefetch(words.offsets, order[min(last + 32, len(order) - 1)])
        prefetch(words.text, words.offsets[order[min(last + 16, len(order) - 1)]])
        if last == len(order) or heads[last] != heads[first]:
            _heap_sort(words, order[first:last])
            is_new[first] = True
            for place in range(first + 1, last):
                is_new[place] = _compare_words(words, order[place - 1], order[place]) != 0
            first = last
