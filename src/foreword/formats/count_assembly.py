"""Assembling `Counts` from lists of n-grams that may repeat, and may lack shorter ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foreword.counts.counting import count_type
from foreword.counts.counts import Counts
from foreword.counts.editing import find, ngrams_of
from foreword.counts.trie import MISSING
from foreword.formats.assembly import Entries, TrieAssembly
from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.progress import stage
from foreword.runtime.threads import PIECE, in_parallel, pieces


class Listed(NamedTuple):
    """Some n-grams of one order."""

    ngrams: Array  # A row of word ids each.
    counts: Array


def assemble_counts(orders: list[list[Listed]], words: int) -> Counts:
    """Sum repeats, and supply missing contexts and suffixes. Empties `orders` to free memory."""
    total = sum(float(part.counts.sum(dtype=float)) for parts in orders for part in parts)
    room = words + sum(len(part.counts) for parts in orders for part in parts)
    unigrams = np.zeros(words, count_type(total))
    for ngrams, counts in orders.pop(0):
        np.add.at(unigrams, ngrams[:, 0], counts.astype(unigrams.dtype))
    assembly = _CountAssembly([unigrams], room)
    with stage("Sorting counts", len(orders)) as advance:
        while orders:
            assembly.add_listed(orders.pop(0))
            advance(1)
    return assembly.counts()


def renumbered(counts: Counts, new_ids: Array, words: int) -> Counts:
    """The counts after each word takes a new id, which it may share with others."""
    trie = counts.trie
    orders = [
        [
            Listed(new_ids[ngrams_of(trie, order, first, last)], counts.count[first:last])
            for first, last in pieces(*trie.nodes(order), PIECE // 8)
        ]
        for order in range(1, trie.order + 1)
    ]
    return assemble_counts(orders, words)


class _CountAssembly(TrieAssembly):
    """Until the end, a count of 0 marks an n-gram that was not listed."""

    def add_listed(self, parts: Sequence[Listed]) -> None:
        def lacking_suffixes(part: Listed) -> Array:
            suffixes = np.ascontiguousarray(part.ngrams[:, 1:])
            return np.asarray(suffixes[find(self._trie, suffixes) == MISSING])

        def locate(part: Listed) -> Entries:
            return self.locate(*part)

        if parts and self._trie.order > 1:
            self._supply(np.concatenate(list(in_parallel(lacking_suffixes, parts))))
        self.add_order(in_parallel(locate, parts))

    def counts(self) -> Counts:
        """An unlisted n-gram occurs at least as often as those that extend it on either side."""
        trie, count = self._trie, self._values[0].values
        counts = Counts(trie, frozen(count))
        for order in range(trie.order - 1, 0, -1):
            first, last = trie.nodes(order)
            unlisted = first + np.flatnonzero(count[first:last] == 0)
            if order > 1 and not len(unlisted):
                continue
            longer = counts.of_order(order + 1)
            as_suffix = np.zeros(last - first, count.dtype)
            np.add.at(as_suffix, counts.suffix[order + 1], longer)
            before = running_total(longer)
            low, high = (before[trie.first_child[unlisted + side] - last] for side in (0, 1))
            count[unlisted] = np.maximum(high - low, as_suffix[unlisted - first])
        return counts

    def _needed_by(self, ngrams: Array) -> Array:
        return np.concatenate((ngrams[:, :-1], ngrams[:, 1:]))

    def _insert(self, ngrams: Array) -> Array:
        return self._insert_with(ngrams, 0)

    def _settle_repeats(self, is_repeat: Array, starts: Array) -> Array:
        firsts, size = np.flatnonzero(~is_repeat), self._trie.size
        word, count = self._word, self._values[0]
        merged = word.values[size:][firsts], np.add.reduceat(count.values[size:], firsts)
        for column, values in zip((word, count), merged, strict=True):
            column.size = size
            column.extend(values)
        return np.searchsorted(firsts, starts)
