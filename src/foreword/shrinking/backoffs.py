"""The back-off weights that make every context sum to one.

    weight(h) = (1 - the sum of P(w | h)) / (1 - the sum of P(w | h'))

Both sums are over the words that h lists, and h' is h less its first word.
"""

import numpy as np

from foreword.counts.trie import Trie
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.threads import over_range
from foreword.shrinking.following import CONTEXTS_A_PIECE, ROOT, follow
from foreword.smoothing.rule import sum_slices
from foreword.text.events import START

_NO_MASS = 1e-9  # What rounding can leave of 1 when all is taken away.
_TRACE = 1e-7  # Left for unlisted words, so that rounding never rules them out.


def normalised(trie: Trie, log_probability: Array, *, whole: bool = True) -> BackoffTrie:
    """The model that lists these probabilities and sums to one after every context.

    The unigrams are scaled to sum to one. So are the successors of a context where no weight would
    do: they exceed one, or no other word can follow. Unless the vocabulary is `whole`, what
    the unigrams lack of one belongs to words outside it.
    """
    log_probability = np.array(log_probability, np.float32)
    log_backoff = np.zeros(trie.context_count, np.float32)
    model = BackoffTrie(trie, frozen(log_probability), frozen(log_backoff))
    links = np.full(trie.context_count, ROOT, np.int64)
    # What each context sums to once rounded to 32 bits, and last the unigrams' sum, at ROOT. Taking
    # these for 1 would let a large weight magnify the rounding.
    total = np.empty(trie.context_count + 1)

    unigrams = log_probability[: trie.nodes(1)[1]]
    is_word = np.arange(len(unigrams)) != START
    if whole:
        _scale_down(unigrams, np.where(is_word, from_log10(unigrams[is_word]).sum(), 1))
    total[ROOT] = from_log10(unigrams[is_word]).sum() if whole else 1

    def normalise(first: int, last: int) -> None:
        bounds = trie.first_child[first : last + 1]
        children, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
        lower, suffixes = follow(model, links, trie, links[first:last], first, last)
        if children.start < len(links):
            links[children] = suffixes
        own, is_word = log_probability[children], trie.word[children] != START

        def mass(logs: Array) -> Array:
            return sum_slices(from_log10(logs) * is_word, bounds[:-1], bounds[1:])

        listed, unlisted_below = mass(own), total[links[first:last]] - mass(lower)
        is_full = unlisted_below < _NO_MASS
        if (is_scaled := (is_full & (listed > 0)) | (listed > 1)).any():
            _scale_down(own, np.repeat(np.where(is_scaled, listed, 1), np.diff(bounds)))
            listed = mass(own)
        spare = np.maximum(1 - listed, _TRACE)
        needs_none = is_full | (np.diff(bounds) == 0)
        log_backoff[first:last] = np.log10(spare / np.where(needs_none, spare, unlisted_below))
        total[first:last] = listed + from_log10(log_backoff[first:last]) * unlisted_below

    for order in range(1, trie.order):
        over_range(normalise, *trie.nodes(order), CONTEXTS_A_PIECE)
    return model


def from_log10(logs: Array) -> Array:
    return np.asarray(np.exp(np.multiply(logs, np.log(10), dtype=np.float64)))


def _scale_down(logs: Array, totals: Array) -> None:
    logs[:] = np.minimum(logs - np.log10(totals), 0)
