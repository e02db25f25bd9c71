"""What a count list with a threshold says of the n-grams that it leaves out: they are rarer.

Backing off would put "the" after "very", though the list shows that this pair is below its
threshold t. So where backing off gives a word the probability e, and cap = t / c(h),

    P(w | h) = e                         up to cap / 2
             = cap (1 - cap / (4 e))     above, which keeps the words' order and stays below cap

The words above cap / 2 get nodes with a count of 0, and the back-off weight rises to hand what they
lose to the other unlisted words. Listed n-grams keep their probabilities.

Unknown words get Good-Turing's share, with t as the unit: as many occurrences as the words seen
from t to 2t times have.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import find, ngrams_of, up_to_order, with_ngrams
from foreword.counts.trie import MISSING
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.threads import PIECE, pieces
from foreword.smoothing.rule import sum_slices
from foreword.text.events import END, FIRST_WORD, START, UNKNOWN

_ROUNDS = 8
# A context whose unlisted words could hardly hold its spare mass below the cap is left alone: its
# list is incomplete for some other reason.
_MOST_RISE, _LEAST_UNCAPPED = 8.0, 0.02


class Smoothed(NamedTuple):
    counts: Counts
    log_probability: Array
    log_backoff: Array


def cap_unlisted(model: Smoothed, thresholds: Sequence[int], unknown_words: int) -> Smoothed:
    """`thresholds` has each order's least listed count. <unk> is one of `unknown_words`."""
    model = Smoothed(model.counts, model.log_probability.copy(), model.log_backoff.copy())
    with np.errstate(divide="ignore", invalid="ignore"):
        if thresholds[0] > 1 and not model.counts.count[UNKNOWN]:
            _reserve_for_unknown(model, thresholds[0], unknown_words)
        for order in range(2, model.counts.trie.order + 1):
            if thresholds[order - 1] > 1:
                model = _cap_order(model, order, thresholds[order - 1])
    return Smoothed(model.counts, frozen(model.log_probability), frozen(model.log_backoff))


def _reserve_for_unknown(model: Smoothed, threshold: int, unknown_words: int) -> None:
    trie, count = model.counts.trie, model.counts.of_order(1)
    before = _probabilities(model, 1)
    if not before[UNKNOWN]:  # The estimator or the vocabulary rules unknown words out.
        return
    unseen = float(count[FIRST_WORD:].sum(where=count[FIRST_WORD:] < 2.0 * threshold))
    share = unseen / (unseen + float(count[END:].sum()))
    after = before * (1 - share)
    after[UNKNOWN], after[START] = after[UNKNOWN] + share / unknown_words, 1
    model.log_probability[: len(after)] = np.log10(after)
    if trie.order > 1:
        bounds = trie.first_child[: len(after) + 1]
        listed = sum_slices(before[trie.word[: bounds[-1]]], bounds[:-1], bounds[1:])
        left = np.maximum(1 - listed, before[UNKNOWN])
        model.log_backoff[: len(after)] += np.log10(left / (left * (1 - share) + share))


def _cap_order(model: Smoothed, order: int, threshold: int) -> Smoothed:
    counts = up_to_order(model.counts, order)
    capper = _Capper(model._replace(counts=counts), threshold)
    found = [capper.cap(*piece) for piece in pieces(*counts.trie.nodes(order - 1), PIECE // 8)]
    if not any(len(rows) for rows, _ in found):
        return model
    ngrams, probability = map(np.concatenate, zip(*found, strict=True))
    trie, places = with_ngrams(model.counts.trie, ngrams)
    return Smoothed(
        Counts(trie, frozen(np.insert(model.counts.count, places, 0))),
        np.insert(model.log_probability, places, np.log10(probability)),
        np.insert(model.log_backoff, places, 0) if order < trie.order else model.log_backoff,
    )


class _Capper:
    """Caps the top order. Only a word that h' lists can be likely enough after h to need it."""

    def __init__(self, model: Smoothed, threshold: int) -> None:
        trie = model.counts.trie
        self._model, self._threshold = model, threshold
        self._lower = _probabilities(model, trie.order - 1)
        shorter: Array = np.zeros(len(self._lower))  # Each lower n-gram's context.
        if trie.order > 2:
            first, last = trie.nodes(trie.order - 2)
            shorter = np.arange(last - first).repeat(np.diff(trie.first_child[first : last + 1]))
        # NumPy compares real parts first, so these sort by context, then by falling probability.
        keys = shorter - 1j * self._lower
        keys[trie.word[slice(*trie.nodes(trie.order - 1))] < END] = np.inf  # <unk> is many words.
        self._ranked = np.argsort(keys)
        self._keys = keys[self._ranked]

    def cap(self, first: int, last: int) -> tuple[Array, Array]:
        """Raise some contexts' back-offs, and return their new n-grams and probabilities."""
        counts, log_backoff = self._model.counts, self._model.log_backoff
        trie, order = counts.trie, counts.trie.order
        start, top = trie.order_start[-3:-1]
        bounds = trie.first_child[first : last + 1]
        listed = np.flatnonzero(np.diff(bounds))
        contexts, histories = first + listed, ngrams_of(trie, order - 1, first, last)[listed]
        starts, ends = bounds[listed] - bounds[0], bounds[listed + 1] - bounds[0]
        count = counts.count[bounds[0] : bounds[-1]]
        # A list may keep so many words a context instead, whose least count is then the bound.
        least = np.maximum(np.minimum.reduceat(count, starts), float(self._threshold))
        cap = least / np.maximum(counts.count[contexts], sum_slices(count, starts, ends))
        below = self._lower[counts.suffix[order][bounds[0] - top : bounds[-1] - top]]
        unlisted_below = 1 - sum_slices(below, starts, ends)
        shorter = counts.suffix[order - 1][contexts - start] if order > 2 else 0 * contexts

        weight = original = 10 ** log_backoff[contexts].astype(np.float64)
        for _ in range(_ROUNDS):
            at, nodes = self._likelier(shorter, cap / (2 * weight))
            ngrams = np.column_stack((histories[at], trie.word[start + nodes]))
            is_new = find(trie, ngrams) == MISSING
            at, ngrams, lower = at[is_new], ngrams[is_new], self._lower[nodes[is_new]]
            capped = cap[at] * (1 - cap[at] / (4 * weight[at] * lower))
            spent, spent_below = (np.bincount(at, x, len(contexts)) for x in (capped, lower))
            raised = (original * unlisted_below - spent) / (unlisted_below - spent_below)
            holds = (unlisted_below - spent_below > _LEAST_UNCAPPED * unlisted_below) & (
                (spent > 0) & (raised > 0) & (raised < _MOST_RISE * original)
            )
            weight = np.where(holds, raised, 0)

        log_backoff[contexts[holds]] = np.log10(weight[holds])
        kept = np.flatnonzero(holds[at])
        kept = kept[np.lexsort((ngrams[kept, -1], at[kept]))]
        return ngrams[kept], capped[kept]

    def _likelier(self, contexts: Array, least: Array) -> tuple[Array, Array]:
        """Pairs of a place in `contexts` and a lower n-gram that is likelier there than `least`."""
        low = self._keys.searchsorted(contexts - 2j)
        widths = self._keys.searchsorted(contexts - 1j * np.minimum(least, 2)) - low
        at = np.arange(len(contexts)).repeat(widths)
        return at, self._ranked[np.arange(len(at)) + (low - widths.cumsum() + widths)[at]]


def _probabilities(model: Smoothed, order: int) -> Array:
    logs = model.log_probability[slice(*model.counts.trie.nodes(order))]
    return np.asarray(10 ** logs.astype(np.float64))
