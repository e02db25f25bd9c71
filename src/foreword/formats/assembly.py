"""Assembling a back-off model from its entries, given one order at a time in any sequence."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from foreword.counts.sorting import gather, sort_by
from foreword.counts.trie import MISSING, find_nodes, make_trie
from foreword.query.backoff import BackoffTrie
from foreword.query.scoring import score_ids
from foreword.runtime.arrays import Array, Column, frozen, index_type
from foreword.runtime.threads import over_range
from foreword.text.framing import GAP


class Entries(NamedTuple):
    """Some n-grams of one order, with their contexts looked up."""

    context: Array  # Each one's index within the order below.
    word: Array
    log_probability: Array
    log_backoff: Array
    orphans: Array  # The entries whose contexts are not listed.
    lacking: Array  # The word ids of those contexts, a row each.


class RepeatedError(Exception):
    """An n-gram was given twice. The argument is its word ids."""


class Assembly:
    def __init__(
        self, log_probability: Array, log_backoff: Array, implied: Array, room: int = 0
    ) -> None:
        """Start from the unigrams, in the order of their ids. `room` is the nodes expected."""
        size = len(log_probability)
        self._word, self._first_child = Column(np.uint32, room), Column(np.uint32, room)
        self._log_probability, self._log_backoff = (
            Column(np.float32, room),
            Column(np.float32, room),
        )
        self._word.extend(np.arange(size))
        self._first_child.extend(np.array([size]))
        self._log_probability.extend(log_probability)
        self._log_backoff.extend(log_backoff)
        self._index(np.array([0, size]))
        self.implied = implied
        # An order's entries wait here to be sorted. Reusing the memory spares page faults.
        self._waiting = [
            Column(dtype, room) for dtype in (np.uint32, np.uint32, np.float32, np.float32)
        ]
        self._spare = [Column(np.uint32, room) for _ in range(3)]

    def model(self) -> BackoffTrie:
        log_backoff = self._log_backoff.values[: self._trie.context_count]
        return BackoffTrie(self._trie, frozen(self._log_probability.values), frozen(log_backoff))

    def locate(self, ngrams: Array, log_probability: Array, log_backoff: Array) -> Entries:
        """Prepare rows of word ids for `add_order`. Several threads may call this at once."""
        context = self._find(ngrams, ngrams.shape[1] - 1)
        orphans = np.flatnonzero(context == MISSING)
        context -= self._trie.context_count
        return Entries(
            context, ngrams[:, -1], log_probability, log_backoff, orphans, ngrams[orphans, :-1]
        )

    def add_order(self, parts: Iterable[Entries], *, is_top: bool = False) -> None:
        """Add every n-gram of the next order."""
        context, word, log_probability, log_backoff = self._collect(parts)
        trie, count = self._trie, len(word)
        for column in self._spare:
            column.size = 0
        order, by_word, keys = (column.grow(count) for column in self._spare)
        over_range(lambda a, b: np.copyto(order[a:b], np.arange(a, b, dtype=np.uint32)), 0, count)
        sort_by(word, trie.nodes(1)[1], order, by_word)
        contexts = trie.size - trie.context_count
        starts = sort_by(_take(context, by_word, keys), contexts, by_word, order)

        word = _take(word, order, self._word.grow(count))
        _take(log_probability, order, self._log_probability.grow(count))
        if not is_top:
            _take(log_backoff, order, self._log_backoff.grow(count))
        self._widen_for(trie.size + count)
        first_child = self._first_child.grow(contexts)
        first_child[:] = starts[1:]
        first_child += trie.size
        self._index(np.append(trie.order_start, trie.size + count))

        is_repeat = np.zeros(count + 1, np.bool_)
        np.equal(word[1:], word[:-1], out=is_repeat[1:-1])
        is_repeat[starts] = False
        if is_repeat.any():
            raise RepeatedError(self._words_of(trie.size + int(is_repeat.argmax())))

    def _collect(self, parts: Iterable[Entries]) -> list[Array]:
        """The four columns of an order's entries, with every context in the trie."""
        orphans, lacking = [], []
        for column in self._waiting:
            column.size = 0
        for part in parts:
            if len(part.orphans):
                orphans.append(self._waiting[0].size + part.orphans)
                lacking.append(part.lacking)
            for column, values in zip(self._waiting, part, strict=False):
                column.extend(values)
        context, *rest = (column.values for column in self._waiting)
        if orphans:
            self._supply_contexts(np.concatenate(lacking), np.concatenate(orphans), context)
        return [context, *rest]

    def _index(self, order_start: Array) -> None:
        self._trie = make_trie(self._word.values, self._first_child.values, order_start)

    def _widen_for(self, size: int) -> None:
        if self._first_child.values.dtype != index_type(size):
            self._first_child.replace(self._first_child.values.astype(index_type(size)))

    def _find(self, ngrams: Array, length: int) -> Array:
        """The node of the first `length` words of each row, or MISSING."""
        nodes = np.empty(len(ngrams), np.int64)
        find_nodes(self._trie, np.ascontiguousarray(ngrams), length, nodes)
        return nodes

    def _words_of(self, node: int) -> list[int]:
        word = [int(self._trie.word[node])]
        parent = int(np.searchsorted(self._trie.first_child, node, "right")) - 1
        return word if parent < 0 else self._words_of(parent) + word

    def _supply_contexts(self, lacking: Array, orphans: Array, context: Array) -> None:
        """Insert the contexts that a file left out, and bring `context` up to date."""
        for length in range(2, lacking.shape[1] + 1):
            absent = np.unique(lacking[self._find(lacking, length) == MISSING, :length], axis=0)
            places = self._insert(absent) if len(absent) else np.empty(0, np.int64)
        context[:] = context + np.searchsorted(places, context, "right")
        context[orphans] = self._find(lacking, lacking.shape[1]) - self._trie.context_count

    def _insert(self, ngrams: Array) -> Array:
        """Add sorted n-grams that change no score. Returns their places in the old order."""
        trie, order = self._trie, ngrams.shape[1]
        ids = np.pad(ngrams, ((0, 0), (0, 1)), constant_values=GAP).ravel()
        scores = np.empty(len(ids))
        score_ids(self.model(), ids, scores, np.empty(len(ids), np.uint8))

        parents, words = self._find(ngrams, order - 1), trie.nodes(1)[1]
        (first_parent, first), last = trie.nodes(order - 1), trie.nodes(order)[1]
        widths = np.diff(trie.first_child[first_parent : first + 1])
        keys = np.repeat(np.arange(first_parent, first), widths) * words + trie.word[first:last]
        within = np.searchsorted(keys, parents * words + ngrams[:, -1])
        places = first + within

        first_child = trie.first_child + np.searchsorted(parents, np.arange(len(trie.first_child)))
        if order < trie.order:
            first_child = np.insert(first_child, places, first_child[places])
        self._first_child.replace(first_child.astype(index_type(trie.size + len(places))))
        for column, values in (
            (self._word, ngrams[:, -1]),
            (self._log_probability, scores[order - 1 :: order + 1]),
            (self._log_backoff, 0),
        ):
            column.replace(np.insert(column.values, places, values))
        self._index(trie.order_start + len(places) * (np.arange(trie.order + 1) >= order))
        moved = self.implied + np.searchsorted(places, self.implied, "right")
        self.implied = np.union1d(moved, places + np.arange(len(places)))
        return np.asarray(within)


def _take(values: Array, indices: Array, out: Array) -> Array:
    over_range(lambda a, b: gather(values, indices[a:b], out[a:b]), 0, len(indices))
    return out
