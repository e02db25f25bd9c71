"""Counting every n-gram up to an order, with no hashing and no comparison sort.

Positions are sorted by the n-gram that starts there, one word at a time from the last. In that
order, a position opens a new node at each order beyond the words it shares with the one before.
"""

import itertools

import numpy as np
from numpy.typing import DTypeLike

from foreword.counts.counts import Counts
from foreword.counts.sorting import sort_by
from foreword.counts.trie import MAX_ORDER, make_trie
from foreword.errors import ForewordError
from foreword.runtime.arrays import Array, aligned, frozen, index_type, running_total
from foreword.runtime.intrinsics import (
    VECTOR_BYTES,
    choose,
    lanes_equal,
    lanes_within,
    lowest_one,
    prefetch,
    scratch,
    signed,
    smaller,
    unsigned,
)
from foreword.runtime.jit import inline, kernel
from foreword.runtime.progress import Advance, stage
from foreword.runtime.threads import PIECE, in_parallel, over_range
from foreword.text.corpus import Corpus
from foreword.text.events import END

_AHEAD = 32
_BLOCK = 256
_LANES = VECTOR_BYTES // 4
_DEPTHS = MAX_ORDER + 1
_LARGEST_TOTAL = 1e18


def count_type(total: float) -> DTypeLike:
    """The type for counts that add up to `total`."""
    if total >= _LARGEST_TOTAL:
        raise ForewordError(f"The counts add up to over {_LARGEST_TOTAL:.0e}; scale them down.")
    return index_type(int(total))


def count_ngrams(corpus: Corpus, order: int) -> Counts:
    weights = corpus.weights
    dtype = count_type(len(corpus.ids) if weights is None else weights.sum(dtype=float))
    with stage("Counting", order + 2) as advance:
        positions, word_start = _sort_positions(corpus, order, advance)
        # A piece holds every position of its first words, so no node spans two pieces.
        cuts = np.searchsorted(word_start, np.arange(0, len(positions), PIECE))
        cuts = np.unique(np.append(cuts, len(corpus.vocabulary)))
        spans = [slice(word_start[a], word_start[b]) for a, b in itertools.pairwise(cuts)]

        shared, length = np.empty((2, len(positions)), np.uint8)
        new_nodes = np.zeros((len(spans), order), np.int64)

        def compare(piece: int) -> None:
            span = spans[piece]
            _compare_neighbours(
                corpus.padded_ids,
                corpus.size,
                positions[span],
                shared[span],
                length[span],
                new_nodes[piece],
            )

        list(in_parallel(compare, range(len(spans))))
        advance(1)

        new_nodes[:, 0] = np.diff(cuts)
        order_start = running_total(new_nodes.sum(axis=0))
        cursors = order_start[:-1] + np.cumsum(new_nodes, axis=0) - new_nodes
        size = int(order_start[-1])
        word = aligned(size, np.uint32)
        count = np.empty(size, dtype)
        first_child = np.empty(order_start[-2] + 1, index_type(size))
        first_child[-1] = size

        def write(piece: int) -> None:
            starts = word_start[cuts[piece] : cuts[piece + 1] + 1]
            sorted_ngrams = (corpus.ids, positions, shared, length)
            nodes = (word, first_child, count)
            _write_nodes(sorted_ngrams, weights, starts, cursors[piece].copy(), nodes)

        list(in_parallel(write, range(len(spans))))
        advance(1)
    return Counts(make_trie(word, first_child, order_start), frozen(count))


def _sort_positions(corpus: Corpus, order: int, advance: Advance) -> tuple[Array, Array]:
    """Positions in the order of their n-grams, and where each first word's run starts."""
    size = len(corpus.ids)
    positions = np.arange(size, dtype=index_type(size))
    spare, keys = np.empty_like(positions), np.empty(size, np.uint32)
    for _ in range(order):
        over_range(lambda a, b, at=positions: _step_back(corpus.ids, at[a:b], keys[a:b]), 0, size)  # type: ignore[misc]
        word_start = sort_by(keys, len(corpus.vocabulary), positions, spare)
        positions, spare = spare, positions
        advance(1)
    return positions, word_start


