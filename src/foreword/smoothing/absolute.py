"""Absolute discounting, after Ney, Essen and Kneser (1994).

    own(h w)  = (c(h w) - D) / c(h •)
    weight(h) = D N1+(h •) / c(h •)

Unless it is given, D = n1 / (n1 + 2 n2), where n_r is the number of n-grams seen r times.
"""

from collections.abc import Callable, Sequence

import numpy as np

from foreword.counts.counts import counts_of_counts
from foreword.runtime.arrays import Array
from foreword.runtime.threads import in_parallel
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Form, Rule

# For each order, the discounts of counts 1, 2... The last serves all greater counts.
Discounts = list[list[float]]


def absolute_discounting(
    evidence: Evidence, discounts: Discounts | None = None, form: Form = "interpolated"
) -> Rule:
    return discounting(evidence.raw, discounts, one_discount, [0.5], form)


def one_discount(count: Array) -> list[float] | None:
    _, n1, n2 = counts_of_counts(count, 2).tolist()
    return [n1 / (n1 + 2 * n2)] if n1 and n2 else None


def discounting(
    counts: Sequence[Array],
    discounts: Discounts | None,
    estimate: Callable[[Array], list[float] | None],
    fallback: list[float],
    form: Form = "interpolated",
) -> Rule:
    """The rule that subtracts the given discounts, or else each order's estimate or `fallback`."""
    estimates = in_parallel(estimate, counts)
    found = list(discounts or estimates)
    fell_back = [n + 1 for n, row in enumerate(found) if not row and len(counts[n])]
    rows = [row or fallback for row in found]
    return Rule(
        form,
        counts=counts,
        discounts=[np.array([0, *row], np.float64) for row in rows],
        parameters={"discounts": rows},
        fell_back=fell_back,
    )
