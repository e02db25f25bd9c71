"""Assembling a trie from its entries, given one order at a time in any sequence."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from foreword.counts.editing import distinct, find, ngrams_of, with_ngrams
from foreword.counts.sorting import gather, sort_by
from foreword.counts.trie import MISSING, make_trie
from foreword.query.backoff import BackoffTrie
from foreword.query.scoring import score_last_words
from foreword.runtime.arrays import Array, Column, frozen, index_type
from foreword.runtime.threads import over_range


class Entries(NamedTuple):
    """Some n-grams of one order, with their contexts looked up."""

    context: Array  # Each one's index within the order below.
    word: Array
    values: tuple[Array, ...]
    orphans: Array  # The entries whose contexts are not listed.
    lacking: Array  # The word ids of those contexts, a row each.

    @property
    def size(self) -> int:
        return len(self.word)


class RepeatedError(Exception):
    """An n-gram was given twice. The argument is its word ids."""


class TrieAssembly(ABC):
    """A trie with columns of values. The first is for every node, and any others for contexts."""

    def __init__(self, values: Sequence[Array], room: int) -> None:
        """Start from the unigrams, in the order of their ids. `room` is the nodes expected."""
        size = len(values[0])
        self._word, self._first_child = Column(np.uint32, room), Column(np.uint32, room)
        self._values = [Column(column.dtype, room) for column in values]
        self._word.extend(np.arange(size))
        self._first_child.extend(np.array([size]))
        for column, unigrams in zip(self._values, values, strict=True):
            column.extend(unigrams)
        self._index(np.array([0, size]))
        # An order's entries wait here to be sorted. Reusing the memory spares page faults.
        types = [np.dtype(np.uint32)] * 2 + [column.dtype for column in values]
        self._waiting = [Column(dtype, room) for dtype in types]
        self._spare = [Column(np.uint32, room) for _ in range(3)]

    @abstractmethod
    def _settle_repeats(self, is_repeat: Array, starts: Array) -> Array:
        """Deal with the new order's entries that equal the one before. Returns `starts` anew."""

    @abstractmethod
    def _insert(self, ngrams: Array) -> Array:
        """Add sorted n-grams that were left out, by way of `_insert_with`."""

    def locate(self, ngrams: Array, *values: Array) -> Entries:
        """Prepare rows of word ids for `add_order`. Several threads may call this at once."""
        context = find(self._trie, ngrams, ngrams.shape[1] - 1)
        orphans = np.flatnonzero(context == MISSING)
        context -= self._trie.context_count
        return Entries(context, ngrams[:, -1], values, orphans, ngrams[orphans, :-1])

    def add_order(self, parts: Iterable[Entries], *, is_top: bool = False) -> None:
        """Add every n-gram of the next order."""
        context, word, *values = self._collect(parts)
        trie, count = self._trie, len(word)
        for column in self._spare:
            column.size = 0
        order, by_word, keys = (column.grow(count) for column in self._spare)
        over_range(lambda a, b: np.copyto(order[a:b], np.arange(a, b, dtype=np.uint32)), 0, count)
        sort_by(word, trie.nodes(1)[1], order, by_word)
        contexts = trie.size - trie.context_count
        starts = sort_by(_take(context, by_word, keys), contexts, by_word, order)

        word = _take(word, order, self._word.grow(count))
        for column, unsorted in zip(self._values, values[:1] if is_top else values, strict=False):
            _take(unsorted, order, column.grow(count))
        is_repeat = np.zeros(count + 1, np.bool_)
        np.equal(word[1:], word[:-1], out=is_repeat[1:-1])
        is_repeat[starts] = False
        if is_repeat.any():
            starts = self._settle_repeats(is_repeat[:-1], starts)

        size = self._word.size
        if self._first_child.values.dtype != index_type(size):
            self._first_child.replace(self._first_child.values.astype(index_type(size)))
        first_child = self._first_child.grow(contexts)
        first_child[:] = starts[1:]
        first_child += trie.size
        self._index(np.append(trie.order_start, size))

    def _collect(self, parts: Iterable[Entries]) -> list[Array]:
        """The columns of an order's entries, with every context in the trie."""
        orphans, lacking = [], []
        for column in self._waiting:
            column.size = 0
        for part in parts:
            if len(part.orphans):
                orphans.append(self._waiting[0].size + part.orphans)
                lacking.append(part.lacking)
            given = (part.context, part.word, *part.values)
            for column, values in zip(self._waiting, given, strict=True):
                column.extend(values)
        context, *rest = (column.values for column in self._waiting)
        if orphans:
            contexts = np.concatenate(lacking)
            places = self._supply(contexts)
            context[:] = context + np.searchsorted(places, context, "right")
            context[np.concatenate(orphans)] = find(self._trie, contexts) - self._trie.context_count
        return [context, *rest]

    def _index(self, order_start: Array) -> None:
        self._trie = make_trie(self._word.values, self._first_child.values, order_start)

    def _supply(self, ngrams: Array) -> Array:
        """Insert those that the trie lacks. Returns their places within their order as it was."""
        absent = distinct(ngrams[find(self._trie, ngrams) == MISSING], self._trie.nodes(1)[1])
        if not len(absent):
            return np.empty(0, np.int64)
        self._supply(self._needed_by(absent))
        return np.asarray(self._insert(absent) - self._trie.nodes(absent.shape[1])[0])

    def _needed_by(self, ngrams: Array) -> Array:
        """The n-grams of the order below that must be there before these."""
        return ngrams[:, :-1]

    def _insert_with(self, ngrams: Array, *values: Array | int) -> Array:
        """Add sorted n-grams with their values. Returns the old nodes that they go before."""
        trie, places = with_ngrams(self._trie, ngrams)
        self._word.replace(trie.word[: trie.size])
        self._first_child.replace(trie.first_child)
        for column, added in zip(self._values, values, strict=True):
            column.replace(np.insert(column.values, places, added))
        self._index(trie.order_start)
        return places


class Assembly(TrieAssembly):
    """A back-off model. An entry's values are its log probability and log back-off weight."""

    def __init__(
        self, log_probability: Array, log_backoff: Array, implied: Array, room: int = 0
    ) -> None:
        super().__init__((log_probability, log_backoff), room)
        self.implied = implied

    def model(self) -> BackoffTrie:
        log_probability, log_backoff = (frozen(column.values) for column in self._values)
        return BackoffTrie(self._trie, log_probability, log_backoff[: self._trie.context_count])

    def _settle_repeats(self, is_repeat: Array, starts: Array) -> Array:
        trie, entry = self._trie, int(is_repeat.argmax())
        context = trie.context_count + int(np.searchsorted(starts, entry, "right")) - 1
        words = ngrams_of(trie, trie.order, context, context + 1)[0].tolist()
        raise RepeatedError([*words, int(self._word.values[trie.size + entry])])

    def _insert(self, ngrams: Array) -> Array:
        """They get the probabilities that backing off gives them, so that no score changes."""
        places = self._insert_with(ngrams, score_last_words(self.model(), ngrams)[0], 0)
        moved = self.implied + np.searchsorted(places, self.implied, "right")
        self.implied = np.union1d(moved, places + np.arange(len(places)))
        return places


def _take(values: Array, indices: Array, out: Array) -> Array:
    over_range(lambda a, b: gather(values, indices[a:b], out[a:b]), 0, len(indices))
    return out
