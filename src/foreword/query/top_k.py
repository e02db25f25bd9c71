"""The exact k likeliest next words, without scoring the vocabulary.

Each context offers one slice of successors, and a prefix narrows every slice to a sub-slice. A
heap holds each slice's best word; taking a word cuts its slice in two. `maxima` finds the best of
a slice without a scan: laid out like the trie's signposts, tier t holds the greatest log
probability in each block of 16^t nodes.
"""

import heapq

import numpy as np

from foreword.counts.trie import FAN, FAN_BITS, MAX_ORDER, MISSING, Trie
from foreword.query.backoff import BackoffTrie
from foreword.query.layout import first_from, successors, word_of
from foreword.query.state import read_context
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import choose, scratch, unsigned
from foreword.runtime.jit import allocating_kernel, kernel, subroutine


def block_maxima(model: BackoffTrie) -> Array:
    maxima = np.full(len(model.trie.signposts), -np.inf, np.float32)
    below, size = model.log_probability, int(model.trie.order_start[-1])
    for start in model.trie.tier_start[1:-1]:
        tier = maxima[start : start + -(-size // FAN)]
        _fill_maxima(below, size, tier)
        below, size = frozen(tier), len(tier)
    return frozen(maxima)


@kernel
def _fill_maxima(values: Array, size: int, maxima: Array) -> None:
    for block in range(len(maxima)):
        best = maxima[block]
        for index in range(block * FAN, min(block * FAN + FAN, size)):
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
def _best_in_tier(
    model: BackoffTrie, maxima: Array, tier: int, first: int, last: int
) -> tuple[int, float]:
    """The first greatest of a range of blocks, which at tier 0 are nodes."""
    if not tier:
        return _first_greatest(model.log_probability, first, last)
    base = model.trie.tier_start[tier]
    block, value = _first_greatest(maxima, base + first, base + last)
    return block - base, value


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
        shift = tier * FAN_BITS
        first, last = low >> shift, min((low >> shift | FAN - 1) + 1, high >> shift)
        block, value = _best_in_tier(model, maxima, tier, first, last)
        if best == MISSING or value > greatest:
            best, best_tier, greatest = block, tier, value
        low = last << shift
    for tier in range(best_tier - 1, -1, -1):
        best = _best_in_tier(model, maxima, tier, best * FAN, best * FAN + FAN)[0]
    return best


@subroutine
def _is_listed(trie: Trie, state: Array, beyond: int, word: int) -> bool:
    """Whether a context of more than `beyond` words lists a word."""
    for length in range(beyond + 1, len(state) + 1):
        context = state[length - 1]
        if context != MISSING:
            node = first_from(trie, state[:length], word)
            if node < successors(trie, context)[1] and word_of(trie, state[:length], node) == word:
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
            low = first_from(trie, state[:length], first_word)
            slices.append((low, first_from(trie, state[:length], last_word), length))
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
                word = word_of(trie, state[:length], node)
                heapq.heappush(heap, (-score, word, node, low, high, length))
        if not heap:
            break
        cost, word, node, low, high, length = heapq.heappop(heap)
        if not _is_listed(trie, state, length, word):  # Or a longer context sets its score.
            words[found], scores[found] = word, -cost
            found += 1
        slices.append((low, node, length))
        slices.append((node + 1, high, length))
    return found
