"""Linear interpolation: one flat mixture of the uniform distribution and every order.

    P(w | h) = λ0 / V + λ1 c(w) / N + λ2 c(h1 w) / c(h1 •) + λ3 c(h2 h1 w) / c(h2 h1 •) + ...

An order whose history is unseen gives 1 / V. One whose history would pass <s> uses what there is.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from foreword.runtime.arrays import Array
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Rule

_MOST_STEPS = 2000
_SETTLED = 1e-7


def linear_interpolation(evidence: Evidence, weights: list[float] | None = None) -> Rule:
    if not weights:
        uniform = 1 / evidence.size
        estimates = evidence.heldout().padded().estimates(unseen=uniform)
        components = np.vstack((np.full(estimates.shape[1], uniform), estimates))
        weights = deque(em_steps(components), maxlen=1)[0].tolist()
    return Rule("mixture", constants=weights, parameters={"weights": weights})


def em_steps(components: Array) -> Iterator[Array]:
    """A mixture's weights after each step of EM, given a row of probabilities for each part."""
    weights = np.full(len(components), 1 / len(components))
    # Credited to every part, so that a few tokens drive no weight to 0. Many make it vanish.
    prior = 100 / (100 + components.shape[1])
    for _ in range(_MOST_STEPS):
        expected = weights * (components @ (1 / (weights @ components))) + prior
        weights, before = expected / expected.sum(), weights
        yield weights
        if np.abs(weights - before).max() < _SETTLED:
            return
