"""One probability's arithmetic, an order at a time."""

from typing import NamedTuple

import numpy as np

from foreword.counts.trie import MISSING
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Form, Rule


class Term(NamedTuple):
    """One order's part in P(w | h). By `form`, its probability is:

    interpolated     own + weight * lower
    backoff, score   own if that is above 0, else weight * lower
    mixture          lower + weight * own
    """

    order: int
    context: tuple[int, ...]
    form: Form
    seen_context: bool
    listed: bool  # Whether the model has the n-gram.
    # c(h w). None if the model keeps no counts.
    count: int | None  # type: ignore[assignment]
    # These five are None too if a cut-off hid counts that the estimator used.
    count_used: int | None  # For Kneser-Ney's lower orders, how many words precede the n-gram.
    total: int | None  # Of `count_used`, over the context's successors.
    types: int | None  # How many successors there are.
    discount: float | None  # own = (count_used - discount) / denominator
    denominator: float | None
    own: float
    weight: float
    lower: float  # The probability at the order below.
    probability: float


class Share(NamedTuple):
    count_used: int
    total: int
    types: int
    discount: float
    denominator: float

    @property
    def own(self) -> float:
        return (self.count_used - self.discount) / self.denominator if self.count_used else 0.0


def share(evidence: Evidence, rule: Rule, order: int, context: int, node: int) -> Share:
    """What the rule makes of one n-gram's node, or MISSING, after its context's."""
    if order > 1 and context == MISSING:
        return Share(0, 0, 0, 0.0, 0.0)
    contexts, _ = evidence.contexts(rule.counts, order, context, context + 1)
    index = node - evidence.counts.trie.order_start[order - 1]
    count = 0 if node == MISSING else int((rule.counts or evidence.raw)[order - 1][index])
    with np.errstate(divide="ignore", invalid="ignore"):
        denominator = float(rule.denominator(contexts)[0]) if contexts.total[0] else 0.0
    discount = float(rule.discount(order).take(count, mode="clip"))
    return Share(count, int(contexts.total[0]), int(contexts.types[0]), discount, denominator)
