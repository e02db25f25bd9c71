"""Full padding: order - 1 start markers before each sentence, as textbooks have it.

More markers add no information, since c(<s> <s> w) = c(<s> w), but they change what an estimator
makes of a sentence's first words. So counts are padded just for the estimator, and its result is
folded back to a model that scores the same from one marker.
"""

from typing import NamedTuple

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import descendants, find, ngrams_of, with_ngrams, with_only
from foreword.counts.trie import MISSING, Trie
from foreword.runtime.arrays import Array, frozen
from foreword.text.events import START


class Folded(NamedTuple):
    trie: Trie
    log_probability: Array
    log_backoff: Array
    kept: Array  # Whether each node of the padded trie remains.


def pad_fully(counts: Counts) -> Counts:
    """Add the n-grams that start with several <s>. Those of <s> alone are contexts, of count 0."""
    trie, count = counts.trie, counts.count
    for order in range(1, trie.order):
        first, last = descendants(trie, START, order - 1)
        ngrams = _behind_a_marker(ngrams_of(trie, order, first, last))
        is_event = ngrams[:, -1] != START
        wanted = is_event | (order + 1 < trie.order)
        added = (count[first:last] * is_event)[wanted]
        trie, places = with_ngrams(trie, ngrams[wanted])
        count = np.insert(count, places, added)
    return Counts(trie, frozen(count))


def fold_padding(trie: Trie, log_probability: Array, log_backoff: Array) -> Folded:
    """The back-off model in which P(w | <s> h) is the padded model's P(w | <s> ... <s> h)."""
    probability, backoff = log_probability.copy(), log_backoff.copy()
    kept = np.ones(trie.size, np.bool_)
    for order in range(1, trie.order + 1):
        first, last = descendants(trie, START, order - 1)
        ngrams = ngrams_of(trie, order, first, last)
        if order > 1:
            kept[first:last] = ngrams[:, 1] != START
        for length in range(order + 1, trie.order + 1):
            ngrams = _behind_a_marker(ngrams)
            node = find(trie, ngrams)
            if order > 1:
                backed_off = probability[first:last] + _at(log_backoff, find(trie, ngrams[:, :-1]))
                listed = log_probability[node]
                probability[first:last] = np.where(node == MISSING, backed_off, listed)
            if length < trie.order:
                backoff[first:last] += _at(log_backoff, node)
    return Folded(
        with_only(trie, kept),
        frozen(probability[kept]),
        frozen(backoff[kept[: len(backoff)]]),
        kept,
    )


def _behind_a_marker(ngrams: Array) -> Array:
    return np.pad(ngrams, ((0, 0), (1, 0)), constant_values=START)


def _at(log_backoff: Array, nodes: Array) -> Array:
    return np.where(nodes == MISSING, 0, log_backoff[nodes])
