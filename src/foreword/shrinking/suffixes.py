"""Listing every suffix that a pruned model left out, without changing a score."""

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import distinct, find, ngrams_of, with_ngrams
from foreword.counts.trie import MISSING, Trie
from foreword.query.backoff import BackoffTrie
from foreword.query.scoring import score_last_words
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.threads import over_range


def with_suffixes(model: BackoffTrie) -> tuple[BackoffTrie, list[Array]]:
    """The completed model, and its suffix links as `Counts.suffix` gives them."""
    trie, log_probability, log_backoff = model
    for ngrams in filter(len, _missing_suffixes(trie)):
        trie, places = with_ngrams(trie, ngrams)
        log_probability = np.insert(log_probability, places, _backed_off(model, ngrams))
        log_backoff = np.insert(log_backoff, places, 0)
    completed = BackoffTrie(trie, frozen(log_probability), frozen(log_backoff))
    return completed, Counts(trie, np.empty(0)).suffix


def _missing_suffixes(trie: Trie) -> list[Array]:
    """Sorted rows for each order, lowest first. What is added needs its own suffix too."""
    missing = [np.empty((0, trie.order), np.uint32)]
    for order in range(trie.order, 2, -1):

        def lacking(ngrams: Array) -> Array:
            return np.asarray(ngrams[find(trie, ngrams[:, 1:]) == MISSING, 1:])

        def lacking_among(first: int, last: int, order: int = order) -> Array:
            return lacking(ngrams_of(trie, order, first, last))

        found = [lacking(missing[0]), *over_range(lacking_among, *trie.nodes(order))]
        missing.insert(0, distinct(np.concatenate(found), trie.nodes(1)[1]))
    return missing


def _backed_off(model: BackoffTrie, ngrams: Array) -> Array:
    scores, lengths = score_last_words(model, ngrams)
    return np.where(lengths, np.minimum(scores, 0), -np.inf)
