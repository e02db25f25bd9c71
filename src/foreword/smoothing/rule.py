"""What an estimator is: a rule for the share of its context's mass that each n-gram keeps.

    own(h w)  = (c(h w) - discount(c(h w))) / denominator(h)
    weight(h) = 1 - the sum of own(h w) over w

The rule's form says what becomes of weight(h). With h' for h less its first word:

    interpolated   P(w | h) = own(h w) + weight(h) P(w | h')
    backoff        P(w | h) = own(h w) if that is above 0, else P(w | h') scaled to sum to weight(h)
    score          S(w | h) = own(h w) if that is above 0, else a constant times S(w | h')
    mixture        P(w | h) = a weighted sum over the orders of own(h w) + weight(h) / V
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import unsigned
from foreword.runtime.jit import kernel

Form = Literal["interpolated", "backoff", "score", "mixture"]

_NO_DISCOUNT = np.zeros(1)


@dataclass(frozen=True)
class Contexts:
    """Some contexts of one length, and the n-grams that continue them."""

    order: int  # Of the n-grams.
    first: int  # The first context's index within its own order.
    bounds: Array  # Context i has the n-grams bounds[i] to bounds[i + 1] - 1.
    count: Array  # For each n-gram.
    visible: Array  # The same, with 0 for those that a cut-off hides.
    least_total: Array | None  # For a list that is cut off: each context's own count.

    @cached_property
    def total(self) -> Array:
        """c(h •)."""
        total = sum_slices(self.count, self.bounds[:-1], self.bounds[1:])
        return total if self.least_total is None else np.maximum(total, self.least_total)

    @cached_property
    def types(self) -> Array:
        """N1+(h •), the number of distinct successors."""
        if self.count.all():
            return np.diff(self.bounds)
        return sum_slices(np.minimum(self.count, 1), self.bounds[:-1], self.bounds[1:])

    def kept(self, discount: Array) -> Array:
        """The sum of the discounted counts."""
        kept = self.visible - discount.take(self.visible, mode="clip")
        return sum_slices(kept, self.bounds[:-1], self.bounds[1:])


@dataclass(frozen=True)
class Rule:
    form: Form = "interpolated"
    denominator: Callable[[Contexts], Array] = lambda contexts: contexts.total
    # For each order, the discounts of counts 0, 1, 2... The last serves all greater counts.
    discounts: Sequence[Array] = ()
    # For each order, what to use in place of the raw counts.
    counts: Sequence[Array] = ()
    # The constants of the forms `score` (an order each) and `mixture` (uniform, then the same).
    constants: Sequence[float] = ()
    # As JSON values. Passed back to the estimator, they give this rule with no fitting.
    parameters: dict[str, Any] = field(default_factory=dict)
    fell_back: Sequence[int] = ()  # The orders whose discounts could not be estimated.
    notice: str = ""

    def discount(self, order: int) -> Array:
        return self.discounts[order - 1] if len(self.discounts) else _NO_DISCOUNT


def sum_slices(values: Array, starts: Array, ends: Array) -> Array:
    sums = np.empty(len(starts))
    _sum_slices(frozen(values), frozen(starts), frozen(ends), sums)
    return sums


@kernel
def _sum_slices(values: Array, starts: Array, ends: Array, sums: Array) -> None:
    for index in range(len(sums)):
        total = 0.0
        for place in range(starts[index], ends[index]):
            total += values[unsigned(place)]
        sums[index] = total
