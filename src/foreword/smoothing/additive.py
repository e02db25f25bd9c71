"""Additive smoothing: Laplace's for k = 1, and Lidstone's for any k.

    P(w | h) = (c(h w) + k) / (c(h •) + k V)

That is c(h w) / (c(h •) + k V) interpolated with the uniform distribution, so the lower orders are
left uniform. They are used only for a history that <s> cuts short.
"""

import math

import numpy as np

from foreword.runtime.arrays import Array
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Contexts, Rule

_LEAST_K, _GREATEST_K = 1e-9, 1.0


def add_k(evidence: Evidence, k: float | None = None) -> Rule:
    added = k or _fit(evidence)

    def denominator(contexts: Contexts) -> Array:
        smoothed = contexts.total + added * evidence.size
        if contexts.order == evidence.order:
            return smoothed
        if contexts.order == 1 or evidence.padded:
            return np.full_like(smoothed, np.inf)
        opening = evidence.counts.starting_sentences(contexts.order - 1)
        index = contexts.first + np.arange(len(smoothed))
        return np.where((opening.start <= index) & (index < opening.stop), smoothed, np.inf)

    return Rule(denominator=denominator, parameters={"k": added})


def laplace(evidence: Evidence) -> Rule:
    return Rule(denominator=add_k(evidence, 1.0).denominator)


def _fit(evidence: Evidence) -> float:
    """The k at which the held-out likelihood stops rising, by bisection."""
    heldout, size = evidence.heldout().padded(), evidence.size
    seen = heldout.total[-1] > 0
    count, total = heldout.count[-1, seen], heldout.total[-1, seen]
    if not len(count):
        return 1.0
    low, high = _LEAST_K, _GREATEST_K
    while high > low * (1 + 1e-6):
        k = math.sqrt(low * high)
        rises = np.sum(1 / (count + k) - size / (total + k * size)) > 0
        low, high = (k, high) if rises else (low, k)
    return low
