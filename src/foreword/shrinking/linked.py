"""A back-off model in which every n-gram is linked to its suffix, and visited a batch at a time.

Throughout this package h w is an n-gram, h its context, and h' is h less its first word. Values
are kept as a list with an array for each order, where order 0 is the empty context.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.trie import Trie
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import prefetch, smaller, unsigned
from foreword.runtime.jit import kernel
from foreword.runtime.threads import in_parallel, pieces
from foreword.shrinking.backoffs import from_log10
from foreword.smoothing.rule import sum_slices
from foreword.text.events import START

Result = TypeVar("Result")
ByOrder = list[Array]

BATCH = 1 << 15  # N-grams. Their work arrays stay in the cache.
_AHEAD = 32


@dataclass(frozen=True)
class Batch:
    """Some contexts and all of their n-grams. Indices count from the start of each one's order."""

    order: int  # Of the n-grams.
    contexts: slice
    ngrams: slice
    bounds: Array  # Context i has the batch's n-grams bounds[i] to bounds[i + 1] - 1.
    suffix: Array

    @cached_property
    def _context_of(self) -> Array:
        starts = np.bincount(self.bounds[1:], minlength=len(self.suffix) + 1)
        return np.cumsum(starts[: len(self.suffix)])

    def spread(self, of_contexts: Array) -> Array:
        """Each n-gram gets the value of its context."""
        return np.asarray(of_contexts.take(self._context_of))

    def sum(self, of_ngrams: Array) -> Array:
        """Each context gets the sum over its n-grams."""
        return sum_slices(of_ngrams, self.bounds[:-1], self.bounds[1:])


class Linked:
    def __init__(self, model: BackoffTrie, suffix: ByOrder | None = None) -> None:
        """Every n-gram of `model` must have its suffix; see `with_suffixes`."""
        self.model, self.trie, self.order = model, model.trie, model.trie.order
        self.suffix = suffix or Counts(model.trie, np.empty(0)).suffix
        self.suffix[1] = frozen(np.zeros(self.size(1), model.trie.first_child.dtype))
        self.log_probability = by_order(model.trie, model.log_probability)
        self.log_probability[1] = self.log_probability[1].copy()
        self.log_probability[1][START] = -np.inf
        self.log_backoff = by_order(model.trie, model.log_backoff)

    def size(self, order: int) -> int:
        return len(range(*self.trie.nodes(order))) if order else 1

    def batch(self, order: int, first: int = 0, last: int | None = None) -> Batch:
        """The n-grams of one order, for a range of their contexts or for all."""
        last = self.size(order - 1) if last is None else last
        if order == 1:
            bounds = np.array([0, self.size(1)])
        else:
            contexts, start = self.trie.nodes(order - 1)
            bounds = self.trie.first_child[contexts + first : contexts + last + 1].astype(np.int64)
            bounds -= start
        ngrams = slice(bounds[0], bounds[-1])
        suffix = self.suffix[order][ngrams]
        return Batch(order, slice(first, last), ngrams, bounds - bounds[0], suffix)

    def probabilities(self, batch: Batch) -> tuple[Array, Array]:
        """P(w | h) and P(w | h') as listed, for an order above the first."""
        lower, own = self.log_probability[batch.order - 1 : batch.order + 1]
        return from_log10(own[batch.ngrams]), from_log10(lower.take(batch.suffix))

    def each(self, order: int, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """Work through one order on every core. The results come in the trie's order."""
        contexts = self.size(order - 1)
        step = 1 + BATCH * contexts // max(self.size(order), contexts, 1)
        return in_parallel(lambda piece: work(self.batch(order, *piece)), pieces(0, contexts, step))

    def run(self, order: int, work: Callable[[Batch], None]) -> None:
        list(self.each(order, work))


def by_order(trie: Trie, of_nodes: Array) -> ByOrder:
    """Views of an array over the nodes."""
    return np.split(of_nodes, trie.order_start[:-1])


def to_log10(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log10(values), np.float32)


@kernel
def add_at(totals: Array, indices: Array, values: Array) -> None:
    """As np.add.at, without the GIL or the wait for memory."""
    for place in range(len(indices)):
        prefetch(totals, indices[unsigned(smaller(place + _AHEAD, len(indices) - 1))])
        totals[indices[place]] += values[place]
