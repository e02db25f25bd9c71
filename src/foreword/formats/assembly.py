"""Assembling a back-off model from its entries, given one order at a time in any sequence."""

from typing import NamedTuple

import numpy as np

from foreword.counts.sorting import gather, sort_by
from foreword.counts.trie import MISSING, find_nodes, make_trie
from foreword.query.backoff import BackoffTrie
from foreword.query.scoring import score_ids
from foreword.runtime.arrays import Array, aligned, frozen, index_type
from foreword.runtime.threads import over_range
from foreword.text.framing import GAP


class Entries(NamedTuple):
    """Some n-grams of one order, with their contexts looked up."""

    context: Array  # Each one's node, or MISSING.
    word: Array
    log_probability: Array
    log_backoff: Array
    lacking: Array  # The word ids of each context that is MISSING, a row each.


class RepeatedError(Exception):
    """An n-gram was given twice. The argument is its word ids."""


class Assembly:
    def __init__(self, log_probability: Array, log_backoff: Array, implied: Array) -> None:
        """Start from the unigrams, in the order of their ids."""
        size = len(log_probability)
        self._trie = make_trie(
            np.arange(size, dtype=np.uint32), np.array([size], np.uint32), np.array([0, size])
        )
        self._log_probability, self._log_backoff = [log_probability], [log_backoff]
        self.implied = implied

    def model(self) -> BackoffTrie:
        log_backoff = np.concatenate([np.empty(0, np.float32), *self._log_backoff[:-1]])
        return BackoffTrie(
            self._trie, frozen(np.concatenate(self._log_probability)), frozen(log_backoff)
        )

    def locate(self, ngrams: Array, log_probability: Array, log_backoff: Array) -> Entries:
        """Prepare rows of word ids for `add_order`. Several threads may call this at once."""
        context = self._find(ngrams[:, :-1])
        lacking = ngrams[context == MISSING, :-1]
        return Entries(context, ngrams[:, -1].copy(), log_probability, log_backoff, lacking)

    def add_order(self, parts: list[Entries]) -> None:
        """Add every n-gram of the next order. Empties `parts`, to free its memory."""
        context, word, log_probability, log_backoff, lacking = map(
            np.concatenate, zip(*parts, strict=True)
        )
        parts.clear()
        if len(lacking):
            context = self._supply_contexts(lacking, context)
        trie = self._trie
        size = trie.size + len(word)
        context = (context - trie.context_count).astype(index_type(size))
        order, starts = _sorted(context, trie.size - trie.context_count, word, trie.nodes(1)[1])

        all_words = aligned(size, np.uint32)
        all_words[: trie.size] = trie.word[: trie.size]
        word = _take(word, order, all_words[trie.size :])
        first_child = np.concatenate((trie.first_child[:-1], starts), dtype=index_type(size))
        first_child[trie.context_count :] += trie.size
        self._trie = make_trie(all_words, first_child, np.append(trie.order_start, size))
        self._log_probability.append(_take(log_probability, order))
        self._log_backoff.append(_take(log_backoff, order))

        is_repeat = np.append(word[1:] == word[:-1], False)
        is_repeat[starts[starts > 0] - 1] = False
        if is_repeat.any():
            raise RepeatedError(self._words_of(trie.size + int(is_repeat.argmax())))

    def _find(self, ngrams: Array) -> Array:
        nodes = np.empty(len(ngrams), np.int64)
        find_nodes(self._trie, np.ascontiguousarray(ngrams), nodes)
        return nodes

    def _words_of(self, node: int) -> list[int]:
        word = [int(self._trie.word[node])]
        parent = int(np.searchsorted(self._trie.first_child, node, "right")) - 1
        return word if parent < 0 else self._words_of(parent) + word

    def _supply_contexts(self, lacking: Array, context: Array) -> Array:
        """Insert the contexts that a file left out, and return `context` with none MISSING."""
        for length in range(2, lacking.shape[1] + 1):
            prefixes = lacking[:, :length]
            absent = np.unique(prefixes[self._find(prefixes) == MISSING], axis=0)
            if len(absent):
                context = context + np.searchsorted(self._insert(absent), context, "right")
        context[context == MISSING] = self._find(lacking)
        return context

    def _insert(self, ngrams: Array) -> Array:
        """Add sorted n-grams that change no score. Returns the old nodes that they precede."""
        trie, order = self._trie, ngrams.shape[1]
        ids = np.pad(ngrams, ((0, 0), (0, 1)), constant_values=GAP).ravel()
        scores = np.empty(len(ids))
        score_ids(self.model(), ids, scores, np.empty(len(ids), np.uint8))

        parents, words = self._find(ngrams[:, :-1]), trie.nodes(1)[1]
        (first_parent, first), last = trie.nodes(order - 1), trie.nodes(order)[1]
        widths = np.diff(trie.first_child[first_parent : first + 1])
        keys = np.repeat(np.arange(first_parent, first), widths) * words + trie.word[first:last]
        within = np.searchsorted(keys, parents * words + ngrams[:, -1])
        places = first + within

        first_child = trie.first_child + np.searchsorted(parents, np.arange(len(trie.first_child)))
        if order < trie.order:
            first_child = np.insert(first_child, places, first_child[places])
        self._trie = make_trie(
            np.insert(trie.word[: trie.size], places, ngrams[:, -1]),
            first_child.astype(index_type(trie.size + len(places))),
            trie.order_start + len(places) * (np.arange(trie.order + 1) >= order),
        )
        for arrays, values in (
            (self._log_probability, scores[order - 1 :: order + 1]),
            (self._log_backoff, 0),
        ):
            arrays[order - 1] = np.insert(arrays[order - 1], within, values)
        moved = self.implied + np.searchsorted(places, self.implied, "right")
        self.implied = np.union1d(moved, places + np.arange(len(places)))
        return np.asarray(places)


def _take(values: Array, indices: Array, out: Array | None = None) -> Array:
    taken = np.empty(len(indices), values.dtype) if out is None else out
    over_range(lambda a, b: gather(values, indices[a:b], taken[a:b]), 0, len(indices))
    return taken


def _sorted(context: Array, contexts: int, word: Array, words: int) -> tuple[Array, Array]:
    """The indices that sort by (context, word), and where each context's run starts."""
    order = np.arange(len(word), dtype=index_type(len(word)))
    by_word = np.empty_like(order)
    sort_by(word, words, order, by_word)
    return order, sort_by(_take(context, by_word), contexts, by_word, order)
