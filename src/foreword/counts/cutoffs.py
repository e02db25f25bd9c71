"""Count cut-offs: which n-grams are frequent enough to stay, and the trie of those."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import with_only
from foreword.counts.trie import Trie
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.jit import kernel
from foreword.runtime.threads import over_range


def survivors(counts: Counts, thresholds: Sequence[int]) -> Array:
    """A mask of the unigrams, and of the n-grams seen more often than their order's threshold.

    An n-gram goes with its context or its suffix, which a count file may list as rarer than it.
    """
    trie = counts.trie
    keep = np.ones(trie.size, np.bool_)
    for order in range(2, trie.order + 1):
        suffix = counts.suffix[order]
        mark = partial(_mark, trie, counts.count, suffix, order, thresholds[order - 1], keep)
        over_range(mark, *trie.nodes(order - 1))
    return frozen(keep)


def restrict(counts: Counts, keep: Array) -> Counts:
    return Counts(with_only(counts.trie, keep), frozen(counts.count[keep]))


@kernel
def _mark(
    trie: Trie,
    count: Array,
    suffix: Array,
    order: int,
    threshold: int,
    keep: Array,
    first: int,
    last: int,
) -> None:
    shorter, start = trie.order_start[order - 2], trie.order_start[order - 1]
    for context in range(first, last):
        for node in range(trie.first_child[context], trie.first_child[context + 1]):
            stays = count[node] > threshold and keep[context]
            keep[node] = stays and keep[shorter + suffix[node - start]]
