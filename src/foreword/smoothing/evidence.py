"""What an estimator is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foreword.counts.counts import Counts
from foreword.runtime.arrays import Array, frozen
from foreword.smoothing.heldout import HeldOut
from foreword.smoothing.rule import Contexts
from foreword.smoothing.uniform import uniform_distribution
from foreword.text.events import START


@dataclass(frozen=True)
class Evidence:
    counts: Counts
    size: int  # V: how many words the uniform distribution covers.
    closed: bool  # Whether <unk> is not among them.
    padded: bool  # Whether `counts` has the n-grams of full padding.
    cut_off: bool  # Whether rare n-grams were dropped before the counts came here.
    srilm: bool  # Whether SRILM's rules apply.
    heldout: Callable[[], HeldOut]
    thresholds: Sequence[int] = ()  # For count lists, each order's least listed count.

    @property
    def order(self) -> int:
        return self.counts.trie.order

    @cached_property
    def uniform(self) -> Array:
        return uniform_distribution(self.counts.trie.nodes(1)[1], self.size, self.closed)

    @cached_property
    def raw(self) -> list[Array]:
        """Each order's counts."""
        return _without_start([self.counts.of_order(n + 1) for n in range(self.order)])

    @cached_property
    def adjusted(self) -> list[Array]:
        """Kneser-Ney's counts: raw at the top order, and N1+(• w) below."""
        return _without_start([*self.counts.continuations(padded=self.padded), self.raw[-1]])

    def contexts(
        self, counts: Sequence[Array], order: int, first: int, last: int, keep: Array | None = None
    ) -> tuple[Contexts, slice]:
        """A range of context nodes, and their successors' place within `order`.

        Order 1 has just the empty context. `keep` masks the nodes that no cut-off hides.
        """
        trie, least_total = self.counts.trie, None
        if order == 1:
            first, bounds = 0, np.array(trie.nodes(1), trie.first_child.dtype)
        else:
            bounds = trie.first_child[first : last + 1]
            least_total = self._occurrences(order - 1, first, last) if self.cut_off else None
            first -= int(trie.order_start[order - 2])
        place = slice(*(bounds[[0, -1]] - trie.order_start[order - 1]))
        count = (counts or self.raw)[order - 1][place]
        visible = count if keep is None else frozen(count * keep[bounds[0] : bounds[-1]])
        return Contexts(order, first, bounds - bounds[0], count, visible, least_total), place

    def _occurrences(self, order: int, first: int, last: int) -> Array:
        """A context that its own list lacks lies between its successors' sum and the threshold."""
        count = self.counts.count[first:last]
        if not self.thresholds:
            return count
        return np.asarray(np.maximum(count, (count + float(self.thresholds[order - 1])) // 2))


def _without_start(counts: list[Array]) -> list[Array]:
    """<s> is never predicted, so it has no share of the unigrams."""
    unigrams = counts[0].copy()
    unigrams[START] = 0
    return [frozen(unigrams), *counts[1:]]
