"""The trie of n-grams, context first, and the search for a node's child.

Nodes are numbered order by order, and within an order by (context, word). So a unigram's node is
its word's id, and the successors of a context are one sorted slice of `word`.

A slice of up to 16 is searched with one vector comparison. A wider one is first narrowed through
`signposts`: tier t holds every 16^t-th entry of `word`, which makes a B-tree with no pointers.
"""

from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, aligned, frozen, running_total
from foreword.runtime.intrinsics import (
    choose,
    count_ones,
    lanes_within,
    larger,
    prefetch,
    prefetch_item,
    scratch,
    signed,
    smaller,
    unsigned,
)
from foreword.runtime.jit import generic, inline, kernel, subroutine

MAX_ORDER = 64
MISSING = -1
FAN_BITS = 4
FAN = 1 << FAN_BITS
# How many searches run together, so that their waits for memory overlap.
IN_FLIGHT = 256
_FEW = 32
_TIERS = 32 // FAN_BITS + 1  # No slice is wider than a vocabulary.
_QUEUES_SIZE = _TIERS * IN_FLIGHT


class Trie(NamedTuple):
    word: Array  # Each node's last word. Padded if there are fewer than FAN nodes.
    first_child: Array  # For each node below the top order, then the number of nodes.
    order_start: Array  # The first node of each order, then the number of nodes.
    signposts: Array
    tier_start: Array  # Where each tier of `signposts` starts, indexed from 1.

    @property
    def order(self) -> int:
        return len(self.order_start) - 1

    @property
    def size(self) -> int:
        return int(self.order_start[-1])

    @property
    def context_count(self) -> int:
        """How many nodes lie below the top order."""
        return int(self.order_start[-2])

    def nodes(self, order: int) -> tuple[int, int]:
        """The range of the nodes of one order."""
        return int(self.order_start[order - 1]), int(self.order_start[order])


def make_trie(word: Array, first_child: Array, order_start: Array) -> Trie:
    index = make_signposts(word[::FAN].copy())
    if len(word) < FAN:
        word = np.pad(word, (0, FAN - len(word)))
    return Trie(frozen(word), frozen(first_child), frozen(order_start), *index)


