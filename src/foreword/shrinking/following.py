"""Scoring the n-grams of a trie under a back-off model, each from the state after its context.

A state is the model's node for the longest suffix of a history that it lists. Backing off goes
from state to state along suffix links, as in Aho and Corasick's matcher. Suffixes may be missing.
"""

from functools import partial

import numpy as np

from foreword.counts.trie import IN_FLIGHT, MISSING, Trie, descend, next_parent
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import scratch, signed
from foreword.runtime.jit import kernel
from foreword.runtime.threads import PIECE, over_range

ROOT = -1  # The state after no words.
CONTEXTS_A_PIECE = PIECE // 8


def suffix_links(model: BackoffTrie, order: int | None = None) -> Array:
    """The longest listed proper suffix of each node up to an order; by default, of each context."""
    trie = model.trie
    order = trie.order - 1 if order is None else min(order, trie.order)
    links = np.full(trie.order_start[order], ROOT, np.int64)
    for shorter in range(1, order):
        over_range(partial(_link, model, links), *trie.nodes(shorter), CONTEXTS_A_PIECE)
    return frozen(links)


def _link(model: BackoffTrie, links: Array, first: int, last: int) -> None:
    _, reached = follow(model, links, model.trie, links[first:last], first, last)
    links[slice(*model.trie.first_child[[first, last]])] = reached


def follow(
    model: BackoffTrie,
    links: Array,
    trie: Trie,
    states: Array,
    first: int,
    last: int,
    ids: Array | None = None,
) -> tuple[Array, Array]:
    """For each child of a range of `trie`'s contexts, its log10 probability and the next state.

    `states` has the model's state after each of those contexts. `ids` has the model's id for each
    of the trie's words, if the vocabularies differ.
    """
    words = trie.word[slice(*trie.first_child[[first, last]])]
    words = words if ids is None else frozen(ids[words])
    scores, reached = np.zeros(len(words)), np.empty(len(words), np.int64)
    _follow(model, frozen(links), trie, frozen(states), first, words, scores, reached)
    return scores, reached


@kernel
def _follow(
    model: BackoffTrie,
    links: Array,
    trie: Trie,
    states: Array,
    first: int,
    words: Array,
    scores: Array,
    reached: Array,
) -> None:
    waiting, nodes = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    wanted = scratch(IN_FLIGHT, np.int64)
    context, first_child = first, signed(trie.first_child[first])
    for start in range(0, len(words), IN_FLIGHT):
        block = range(start, min(start + IN_FLIGHT, len(words)))
        count = 0
        for child in block:
            context = next_parent(trie, context, first_child + child)
            state = states[context - first]
            if state >= len(model.log_backoff):  # The top order is no context.
                state = links[state]
            reached[child], waiting[count] = state, child
            count += state != ROOT
        while count:
            for index in range(count):
                nodes[index], wanted[index] = reached[waiting[index]], words[waiting[index]]
            descend(model.trie, nodes, wanted, count)
            left = 0
            for index in range(count):
                child = waiting[index]
                if nodes[index] == MISSING:
                    scores[child] += model.log_backoff[reached[child]]
                    reached[child], waiting[left] = links[reached[child]], child
                    left += reached[child] != ROOT
                else:
                    reached[child] = nodes[index]
            count = left
        for child in block:
            if reached[child] == ROOT:
                reached[child] = words[child]
            scores[child] += model.log_probability[reached[child]]
