"""Beam search for the likeliest continuations."""

import heapq
from typing import NamedTuple

import numpy as np

from foreword.models.base import LanguageModel
from foreword.query.sampling import Limits
from foreword.runtime.arrays import Array
from foreword.tasks.generation.draws import Runs, likeliest
from foreword.text.events import END


class _Hypothesis(NamedTuple):
    """Sorts best first, and ties by code point."""

    cost: float  # -log10 probability
    ids: tuple[int, ...]


def beam_search(
    model: LanguageModel, context: Array, limits: Limits, width: int, count: int
) -> Runs:
    """The `count` best runs found by keeping the `width` best open ones at each length."""
    beam, ended = [_Hypothesis(0.0, ())], list[_Hypothesis]()
    for length in range(limits.max_tokens):
        longer = sorted(
            _Hypothesis(cost - score, (*ids, word))
            for cost, ids in beam
            # One more than the width, because </s> takes no place in the beam.
            for word, score in likeliest(
                model, np.append(context, np.array(ids, np.uint32)), width + 1, limits, length
            )
        )
        ended = heapq.nsmallest(count, ended + [h for h in longer if h.ids[-1] == END])
        beam = [h for h in longer if h.ids[-1] != END][:width]
        if not beam or (len(ended) == count and ended[-1] < beam[0]):
            break  # More words only add to a cost.
    best = heapq.nsmallest(count, ended + beam)
    return Runs(
        np.array([word for h in best for word in h.ids], np.uint32),
        np.array([len(h.ids) for h in best]),
        np.array([-h.cost for h in best]),
    )
