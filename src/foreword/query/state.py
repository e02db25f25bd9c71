"""Scoring a word at a time.

A state is an int64 for each context length from 1 to order - 1: the node of the last so many
words, or MISSING where that context can change no score.
"""

import numpy as np

from foreword.counts.trie import IN_FLIGHT, MISSING
from foreword.query.backoff import BackoffTrie
from foreword.query.layout import descend_state, successors, word_of
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import scratch, signed, unsigned
from foreword.runtime.jit import kernel, subroutine
from foreword.runtime.pinning import Pinned, unpin
from foreword.text.events import START, UNKNOWN
from foreword.text.word_table import WordTable, look_up_word


@subroutine
def step(model: BackoffTrie, state: Array, word: int) -> float:
    """Move `state` past a word and return the word's log10 probability. <s> starts afresh."""
    trie = model.trie
    nodes, words = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    live = 0
    for context in state:
        nodes[live], words[live] = context, word
        live += context != MISSING and word != START
    descend_state(trie, nodes, words, live)

    best, backoff, shorter, place = word, 0.0, word, 0
    for length in range(len(state)):
        context, longer = state[length], MISSING
        if context != MISSING and word != START:
            longer = nodes[place]
            place += 1
            if longer == MISSING:
                backoff += model.log_backoff[context]
            else:
                best, backoff = longer, 0.0
        matters = shorter != MISSING and (
            trie.first_child[shorter + 1] > trie.first_child[shorter]
            or model.log_backoff[shorter] != 0
        )
        state[length], shorter = shorter if matters else MISSING, longer
    return -np.inf if word == START else float(model.log_probability[best] + backoff)


@kernel
def read_context(model: BackoffTrie, ids: Array, state: Array) -> None:
    """Set `state` to what it is after `ids`. One beyond the vocabulary counts as <unk>."""
    for length in range(len(state)):
        state[length] = MISSING
    for index in range(max(0, len(ids) - len(state)), len(ids)):
        step(model, state, signed(ids[index]) * (ids[index] < model.trie.order_start[1]))


@kernel
def advance(parts: Pinned[tuple[BackoffTrie, WordTable]], nodes: Array, token: bytes) -> float:
    """`step` for a state that a caller held. NaN if it cannot be one of this model's."""
    model, table = unpin(parts)
    order_start = model.trie.order_start
    if len(nodes) != len(order_start) - 2:
        return np.nan
    for length in range(len(nodes)):
        node = nodes[length]
        if node != MISSING and not order_start[length] <= node < order_start[length + 1]:
            return np.nan
    return step(model, nodes, max(look_up_word(table, token), UNKNOWN))


def log_distribution(model: BackoffTrie, state: Array) -> Array:
    """The log10 probability of every word after a state."""
    scores = np.empty(model.trie.order_start[1])
    _fill_distribution(model, state, scores)
    return scores


@kernel
def _fill_distribution(model: BackoffTrie, state: Array, scores: Array) -> None:
    """Each context's successors overwrite those of the shorter contexts."""
    for length in range(len(state) + 1):
        low, high, backoff = 0, len(scores), 0.0
        if length:
            if state[length - 1] == MISSING:
                continue
            low, high = successors(model.trie, state[length - 1])
        for longer in range(len(state) - 1, length - 1, -1):
            if state[longer] != MISSING:
                backoff += model.log_backoff[state[longer]]
        for node in range(low, high):
            word = word_of(model.trie, state[:length], node)
            scores[unsigned(word)] = model.log_probability[unsigned(node)] + backoff
    scores[START] = -np.inf
