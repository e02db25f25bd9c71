"""The exact k likeliest next words, without scoring the vocabulary.

Each context offers one slice of successors, and a prefix narrows every slice to a sub-slice. A
heap holds each slice's best word; taking a word cuts its slice in two. `maxima` finds the best of
a slice without a scan: laid out like the trie's signposts, tier t holds the greatest log
probability in each block of 16^t nodes.
"""

import heapq

import numpy as np

from foreword.counts.trie import (
    FAN,
    FAN_BITS,
    MAX_ORDER,
    MISSING,
    Trie,
    last_at_most,
    narrow,
    tiers_for,
)
from foreword.query.backoff import BackoffTrie
from foreword.query.state import read_context
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import choose, scratch, signed, unsigned
from foreword.runtime.jit import allocating_kernel, kernel, subroutine


def block_maxima(model: BackoffTrie) -> Array:
    maxima = np.full(len(model.trie.signposts), -np.inf, np.float32)
    below, starts = model.log_probability, model.trie.tier_start
    for start in starts[1:-1]:
        tier = maxima[start : start + -(-len(below) // FAN)]
        _fill_maxima(below, tier)
        below = frozen(tier)
    return frozen(maxima)


@kernel
def _fill_maxima(values: Array, maxima: Array) -> None:
    for block in range(len(maxima)):
        best = maxima[block]
        for index in range(block * FAN, min(block * FAN + FAN, len(values))):
            best = max(best, values[unsigned(index)])
        maxima[block] = best


@subroutine
def _first_greatest(values: Array, low: int, high: int) -> tuple[int, float]:
    best, greatest = low, values[low]
    for index in range(low + 1, high):
        value = values[unsigned(index)]
        best, greatest = choose(value > greatest, index, best), max(greatest, value)
    return best, greatest


@subroutine
def _best_node(model: BackoffTrie, maxima: Array, low: int, high: int) -> int:
    """The first node of greatest probability in a slice that is not empty."""
    tier_start = model.trie.tier_start
    best, best_tier, greatest = MISSING, 0, 0.0
    # Cover the slice from left to right with the largest whole blocks that fit.
    while low < high:
        tier = 0
        while low & ~(-FAN << tier * FAN_BITS) == 0 and low + (FAN << tier * FAN_BITS) <= high:
            tier += 1
        tier = min(tier, len(tier_start) - 2)
        shift, base = tier * FAN_BITS, tier_start[tier]
        first, last = low >> shift, min((low >> shift | FAN - 1) + 1, high >> shift)
        values = maxima if tier else model.log_probability
        block, value = _first_greatest(values, base + first, base + last)
        if best == MISSING or value > greatest:
            best, best_tier, greatest = block - base, tier, value
        low = last << shift
    for tier in range(best_tier - 1, -1, -1):
        values, base = maxima if tier else model.log_probability, tier_start[tier]
        best = _first_greatest(values, base + best * FAN, base + best * FAN + FAN)[0] - base
    return best


@subroutine
def _first_from(trie: Trie, low: int, high: int, word: int) -> int:
    """The first node of a slice whose word is at least `word`, which is above 0."""
    for tier in range(tiers_for(high - low), 0, -1):
        low, high = narrow(trie, tier, low, high, word - 1)
    return last_at_most(trie, low, high, word - 1) + 1


@subroutine
def _is_listed(trie: Trie, contexts: Array, word: int) -> bool:
    for context in contexts:
        if context != MISSING:
            low, high = signed(trie.first_child[context]), signed(trie.first_child[context + 1])
            node = _first_from(trie, low, high, word)
            if node < high and trie.word[node] == word:
                return True
    return False


@allocating_kernel
def top_k(
    model: BackoffTrie,
    maxima: Array,
    context: Array,
    word_range: tuple[int, int],
    words: Array,
    scores: Array,
) -> int:
    """Fill `words` with the best ids of a range, ties to the lower. Returns how many there are."""
    trie = model.trie
    last_word = min(max(word_range[1], 1), trie.order_start[1])
    first_word = min(max(word_range[0], 1), last_word)
    state = scratch(MAX_ORDER, np.int64)[: len(trie.order_start) - 2]
    read_context(model, context, state)

    # An entry is (-score, word, node, slice start, slice end, context length).
    heap = [(0.0, 0, 0, 0, 0, 0) for _ in range(0)]
    backoffs, backoff = scratch(MAX_ORDER, np.float64), 0.0
    slices = []
    for length in range(len(state), 0, -1):
        node = state[length - 1]
        if node != MISSING:
            low, high = signed(trie.first_child[node]), signed(trie.first_child[node + 1])
            low = _first_from(trie, low, high, first_word)
            slices.append((low, _first_from(trie, low, high, last_word), length))
            backoffs[length] = backoff
            backoff += model.log_backoff[node]
    slices.append((first_word, last_word, 0))
    backoffs[0] = backoff

    found = 0
    while found < len(words):
        while slices:
            low, high, length = slices.pop()
            if low < high:
                node = _best_node(model, maxima, low, high)
                score = model.log_probability[node] + backoffs[length]
                heapq.heappush(heap, (-score, signed(trie.word[node]), node, low, high, length))
        if not heap:
            break
        cost, word, node, low, high, length = heapq.heappop(heap)
        if not _is_listed(trie, state[length:], word):  # Or a longer context sets its score.
            words[found], scores[found] = word, -cost
            found += 1
        slices.append((low, node, length))
        slices.append((node + 1, high, length))
    return found