@kernel
def _step_back(ids: Array, positions: Array, words: Array) -> None:
    """Move each position one token back, round the end of the corpus, and read the word there."""
    for index in range(len(positions)):
        prefetch(ids, positions[min(index + 2 * _AHEAD, len(positions) - 1)] - 1)
        positions[index] = choose(positions[index] == 0, len(ids), positions[index]) - 1
        words[index] = ids[positions[index]]


@inline
def _fetch_ngrams(ids: Array, positions: Array, width: int) -> None:
    for position in positions:
        prefetch(ids, position)
        prefetch(ids, position + width - 1)


@inline
def _length_and_shared(ids: Array, here: int, before: int, limit: int) -> tuple[int, int]:
    """How far an n-gram runs, to </s> or `limit`, and how far it agrees with another."""
    ends = agree = 0
    for offset in range(0, limit, _LANES):
        ends |= lanes_within(ids, here + offset, END, 0) << offset
        agree |= lanes_equal(ids, here + offset, before + offset) << offset
    length = smaller(lowest_one(ends) + 1, limit)
    return length, smaller(lowest_one(~agree), length)


@kernel
def _compare_neighbours(
    ids: Array, counted: int, positions: Array, shared: Array, length: Array, new_nodes: Array
) -> None:
    """Each n-gram's length, the words it shares with the one before, and the nodes it opens."""
    order = len(new_nodes)
    opened, ended = scratch(_DEPTHS, np.int64), scratch(_DEPTHS, np.int64)
    for depth in range(_DEPTHS):
        opened[depth] = ended[depth] = 0
    for first in range(0, len(positions), _BLOCK):
        _fetch_ngrams(ids, positions[first : first + _BLOCK], max(order, _LANES))
        for index in range(first, min(first + _BLOCK, len(positions))):
            at = unsigned(index)
            here, before = signed(positions[at]), signed(positions[unsigned(max(index - 1, 0))])
            length[at], common = _length_and_shared(ids, here, before, min(order, counted - here))
            shared[at] = common if index else 0
    for index in range(len(positions)):
        opened[shared[index]] += 1
        ended[length[index]] += 1
    total = 0
    for depth in range(order):
        total += opened[depth] - ended[depth]
        new_nodes[depth] = total


@kernel
def _write_nodes(
    sorted_ngrams: tuple[Array, Array, Array, Array],
    weights: Array | None,
    word_start: Array,
    cursors: Array,
    nodes: tuple[Array, Array, Array],
) -> None:
    """Write the nodes under a run of first words. cursors[k] is the next node of order k + 1."""
    ids, positions, shared, length = sorted_ngrams
    word, first_child, count = nodes
    top, fetched = len(cursors) - 1, signed(word_start[0])
    for run in range(len(word_start) - 1):
        unigram = cursors[0] + run
        if top:
            first_child[unigram] = cursors[1]
        occurrences = 0
        for index in range(word_start[run], word_start[run + 1]):
            at = unsigned(index)
            if index == fetched:
                fetched += _BLOCK
                _fetch_ngrams(ids, positions[index:fetched], top + 1)
            weight = 1 if weights is None else weights[positions[at]]
            occurrences += weight * (length[at] > 0)
            for depth in range(1, signed(length[at])):
                node = cursors[unsigned(depth)]
                if depth < shared[at]:
                    count[unsigned(node - 1)] += weight
                    continue
                word[unsigned(node)] = ids[unsigned(positions[at] + depth)]
                count[unsigned(node)] = weight
                if depth < top:
                    first_child[unsigned(node)] = cursors[unsigned(depth + 1)]
                cursors[unsigned(depth)] = node + 1
        word[unigram], count[unigram] = unigram, occurrences
