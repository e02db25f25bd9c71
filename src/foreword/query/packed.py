"""The packed layout: the same trie, with ranks for words and codes for numbers.

Every n-gram's suffix has a node, so what follows `a b` is among what follows `b`. A node stores
its rank among those, which is small and sorts as its word does (Pibiri and Venturini's context
remapping, with the whole context). A bigram's rank is its word's id.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from foreword.counts.trie import (
    FAN,
    IN_FLIGHT,
    MISSING,
    Trie,
    count_at_most,
    descend,
    make_signposts,
    search,
)
from foreword.query import layout
from foreword.query.backoff import BackoffTrie
from foreword.query.layout import successors
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.bit_columns import BitColumn, RisingColumn, decode, read_bits
from foreword.runtime.intrinsics import (
    choose,
    prefetch,
    prefetch_item,
    scratch,
    signed,
    smaller,
    unsigned,
)
from foreword.runtime.jit import indexing, specialises
from foreword.runtime.subsets import Subset, place_in

_NO_RANK = 1 << 32
_NO_BACKOFF: Any = np.float32(0)


class FirstChildren(NamedTuple):
    # Most nodes of a pruned model have no successors and no back-off weight, and are left out.
    contexts: Subset
    nodes: RisingColumn


class PackedTrie(NamedTuple):
    """A `Trie` whose `word` holds ranks, and 0 for unigrams."""

    word: BitColumn
    first_child: FirstChildren
    order_start: Array
    signposts: Array
    tier_start: Array


class Probabilities(NamedTuple):
    codes: Array  # `bits` for each node.
    bits: int
    levels: Array  # 2^bits for each order.
    order_start: Array


class Backoffs(NamedTuple):
    contexts: Subset
    codes: BitColumn  # Within an order, the commoner a level the lower its code.
    levels: Array


def packed_backoff(
    ranks: BitColumn, first_child: FirstChildren, probabilities: Probabilities, backoffs: Backoffs
) -> BackoffTrie:
    """A model for kernels only: Python cannot index its columns, except through `decode`."""
    order_start = frozen(probabilities.order_start)
    index = make_signposts(decode(ranks, 0, order_start[-1], np.uint32, FAN))
    trie = PackedTrie(ranks, first_child, order_start, *index)
    return BackoffTrie(
        *cast(Any, (trie, probabilities._replace(order_start=order_start), backoffs))
    )


@indexing(Probabilities)
def _probability(column: Probabilities, index: int) -> float:
    node, lower_orders = signed(index), 0
    for order in range(1, len(column.order_start) - 1):
        lower_orders += node >= column.order_start[unsigned(order)]
    code = read_bits(column.codes, node * column.bits, column.bits)
    level: float = column.levels[unsigned(lower_orders << column.bits | code)]
    return level


@indexing(Backoffs)
def _backoff(column: Backoffs, index: int) -> float:
    place, is_stored = place_in(column.contexts, index)
    level: float = column.levels[unsigned(column.codes[place])] if is_stored else _NO_BACKOFF
    return level


@indexing(FirstChildren)
def _first_child(column: FirstChildren, index: int) -> int:
    return signed(column.nodes[place_in(column.contexts, index)[0]])


@specialises(prefetch_item, FirstChildren)
def _prefetch_first_child(column: FirstChildren, node: int) -> None:
    prefetch_item(column.nodes, place_in(column.contexts, node)[0])


@specialises(prefetch_item, Probabilities)
def _prefetch_probability(column: Probabilities, node: int) -> None:
    prefetch(column.codes, node * column.bits >> 3)


@specialises(prefetch_item, Backoffs)
def _prefetch_backoff(column: Backoffs, node: int) -> None:
    prefetch_item(column.codes, place_in(column.contexts, node)[0])


@specialises(count_at_most, BitColumn)
def _count_at_most(values: Array, low: int, high: int, limit: int) -> int:
    """A binary search of at most FAN numbers, with no branch."""
    end = low
    for step in (8, 4, 2, 1, 1):
        passes = (end + step <= high) & (values[smaller(end + step, high) - 1] <= limit)
        end = choose(passes, end + step, end)
    return end - low


@specialises(layout.descend_tokens, PackedTrie)
def _descend_tokens(
    trie: Trie, nodes: Array, ranks: Array, count: int, tokens: Array, rank_after: Array
) -> None:
    """A token that one order lacks has no rank, and no higher order is searched for it."""
    places, contexts = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    children, wanted = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    live = 0
    for place in range(count):
        at = unsigned(live)
        places[at], wanted[at] = place, ranks[place]
        contexts[at] = children[at] = nodes[place]
        live += ranks[place] != _NO_RANK
        nodes[place] = MISSING
    descend(trie, children, wanted, live)
    for index in range(live):
        place, child = unsigned(places[index]), children[index]
        rank = child - trie.first_child[contexts[index]]
        rank_after[unsigned(tokens[place] - 1)] = choose(child == MISSING, _NO_RANK, rank)
        nodes[place] = child


@specialises(layout.descend_state, PackedTrie)
def _descend_state(trie: Trie, nodes: Array, words: Array, count: int) -> None:
    """A state skips a context only if it has no successors, and then no longer one has."""
    rank = words[0]
    for index in range(count):
        low, high = successors(trie, nodes[index])
        node = search(trie, low, high, rank) if rank != _NO_RANK else MISSING
        is_found = node >= low and trie.word[node] == rank
        nodes[index], rank = (node, node - low) if is_found else (MISSING, _NO_RANK)


@specialises(layout.first_from, PackedTrie)
def _first_from(trie: Trie, state: Array, word: int) -> int:
    rank, node = word, 0
    for context in state:
        if context != MISSING:
            low, high = successors(trie, context)
            node = search(trie, low, high, rank - 1) + 1 if rank else low
            rank = node - low
    return node


@specialises(layout.word_of, PackedTrie)
def _word_of(trie: Trie, state: Array, node: int) -> int:
    """Follow ranks down to a bigram. Loading cannot afford to check them, hence the limit."""
    for length in range(len(state) - 1, 0, -1):
        first = trie.first_child[max(state[length - 1], 0)]
        node = min(first + trie.word[node], trie.order_start[-1] - 1)
    return signed(trie.word[node]) if len(state) else node
