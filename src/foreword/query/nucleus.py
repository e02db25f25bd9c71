"""How much of a distribution ranks above a word, without sorting the vocabulary each time.

A context changes its shorter context's distribution only at the words it lists: each leaves the
rank that backing off would give it, and enters at its own. A ledger holds those changes in rank
order with their running sum, so the mass above any word is one search for each context.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foreword.counts.trie import MISSING
from foreword.query.backoff import BackoffTrie
from foreword.query.scoring import score_ids
from foreword.runtime.arrays import Array
from foreword.text.events import FIRST_WORD
from foreword.text.framing import GAP

# Below this ratio of net to gross mass, the subtractions have left too few digits.
_LEAST_NET = 1e-6


class _Ledger(NamedTuple):
    ranks: Array
    running: Array  # From 0, in units of the weight of `peak`.
    peak: float  # log10


def _ranks(scores: Array, words: Array) -> Array:
    """Keys that sort by falling score, then by id. NumPy compares real parts first."""
    return np.asarray(1j * words - scores.round(9))


class Ranking:
    """Words in order of weight, which is exp(power * log10 probability)."""

    def __init__(self, model: BackoffTrie, power: float) -> None:
        self._model, self._power = model, power
        self._listed = lru_cache(1 << 13)(self._listed_after)

    def share_above(
        self, context: Array, state: Array, markers: list[int], words: Array, scores: Array
    ) -> Array | None:
        """For each word, the share of the weight that ranks before it. None if rounding hides it.

        `state` is that after `context`, and `markers` are those that count beside the words.
        """
        recent = tuple(context[max(0, len(context) - len(state)) :].tolist())
        ids = np.array(markers, np.int64)
        ledgers = [(self._ledger(ids, self._scores_after(recent, ids), np.ones(len(ids))), 0.0)]
        backoff = 0.0
        for length, node in reversed(list(enumerate(state.tolist(), 1))):
            if node != MISSING:
                ledgers.append((self._listed(node, recent[-length:]), backoff))
                backoff += float(self._model.log_backoff[node])
        ledgers.append((self._listed(MISSING, ()), backoff))

        ledgers = [(ledger, paid) for ledger, paid in ledgers if ledger.peak + paid > -np.inf]
        peak = max((ledger.peak + paid for ledger, paid in ledgers), default=0.0)
        above, total = np.zeros(len(words)), 0.0
        for ledger, paid in ledgers:
            unit = np.exp(self._power * (ledger.peak + paid - peak))
            above += unit * ledger.running[ledger.ranks.searchsorted(_ranks(scores - paid, words))]
            total += unit * ledger.running[-1]
        return above / total if total > _LEAST_NET else None

    def _listed_after(self, node: int, context: tuple[int, ...]) -> _Ledger:
        model = self._model
        low, high = model.trie.first_child[node : node + 2] if context else model.trie.nodes(1)
        low += np.count_nonzero(model.trie.word[low : min(low + FIRST_WORD, high)] < FIRST_WORD)
        words, scores = model.trie.word[low:high], model.log_probability[low:high].astype(float)
        if not context:
            return self._ledger(words, scores, np.ones(len(words)))
        replaced = self._scores_after(context[1:], words) + float(model.log_backoff[node])
        signs = np.repeat([1.0, -1.0], len(words))
        return self._ledger(np.tile(words, 2), np.concatenate((scores, replaced)), signs)

    def _ledger(self, words: Array, scores: Array, signs: Array) -> _Ledger:
        ranks = _ranks(scores, words)
        order = ranks.argsort(kind="stable")[: np.count_nonzero(scores > -np.inf)]
        peak, running = float(scores.max(initial=-np.inf)), np.zeros(len(order) + 1)
        (signs[order] * np.exp(self._power * (scores[order] - peak))).cumsum(out=running[1:])
        return _Ledger(ranks[order], running, peak)

    def _scores_after(self, context: tuple[int, ...], words: Array) -> Array:
        rows = np.full((len(words), len(context) + 2), (*context, 0, GAP), np.uint32)
        rows[:, -2] = words
        scores = np.empty(rows.shape)
        score_ids(self._model, rows.ravel(), scores.ravel(), np.empty(rows.size, np.uint8))
        return scores[:, -2]
