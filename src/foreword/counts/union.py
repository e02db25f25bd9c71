"""The union of two tries over a merged vocabulary.

Merging vocabularies keeps the order of each one's words, so it keeps the order of each trie's
nodes. The union is therefore the `base` trie with nodes inserted. One pass merges each context's
sorted slices to find where, and another copies the runs between those places. The first takes time
by the size of the `other` trie alone.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from foreword.counts.counts import Counts, PackedCounts
from foreword.counts.trie import Trie, make_trie
from foreword.errors import ForewordError
from foreword.runtime.arrays import Array, aligned, frozen, index_type, running_total
from foreword.runtime.intrinsics import signed, unsigned
from foreword.runtime.jit import kernel
from foreword.runtime.threads import PIECE, over_range
from foreword.text.events import FIRST_WORD
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import WordList, compare, select, word_list


class Places(NamedTuple):
    """Where the items of one sorted list go among those of a base list."""

    place: Array  # For each, the base's item that it equals or goes before.
    is_new: Array  # Whether the base lacks it.
    new_before: Array  # How many earlier items are new; then how many in all.

    def of_other(self) -> Array:
        """The index in the union of each item."""
        return np.asarray(self.place + self.new_before[:-1])

    def of_base(self, items: Array) -> Array:
        """The index in the union of some of the base's items."""
        return np.asarray(items + self.new_before[np.searchsorted(self.place, items, "right")])


class MergedWords(NamedTuple):
    vocabulary: Vocabulary
    places: Places
    base_ids: Array  # The new id of each of the base's words.
    other_ids: Array


def place_words(base: Vocabulary, other: Vocabulary) -> Places:
    place, is_new = np.arange(len(other)), np.zeros(len(other), np.bool_)
    _place_words(base.words, other.words, place, is_new)
    return Places(place, is_new, running_total(is_new))


def merge_vocabularies(
    base: Vocabulary, other: Vocabulary, respelt: Array | None = None
) -> MergedWords:
    """A shared word is spelt as in `base`, unless the mask `respelt` has it among the other's."""
    places = place_words(base, other)
    other_ids = places.of_other()
    is_base = np.ones(len(base) + places.new_before[-1], np.bool_)
    is_base[other_ids[places.is_new]] = False
    base_ids = np.flatnonzero(is_base)

    line = np.empty(len(is_base), np.int64)
    line[other_ids], line[base_ids] = len(base) + np.arange(len(other)), np.arange(len(base))
    offsets = np.append(base.words.offsets[:-1], other.words.offsets + len(base.words.text))
    words = select(WordList(base.words.text + other.words.text, frozen(offsets)), line)
    spellings = b""
    if base.spellings or other.spellings:
        if respelt is not None:
            line[other_ids[respelt]] = len(base) + np.flatnonzero(respelt)
        both = b"".join(side.spellings or b"\n" * len(side) for side in (base, other))
        spellings = select(word_list(both), line).text
    ids = (frozen(side.astype(np.uint32)) for side in (base_ids, other_ids))
    return MergedWords(Vocabulary(words, spellings), places, *ids)


