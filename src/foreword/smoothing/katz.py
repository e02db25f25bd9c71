"""Katz's back-off (1987): Good-Turing discounts for the counts up to k, and none above.

    own(h w) = d(c(h w)) c(h w) / c(h •)

    d(r) = (r* / r - m) / (1 - m),   r* = (r + 1) n(r + 1) / n(r),   m = (k + 1) n(k + 1) / n(1)

A count whose d is not between 0 and 1 is left whole. A context that would then keep all of its
mass gets 1 added to its denominator.
"""

import numpy as np

from foreword.counts.counts import counts_of_counts
from foreword.runtime.arrays import Array
from foreword.runtime.threads import in_parallel
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Contexts, Rule

LARGEST_DISCOUNTED = 7


def katz(evidence: Evidence) -> Rule:
    discounts = list(in_parallel(_discounts, evidence.raw))
    if evidence.srilm:
        discounts[0] = np.zeros(1)

    def denominator(contexts: Contexts) -> Array:
        keeps_all = contexts.kept(discounts[contexts.order - 1]) == contexts.total
        return np.asarray(contexts.total + keeps_all)

    return Rule("backoff", denominator, discounts)


def _discounts(count: Array) -> Array:
    """r (1 - d(r)) for each count r."""
    n = counts_of_counts(count, LARGEST_DISCOUNTED + 1)
    k = LARGEST_DISCOUNTED
    while k and not n[k + 1]:
        k -= 1
    r = np.arange(1, k + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, m = (r + 1) * n[r + 1] / (r * n[r]), (k + 1) * n[k + 1] / n[1]
        d = (ratio - m) / (1 - m)
        is_sound = (ratio <= 1) & (d > 0) & (d < 1)
    return np.pad(np.where(is_sound, r * (1 - d), 0), 1)
