"""The recursion that interpolated estimators share.

    P(w | h) = own(h w) + weight(h) P(w | h without its first word)

It ends in the uniform distribution over every word but <s>. In back-off form, weight(h) is the
back-off weight of h.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from foreword.counts.counts import Counts
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import prefetch
from foreword.runtime.jit import kernel
from foreword.runtime.progress import stage
from foreword.runtime.threads import PIECE, over_range
from foreword.text.events import START


class Contexts(NamedTuple):
    """Some contexts of one length, and the n-grams that continue them."""

    first: int  # The first n-gram's index within its order.
    bounds: Array  # Context i has the n-grams bounds[i] to bounds[i + 1], counted from `first`.
    own: Array  # To be filled, for each n-gram.
    weight: Array  # To be filled, for each context.

    def part_of(self, whole_order: Array) -> Array:
        return whole_order[self.first : self.first + len(self.own)]


def interpolate(counts: Counts, share: Callable[[int, Contexts], None]) -> tuple[Array, Array]:
    """Log probabilities and back-offs, given share(order, contexts) to fill `own` and `weight`."""
    trie = counts.trie
    probability = np.empty(trie.size, np.float32)
    weight = np.empty(trie.context_count, np.float32)

    def sweep(order: int, first_context: int, last_context: int) -> None:
        bounds = trie.first_child[first_context : last_context + 1]
        contexts = Contexts(
            int(bounds[0] - trie.order_start[order - 1]),
            bounds - bounds[0],
            probability[bounds[0] : bounds[-1]],
            weight[first_context:last_context],
        )
        share(order, contexts)
        lower = probability[slice(*trie.nodes(order - 1))]
        _add_lower_order(contexts, contexts.part_of(counts.suffix[order]), lower)

    with stage("Smoothing", trie.order) as advance:
        words = trie.nodes(1)[1]
        bounds = np.array([0, words], trie.first_child.dtype)
        root = Contexts(0, bounds, probability[:words], np.empty(1, np.float32))
        share(1, root)
        probability[:words] += root.weight / np.float32(words - 1)
        probability[START] = 1  # Never predicted. ARPA files list it all the same.
        advance(1)
        for order in range(2, trie.order + 1):
            over_range(partial(sweep, order), *trie.nodes(order - 1), PIECE // 8)
            advance(1)
        return _to_log10(probability), _to_log10(weight)


@kernel
def _add_lower_order(contexts: Contexts, suffix: Array, lower: Array) -> None:
    for context in range(len(contexts.weight)):
        for ngram in range(contexts.bounds[context], contexts.bounds[context + 1]):
            prefetch(lower, suffix[min(ngram + 48, len(suffix) - 1)])
            total = contexts.own[ngram] + contexts.weight[context] * lower[suffix[ngram]]
            contexts.own[ngram] = min(total, np.float32(1))  # Rounding can pass 1.


def _to_log10(values: Array) -> Array:
    def convert(first: int, last: int) -> None:
        piece = values[first:last]
        np.log(piece, out=piece)  # NumPy vectorises this on more processors than log10.
        piece *= np.float32(1 / np.log(10))

    over_range(convert, 0, len(values))
    return frozen(values)
