"""Queries of the flat mixture, which has no back-off form.

An n-gram's node holds its own order's estimate. A context's back-off weight is the share of its
estimate that is uniform, which is 0 unless a cut-off took some of its successors.
"""

from collections.abc import Sequence

import numpy as np

from foreword.counts.trie import MISSING
from foreword.counts.walk import walk
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array

_LN_10 = np.log(10)


def probabilities(
    model: BackoffTrie, weights: Sequence[float], uniform: Array, ids: Array
) -> tuple[Array, Array]:
    """Each id's probability after those before it, and the length of its longest listed n-gram."""
    nodes, reach = walk(model.trie, ids)
    chance = uniform.take(ids, mode="clip")
    estimate = _plain(model.log_probability[nodes[0]])
    mixed = weights[0] * chance + weights[1] * estimate
    for depth in range(1, len(nodes)):
        np.copyto(estimate, chance, where=reach > depth)  # Beyond its reach, a token's stays.
        seen = np.flatnonzero((reach[1:] > depth) & (nodes[depth - 1, :-1] != MISSING)) + 1
        estimate[seen] *= _plain(model.log_backoff[nodes[depth - 1, seen - 1]])
        listed = seen[nodes[depth, seen] != MISSING]
        estimate[listed] = _plain(model.log_probability[nodes[depth, listed]])
        mixed += weights[depth + 1] * estimate
    return mixed, np.asarray(np.sum(nodes != MISSING, axis=0), np.uint8)


def distribution(
    model: BackoffTrie, weights: Sequence[float], uniform: Array, context: Array, words: range
) -> Array:
    """The probabilities of a range of words."""
    trie, chance = model.trie, uniform[words.start : words.stop]
    nodes, reach = walk(trie, context[max(0, len(context) - trie.order + 1) :])
    longest = int(reach[-1]) if len(reach) else 0
    shares = [*weights[1 : longest + 1], sum(weights[longest + 1 :])]
    mixed = shares[0] * _plain(model.log_probability[words.start : words.stop])
    uniform_share = weights[0]
    for length, share in enumerate(shares[1:], 1):
        if (node := nodes[length - 1, -1]) == MISSING:
            uniform_share += share
            continue
        spare = 10 ** float(model.log_backoff[node])
        uniform_share += share * spare
        first, last = trie.first_child[node : node + 2]
        ends = np.array([words.start, words.stop], np.uint32)
        listed = slice(*(first + np.searchsorted(trie.word[first:last], ends)))
        places = trie.word[listed] - words.start
        mixed[places] += share * (_plain(model.log_probability[listed]) - spare * chance[places])
    return np.where(chance > 0, mixed + uniform_share * chance, 0)


def _plain(logs: Array) -> Array:
    return np.asarray(np.exp(logs.astype(np.float64) * _LN_10))
