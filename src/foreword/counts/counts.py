"""`Counts`, and what estimators ask of it."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from foreword.counts.sorting import tally
from foreword.counts.trie import IN_FLIGHT, Trie, descend, next_parent
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import scratch, signed
from foreword.runtime.jit import kernel
from foreword.runtime.threads import PIECE, in_parallel, over_range
from foreword.text.events import START

_LARGE = 255
_BLOCK = 4096


class PackedCounts(NamedTuple):
    """Counts as a model keeps them. Nearly all fit a byte."""

    small: Array  # A byte for each node; 255 sends the reader to `large`.
    large: Array  # The counts of 255 and more, in node order.

    def unpack(self) -> Array:
        count = self.small.astype(self.large.dtype)
        count[self.small == _LARGE] = self.large
        return frozen(count)


@dataclass(frozen=True)
class Counts:
    trie: Trie
    count: Array  # How often each node's n-gram occurs.

    def of_order(self, order: int) -> Array:
        return self.count[slice(*self.trie.nodes(order))]

    @cached_property
    def suffix(self) -> list[Array]:
        """suffix[n][i] is the index within order n - 1 of the i-th n-gram less its first word."""
        trie = self.trie
        links = [np.empty(0, trie.first_child.dtype)] * 2
        for order in range(2, trie.order + 1):
            first, last = trie.nodes(order)
            if order == 2:
                links.append(trie.word[first:last])
                continue
            links.append(np.empty(last - first, trie.first_child.dtype))
            link = partial(_link_suffixes, trie, order, frozen(links[-2]), links[-1])
            over_range(link, *trie.nodes(order - 1), PIECE // 4)
        return list(map(frozen, links))

    def continuations(self, *, padded: bool = False) -> list[Array]:
        """For each order but the top, how many distinct words precede each n-gram: N1+(• w).

        Without full padding nothing can precede <s>, so the n-grams that start with it keep their
        own counts.
        """
        suffix = self.suffix

        def of_order(order: int) -> Array:
            distinct = np.zeros(len(self.of_order(order)), self.count.dtype)
            tally(suffix[order + 1], distinct)
            opening = self.starting_sentences(order)
            count = self.of_order(order)[opening]
            distinct[opening] = distinct[opening] * (count > 0) if padded else count
            return frozen(distinct)

        return list(in_parallel(of_order, range(self.trie.order - 1, 0, -1)))[::-1]

    def starting_sentences(self, order: int) -> slice:
        """The n-grams that start with <s>, as indices within their order."""
        ends = np.array([START, START + 1])
        for _ in range(order - 1):
            ends = self.trie.first_child[ends]
        return slice(*(ends - self.trie.order_start[order - 1]))

    def pack(self) -> PackedCounts:
        small = np.empty(len(self.count), np.uint8)

        def pack_piece(first: int, last: int) -> Array:
            count = self.count[first:last]
            np.minimum(count, _LARGE, out=small[first:last], casting="unsafe")
            return np.asarray(count[small[first:last] == _LARGE])

        large = np.concatenate(over_range(pack_piece, 0, len(small)))
        return PackedCounts(frozen(small), frozen(large))


def counts_of_counts(count: Array, limit: int) -> Array:
    """n[r], how many n-grams are seen r times, for r from 1 to a small limit. n[0] is 0."""
    n = np.zeros(limit + 1, np.int64)
    _count_counts(frozen(count), n)
    return n


@kernel
def _count_counts(count: Array, n: Array) -> None:
    for first in range(0, len(count), _BLOCK):
        block = count[first : first + _BLOCK]
        for r in range(1, len(n)):
            equal = 0
            for index in range(len(block)):  # Unlike a histogram's loop, this is vectorised.
                equal += block[index] == r
            n[r] += equal


@kernel
def _link_suffixes(
    trie: Trie, order: int, context_links: Array, links: Array, first: int, last: int
) -> None:
    """For the children of a range of contexts: suffix(h w) is the child of suffix(h) for w."""
    nodes, words = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    shorter, contexts = trie.order_start[order - 3], trie.order_start[order - 2]
    context, stop = first, signed(trie.first_child[last])
    for start in range(signed(trie.first_child[first]), stop, IN_FLIGHT):
        count = min(IN_FLIGHT, stop - start)
        for index in range(count):
            context = next_parent(trie, context, start + index)
            nodes[index] = shorter + context_links[context - contexts]
            words[index] = trie.word[start + index]
        descend(trie, nodes, words, count)
        for index in range(count):
            links[start + index - trie.order_start[order - 1]] = nodes[index] - contexts