def unite(base: Trie, other: Trie, words: MergedWords) -> tuple[Trie, Places]:
    """The trie with the n-grams of both. The order of `base` must not be the lower."""
    place, is_new = np.empty(other.size, np.int64), np.empty(other.size, np.bool_)
    unigrams = slice(*other.nodes(1))
    place[unigrams], is_new[unigrams], _ = words.places
    for order in range(1, other.order):
        merge = partial(_place_children, base, other, place, is_new)
        over_range(merge, *other.nodes(order), PIECE // 16)
    places = Places(place, is_new, running_total(is_new))

    starts = np.pad(other.order_start, (0, base.order - other.order), "edge")
    order_start = base.order_start + places.new_before[starts]
    size = int(order_start[-1])
    word = aligned(size, np.uint32)
    first_child = np.empty(order_start[-2] + 1, index_type(size))
    ids = words.base_ids, words.other_ids
    write = partial(_write_nodes, base, other, ids, places, word, first_child)
    over_range(write, 0, base.size + 1)
    first_child[-1] = size
    return make_trie(word, first_child, order_start), places


def add_counts(
    base: Trie, packed: PackedCounts, other: Counts, words: MergedWords, dtype: DTypeLike
) -> Counts:
    """The sum of the counts that a model keeps and some more."""
    trie, places = unite(base, other.trie, words)
    count = np.empty(trie.size, dtype)

    def spread(first: int, last: int) -> Array:
        _spread(packed.small, places, count, first, last)
        return first + np.flatnonzero(packed.small[first:last] == np.iinfo(np.uint8).max)

    large = np.concatenate(over_range(spread, 0, base.size))
    if len(large) != len(packed.large):
        raise ForewordError("The model's counts are damaged; train it anew.")
    count[places.of_base(large)] = packed.large
    nodes = places.of_other()
    count[nodes] = np.where(places.is_new, 0, count[nodes]) + other.count
    return Counts(trie, frozen(count))


@kernel
def _place_words(base: WordList, other: WordList, place: Array, is_new: Array) -> None:
    at, size = FIRST_WORD, len(base.offsets) - 1
    for word in range(FIRST_WORD, len(place)):
        start, end, difference = other.offsets[word], other.offsets[word + 1] - 1, -1
        while at < size:
            difference = compare(base, at, other.text, start, end)
            if difference >= 0:
                break
            at += 1
        place[word], is_new[word] = at, difference != 0


@kernel
def _place_children(
    base: Trie, other: Trie, place: Array, is_new: Array, first: int, last: int
) -> None:
    """Merge the slices of a range of the other's contexts with the base's slices for the same."""
    for context in range(first, last):
        low = end = signed(base.first_child[place[context]])
        if not is_new[context]:
            end = signed(base.first_child[place[context] + 1])
        for node in range(other.first_child[context], other.first_child[context + 1]):
            word = other.word[node]
            # Strides that double suit slices of like widths, and a narrow one in a wide one.
            high, stride = low, 1
            while high < end and base.word[high] < place[word]:
                low, high, stride = high + 1, min(high + stride, end), 2 * stride
            while low < high:
                middle = (low + high) >> 1
                if base.word[middle] < place[word]:
                    low = middle + 1
                else:
                    high = middle
            place[node] = low
            is_new[node] = is_new[word] or low == end or base.word[low] != place[word]


@kernel
def _write_nodes(
    base: Trie,
    other: Trie,
    ids: tuple[Array, Array],
    places: Places,
    word: Array,
    first_child: Array,
    first: int,
    last: int,
) -> None:
    """Write a range of the base's nodes, and the new ones that go before each."""
    base_ids, other_ids = ids
    place, is_new, new_before = places
    size, contexts = base.order_start[-1], base.order_start[-2]
    stop = np.searchsorted(place, last)
    for node in range(np.searchsorted(place, first), stop + 1):
        end = place[node] + (not is_new[node]) if node < stop else min(last, size)
        shift = new_before[node]
        child_shift = new_before[other.first_child[min(node, len(other.first_child) - 1)]]
        for old in range(first, end):
            word[unsigned(old + shift)] = base_ids[base.word[unsigned(old)]]
        for old in range(first, min(end, contexts)):
            first_child[unsigned(old + shift)] = base.first_child[unsigned(old)] + child_shift
        if node < stop and is_new[node]:
            word[end + shift] = other_ids[other.word[node]]
            if end + shift < len(first_child) - 1:
                first_child[end + shift] = base.first_child[end] + child_shift
        first = end


@kernel
def _spread(values: Array, places: Places, out: Array, first: int, last: int) -> None:
    """Copy the values of a range of the base's nodes to their nodes in the union."""
    stop = np.searchsorted(places.place, last)
    for node in range(np.searchsorted(places.place, first), stop + 1):
        end, shift = places.place[node] if node < stop else last, places.new_before[node]
        for old in range(first, end):
            out[unsigned(old + shift)] = values[unsigned(old)]
        first = end
