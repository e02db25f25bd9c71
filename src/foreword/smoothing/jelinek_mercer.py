"""Jelinek-Mercer: each order is mixed with the smoothed order below.

    P(w | h) = λ(h) c(h w) / c(h •) + (1 - λ(h)) P(w | h')

λ depends on the order and on the bucket of c(h •): 1, 2 to 3, 4 to 7 and so on, the last bucket
taking the rest. Fitting a λ for each bucket on held-out text is deleted interpolation.
"""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Contexts, Rule

_MOST_STEPS = 500
_LEAST_GAIN = 1e-6  # In nats a token.


def jelinek_mercer(
    evidence: Evidence, weights: list[list[float]] | None = None, buckets: int = 1
) -> Rule:
    table = np.array(weights) if weights else _fit(evidence, buckets)

    def denominator(contexts: Contexts) -> Array:
        row = table[contexts.order - 1]
        return np.asarray(contexts.total / row[_bucket(contexts.total, len(row))])

    return Rule(denominator=denominator, parameters={"weights": table.tolist()})


def _bucket(total: Array, buckets: int) -> Array | int:
    return np.clip(np.frexp(total)[1] - 1, 0, buckets - 1) if buckets > 1 else 0


def _fit(evidence: Evidence, buckets: int) -> Array:
    """EM. The hidden variable is the order at which a token stopped on its way down."""
    heldout = evidence.heldout().padded() if evidence.padded else evidence.heldout()
    tokens = [np.flatnonzero(total) for total in heldout.total]  # Those with a seen history.
    estimate = [row[at] for row, at in zip(heldout.estimates(0), tokens, strict=True)]
    bucket = [
        np.broadcast_to(_bucket(row[at], buckets), len(at)).astype(np.intp)
        for row, at in zip(heldout.total, tokens, strict=True)
    ]
    table, likelihood = np.full((evidence.order, buckets), 0.5), -np.inf
    for _ in range(_MOST_STEPS):
        probability, stops = np.full(len(heldout.reach), 1 / evidence.size), []
        for order, at in enumerate(tokens):
            weight = table[order].take(bucket[order])
            own = weight * estimate[order]
            probability[at] = mixed = own + (1 - weight) * probability.take(at)
            stops.append(own / mixed)
        likelihood, before = np.log(probability).sum(), likelihood
        if likelihood - before <= _LEAST_GAIN * len(probability):
            break
        going = np.ones(len(probability))
        for order, at in reversed(list(enumerate(tokens))):
            arrived = going.take(at)
            stopped = arrived * stops[order]
            going[at] = arrived - stopped
            here, in_all = (np.bincount(bucket[order], x, buckets) for x in (stopped, arrived))
            table[order] = (here + 1) / (in_all + 2)  # A bucket with few tokens stays near 1/2.
    return table
