"""What each n-gram is worth: the rise in cross-entropy, in nats, if it alone is pruned.

With p = P(w | h), and q what backing off would give w in its place:

    weighted difference (Seymore and Rosenfeld, 1996)    P(h) p log(p / q)
    relative entropy (Stolcke, 1998)                     that + P(h) spare log(weight / weight')

`spare` is the mass of the words that h does not list. Their back-off weight becomes weight'.
"""

from collections.abc import Callable

import numpy as np

from foreword.runtime.arrays import Array
from foreword.shrinking.linked import Batch, ByOrder, Linked, by_order

# From a batch, P(w | h) and P(w | h'), to the worth of each n-gram if P(h) were 1.
Criterion = Callable[[Batch, Array, Array], Array]

_TINY = 1e-30
_LEAST_SPARE = 1e-9  # Rounding can leave less than nothing.


def relative_entropy(batch: Batch, own: Array, lower: Array) -> Array:
    spare, spare_below = _spare(batch, own), _spare(batch, lower)
    new_weight = (spare + own) / (spare_below + lower)
    others = spare * np.log(spare / (spare_below * new_weight))
    return np.asarray(own * np.log(own / (new_weight * lower)) + others)


def weighted_difference(batch: Batch, own: Array, lower: Array) -> Array:
    weight = _spare(batch, own) / _spare(batch, lower)
    return np.asarray(own * np.log(own / (weight * lower)))


def worth_of(model: Linked, history: ByOrder, criterion: Criterion) -> Array:
    """For each node. A unigram cannot back off, so its worth is infinite."""
    worth = np.empty(model.trie.size, np.float32)
    parts = by_order(model.trie, worth)
    parts[1][:] = np.inf

    def judge(batch: Batch) -> None:
        own, lower = (values.clip(_TINY) for values in model.probabilities(batch))
        weight = batch.spread(history[batch.order - 1][batch.contexts])
        parts[batch.order][batch.ngrams] = (weight * criterion(batch, own, lower)).clip(0)

    for order in range(2, model.order + 1):
        model.run(order, judge)
    return worth


def _spare(batch: Batch, probability: Array) -> Array:
    return batch.spread((1 - batch.sum(probability)).clip(_LEAST_SPARE))
