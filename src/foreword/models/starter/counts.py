"""Counts of words and of pairs of words, as columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from foreword.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class WebCounts:
    words: Array  # Sorted. `first` and `second` index it.
    word_count: Array
    first: Array
    second: Array
    pair_count: Array

    def find(self, words: Iterable[str]) -> Array:
        """The indices of those of `words` that are listed."""
        wanted = np.array(list(words))
        places = np.searchsorted(self.words, wanted) % len(self.words)
        return np.extract(self.words[places] == wanted, places)

    def total(self, side: Array, pair_count: Array) -> Array:
        """For each word, the sum over the pairs that have it on one side."""
        return np.bincount(side, pair_count, len(self.words))

    def key(self, first: Array, second: Array) -> Array:
        """One number for each pair."""
        return np.asarray(first * len(self.words) + second)

    def is_among(self, phrases: str) -> Array:
        """Whether each pair is one of some two-word phrases, which commas separate."""
        first, second = np.transpose([self.find(pair.split()) for pair in phrases.split(",")])
        return np.isin(self.key(self.first, self.second), self.key(first, second))

    def with_pairs(self, chosen: Array) -> "WebCounts":
        first, second, count = self.first[chosen], self.second[chosen], self.pair_count[chosen]
        return replace(self, first=first, second=second, pair_count=count)

    def plus_pairs(self, pairs: Iterable[tuple[ArrayLike, ArrayLike, Array]]) -> "WebCounts":
        first, second, count = columns([(self.first, self.second, self.pair_count), *pairs])
        return replace(self, first=first, second=second, pair_count=count)

    def after(self, word: str) -> Array:
        """How often each word follows `word`."""
        chosen = self.first == self.find([word])
        return self.total(self.second[chosen], self.pair_count[chosen])

    def before(self, word: str) -> Array:
        return replace(self, first=self.second, second=self.first).after(word)

    def pairs_of(
        self, word: int, before: Array, after: Array
    ) -> list[tuple[ArrayLike, ArrayLike, Array]]:
        """The pairs that give a word these counts of neighbours."""
        left, right = np.flatnonzero(before), np.flatnonzero(after)
        return [(left, word, before[left]), (word, right, after[right])]


def columns(parts: Iterable[tuple[ArrayLike, ...]]) -> list[Array]:
    """Join tables given column by column, where one number can stand for a whole column."""
    tables = (np.broadcast_arrays(*part) for part in parts)
    return list(map(np.concatenate, zip(*tables, strict=True)))
