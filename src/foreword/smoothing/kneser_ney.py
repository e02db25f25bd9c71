"""Interpolated Kneser-Ney, and its modification by Chen and Goodman (1998).

    own(h w)  = (c(h w) - D(c(h w))) / c(h •)
    weight(h) = (D1 N1(h •) + D2 N2(h •) + D3+ N3+(h •)) / c(h •)

Below the top order, c is the number of distinct words that precede an n-gram. The original has
one discount for all counts.
"""

from collections.abc import Callable
from dataclasses import replace

from foreword.counts.counts import counts_of_counts
from foreword.runtime.arrays import Array
from foreword.smoothing.absolute import Discounts, discounting, one_discount
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Rule

_CUT_OFF = (
    "These counts are cut off, so they do not show how many words precede an n-gram; "
    "Kneser-Ney is using raw counts at every order."
)


def kneser_ney(evidence: Evidence, discounts: Discounts | None = None) -> Rule:
    return _rule(evidence, discounts, one_discount, [0.5])


def modified_kneser_ney(evidence: Evidence, discounts: Discounts | None = None) -> Rule:
    return _rule(evidence, discounts, three_discounts, [0.5, 1.0, 1.5])


def three_discounts(count: Array) -> list[float] | None:
    """D1, D2 and D3+ from n_r, the number of n-grams seen r times, if those allow it."""
    _, n1, n2, n3, n4 = counts_of_counts(count, 4).tolist()
    if not (n1 and n2 and n3):
        return None
    y = n1 / (n1 + 2 * n2)
    discounts = [1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3]
    return discounts if min(discounts) > 0 else None


def _rule(
    evidence: Evidence,
    discounts: Discounts | None,
    estimate: Callable[[Array], list[float] | None],
    fallback: list[float],
) -> Rule:
    if not evidence.cut_off:
        return discounting(evidence.adjusted, discounts, estimate, fallback)
    return replace(discounting(evidence.raw, discounts, estimate, fallback), notice=_CUT_OFF)
