"""Choosing the n-grams that stay. One that stays keeps its context, and if asked its suffix."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.jit import kernel
from foreword.shrinking.linked import Linked, by_order

# KenLM's hash tables have half as many free slots as entries, and it puts absent suffixes there.
_ABSENT_SUFFIXES = 0.25


def inherit(model: Linked, worth: Array, *, suffixes: bool = True) -> None:
    """Raise each node's worth to that of the n-grams that need it."""
    parts = by_order(model.trie, worth)
    for order in range(model.order, 1, -1):
        first, last = model.trie.nodes(order - 1)
        bounds = model.trie.first_child[first : last + 1]
        _pass_down(parts[order], bounds, model.suffix[order], suffixes, parts[order - 1])


def above(model: Linked, worth: Array, threshold: float, *, suffixes: bool) -> tuple[Array, Array]:
    """Masks of the nodes to list, and of those with their suffixes.

    Even if not asked for, suffixes are listed where KenLM could not load the model without them.
    """
    listed = worth >= np.float32(threshold)
    inherit(model, listed, suffixes=suffixes)
    if suffixes:
        return listed, listed
    needed = listed.copy()
    inherit(model, needed)
    sizes = [list(map(np.count_nonzero, by_order(model.trie, mask))) for mask in (listed, needed)]
    is_loadable = all(n <= m * (1 + _ABSENT_SUFFIXES) for m, n in zip(*sizes, strict=True))
    return listed if is_loadable else needed, needed


def best(worth: Array, number: int) -> Array:
    """A mask of so many nodes, by inherited worth. Ties go to the shorter, which others need."""
    if number >= len(worth):
        return np.ones(len(worth), np.bool_)
    least = np.partition(worth, len(worth) - number)[len(worth) - number]
    kept = worth > least
    kept[np.flatnonzero(worth == least)[: number - np.count_nonzero(kept)]] = True
    return np.asarray(kept)


@kernel
def _pass_down(worth: Array, bounds: Array, suffix: Array, to_suffixes: bool, lower: Array) -> None:
    context = 0
    for ngram in range(len(worth)):
        if worth[ngram]:
            while bounds[context + 1] - bounds[0] <= ngram:
                context += 1
            lower[context] = max(lower[context], worth[ngram])
            if to_suffixes:
                lower[suffix[ngram]] = max(lower[suffix[ngram]], worth[ngram])
