"""What a back-off model's distributions sum to, which is not quite one after rounding.

total(h) = the sum of P(w | h) + weight(h) * (total(h') - the sum of P(w | h'))

Both sums are over the words that h lists.
"""

import numpy as np

from foreword.counts.trie import MISSING
from foreword.counts.walk import walk
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.shrinking.backoffs import from_log10
from foreword.shrinking.linked import Batch, Linked
from foreword.shrinking.suffixes import with_suffixes


def totals_before(model: BackoffTrie, ids: Array, *, whole: bool = True) -> Array:
    """The sum of the distribution that each token is scored from.

    Unless the vocabulary is `whole`, what the unigrams lack of one belongs to words outside it.
    """
    linked = Linked(*with_suffixes(model))
    totals = from_log10(linked.log_probability[1]).sum(keepdims=True) if whole else np.ones(1)
    result, nodes = np.full(len(ids), totals[0]), walk(linked.trie, ids[:-1])[0]
    for order in range(1, linked.order):
        totals = _next_totals(linked, order, totals)
        places = np.flatnonzero(nodes[order - 1] != MISSING)
        result[places + 1] = totals[nodes[order - 1, places] - linked.trie.nodes(order)[0]]
    return result


def _next_totals(model: Linked, order: int, shorter: Array) -> Array:
    totals = shorter[model.suffix[order]]

    def update(batch: Batch) -> None:
        listed, below = map(batch.sum, model.probabilities(batch))
        weight = from_log10(model.log_backoff[order][batch.contexts])
        totals[batch.contexts] = listed + weight * (totals[batch.contexts] - below)

    model.run(order + 1, update)
    return np.asarray(totals)