def make_signposts(first_tier: Array) -> tuple[Array, Array]:
    """A trie's `signposts` and `tier_start`, from every 16th word."""
    tiers = [first_tier]
    while len(tiers[-1]) > FAN:
        tiers.append(tiers[-1][::FAN])
    tier_start = running_total([0, *(len(tier) // FAN * FAN + FAN for tier in tiers)])
    signposts = aligned(tier_start[-1], np.uint32)
    for start, tier in zip(tier_start[1:], tiers, strict=False):
        signposts[start : start + len(tier)] = tier
    return frozen(signposts), frozen(tier_start)


@generic
def count_at_most(values: Array, low: int, high: int, limit: int) -> int:
    """How many of values[low:high], at most FAN of them, do not exceed `limit`."""
    window = smaller(
        larger(low & -FAN, high - FAN), len(values) - FAN
    )  # One cache line if it can be.
    at_most = lanes_within(values, window, 0, limit) >> (low - window)
    return signed(count_ones(at_most & ~(-1 << high - low)))


@inline
def narrow(trie: Trie, tier: int, low: int, high: int, word: int) -> tuple[int, int]:
    """Cut a slice of at most FAN^(tier + 1) nodes to the FAN^tier that could hold `word`."""
    shift, base = tier * FAN_BITS, trie.tier_start[tier]
    first, last = low >> shift, (high - 1) >> shift
    block = first + count_at_most(trie.signposts, base + first + 1, base + last + 1, word)
    return larger(low, block << shift), smaller(high, (block + 1) << shift)


@inline
def tiers_for(width: int) -> int:
    """How many times a slice must be narrowed before one comparison can search it."""
    tiers = 0
    while width > FAN << tiers * FAN_BITS:
        tiers += 1
    return tiers


@inline
def last_at_most(trie: Trie, low: int, high: int, word: int) -> int:
    """In a narrow slice, the last node whose word is at most `word`, or low - 1."""
    return low - 1 + count_at_most(trie.word, low, high, word)


@subroutine
def search(trie: Trie, low: int, high: int, word: int) -> int:
    """`last_at_most` for a slice of any width."""
    for tier in range(tiers_for(high - low), 0, -1):
        low, high = narrow(trie, tier, low, high, word)
    return last_at_most(trie, low, high, word)


@subroutine
def descend(trie: Trie, nodes: Array, words: Array, count: int) -> None:
    """Replace each of up to IN_FLIGHT contexts with its child for the word, or with MISSING.

    Each loop takes every search one step. Prefetches have loops of their own: a short loop keeps
    more of them in flight.
    """
    ends = scratch(IN_FLIGHT, np.int64)
    # Row t of `queues` lists the waiting[t] searches that must be narrowed at tier t.
    queues, waiting = scratch(_QUEUES_SIZE, np.uint8), scratch(_TIERS, np.int64)
    for index in range(count):
        prefetch_item(trie.first_child, nodes[index])
    wide = 0
    for index in range(count):
        low = signed(trie.first_child[unsigned(nodes[index])])
        high = signed(trie.first_child[unsigned(nodes[index] + 1)])
        nodes[index], ends[index], queues[unsigned(IN_FLIGHT + wide)] = low, high, index
        wide += high - low > FAN
    tiers = 0
    while wide:
        tiers += 1
        row, waiting[tiers], wide = tiers * IN_FLIGHT, wide, 0
        for place in range(row, row + waiting[tiers]):
            search = queues[unsigned(row + IN_FLIGHT + wide)] = queues[unsigned(place)]
            wide += ends[search] - nodes[search] > FAN << tiers * FAN_BITS
    for tier in range(tiers, 0, -1):
        queue = range(tier * IN_FLIGHT, tier * IN_FLIGHT + waiting[tier])
        if tier == 1:  # The higher tiers stay in the cache.
            for place in queue:
                prefetch(trie.signposts, nodes[queues[unsigned(place)]] >> FAN_BITS)
                prefetch(trie.signposts, ends[queues[unsigned(place)]] - 1 >> FAN_BITS)
        for place in queue:
            search = queues[unsigned(place)]
            nodes[search], ends[search] = narrow(
                trie, tier, nodes[search], ends[search], words[search]
            )
    for index in range(count):
        prefetch_item(trie.word, nodes[index])
        prefetch_item(trie.word, ends[index] - 1)
        if count < _FEW:  # Too few to fill the wait, so start on the next order's memory as well.
            prefetch_item(trie.first_child, nodes[index])
    for index in range(count):
        low = nodes[index]
        node = last_at_most(trie, low, ends[index], words[index])
        found = (node >= low) & (trie.word[unsigned(max(node, 0))] == words[index])
        nodes[index] = choose(found, node, MISSING)


@kernel
def find_nodes(trie: Trie, ngrams: Array, length: int, found: Array) -> None:
    """The node of the first `length` ids of each row, or MISSING."""
    nodes, words = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    rows = scratch(IN_FLIGHT, np.int64)
    for first in range(0, len(ngrams), IN_FLIGHT):
        count = min(IN_FLIGHT, len(ngrams) - first)
        for index in range(count):
            rows[index], nodes[index] = first + index, ngrams[first + index, 0]
            found[first + index] = nodes[index]
        for column in range(1, length):
            for index in range(count):
                words[index] = ngrams[rows[index], column]
            descend(trie, nodes, words, count)
            alive = 0
            for index in range(count):
                found[rows[index]] = nodes[index]
                rows[alive], nodes[alive] = rows[index], nodes[index]
                alive += nodes[index] != MISSING
            count = alive


@inline
def next_parent(trie: Trie, earlier: int, node: int) -> int:
    """The context of a node, given that of a node shortly before it."""
    parent: int = earlier + (trie.first_child[unsigned(earlier + 1)] <= node)  # Usually enough.
    while trie.first_child[unsigned(parent + 1)] <= node:
        parent += 1
    return parent


@inline
def parent_of(trie: Trie, node: int) -> int:
    """The context of a node above the first order."""
    low, high = 0, len(trie.first_child) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if trie.first_child[middle] <= node:
            low = middle
        else:
            high = middle
    return low
