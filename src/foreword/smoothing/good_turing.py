"""Simple Good-Turing (Gale and Sampson, 1995) at each order, with Katz's way of backing off.

    own(h w) = r* / c(h •),   where r = c(h w)

r* is Turing's (r + 1) n(r + 1) / n(r) while that differs significantly from r (1 + 1 / r)^(b + 1),
and the latter from then on; b is the slope of log n(r) against log r. Unigrams are scaled, as in
the paper, so that unseen words get n(1) / N.
"""

import numpy as np

from foreword.counts.counts import counts_of_counts
from foreword.runtime.arrays import Array
from foreword.runtime.threads import in_parallel
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Contexts, Rule

_SIGNIFICANT = 1.96
_COMMON = 8
_LARGEST_LISTED = 1 << 16  # r - r* has long since settled at -(b + 1).


def good_turing(evidence: Evidence) -> Rule:
    found = list(in_parallel(_discounts, evidence.raw))
    fell_back = [n + 1 for n, row in enumerate(found) if row is None and len(evidence.raw[n])]
    discounts = [np.array([0, 0.5]) if row is None else row for row in found]

    def denominator(contexts: Contexts) -> Array:
        if contexts.order > 1 or found[0] is None:
            return contexts.total
        unseen = max(np.count_nonzero(contexts.count == 1), 1) / contexts.total
        return np.asarray(contexts.kept(discounts[0]) / (1 - unseen))

    return Rule("backoff", denominator, discounts, fell_back=fell_back)


def _discounts(count: Array) -> Array | None:
    """r - r* for each count r, or None if the slope would not make r* less than r."""
    seen, n = _frequencies(count)
    if len(seen) < 2:
        return None
    before, after = np.append(0, seen[:-1]), np.append(seen[1:], 2 * seen[-1] - seen[-2])
    slope = np.polyfit(np.log(seen), np.log(2 * n / (after - before)), 1)[0]
    if slope > -1 - 1e-6:
        return None
    r = np.arange(1.0, min(seen[-1], _LARGEST_LISTED) + 1)
    adjusted = r * (1 + 1 / r) ** (slope + 1)
    for at in range(len(seen) - 1):
        if seen[at + 1] != at + 2:
            break
        turing = (at + 2) * n[at + 1] / n[at]
        deviation = (at + 2) / n[at] * np.sqrt(n[at + 1] * (1 + n[at + 1] / n[at]))
        if abs(turing - adjusted[at]) <= _SIGNIFICANT * deviation or turing >= r[at]:
            break
        adjusted[at] = turing
    return np.append(0, r - adjusted)


def _frequencies(count: Array) -> tuple[Array, Array]:
    """The counts r that occur, ascending, and n(r) for each."""
    common = counts_of_counts(count, _COMMON)
    rare, n = np.unique(count[count > _COMMON], return_counts=True)
    return np.append(np.flatnonzero(common), rare), np.append(common[common > 0], n)
