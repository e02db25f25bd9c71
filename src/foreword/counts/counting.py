"""Counting every n-gram up to an order, with no hashing and no comparison sort.

Positions are sorted by the n-gram that starts there, one word at a time from the last. In that
order, a position opens a new node at each order beyond the words it shares with the one before.
"""

import itertools

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.sorting import sort_by
from foreword.counts.trie import make_trie
from foreword.runtime.arrays import Array, aligned, frozen, index_type, running_total
from foreword.runtime.intrinsics import choose, prefetch, signed, unsigned
from foreword.runtime.jit import kernel
from foreword.runtime.progress import Advance, stage
from foreword.runtime.threads import PIECE, in_parallel, over_range
from foreword.text.corpus import Corpus
from foreword.text.events import END

_AHEAD = 32


def count_ngrams(corpus: Corpus, order: int) -> Counts:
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
                corpus.ids,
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
        count = np.empty(size, index_type(len(positions)))
        first_child = np.empty(order_start[-2] + 1, index_type(size))
        first_child[-1] = size

        def write(piece: int) -> None:
            starts = word_start[cuts[piece] : cuts[piece + 1] + 1]
            sorted_ngrams = (corpus.ids, positions, shared, length)
            _write_nodes(sorted_ngrams, starts, cursors[piece].copy(), word, first_child, count)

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


@kernel
def _compare_neighbours(
    ids: Array, counted: int, positions: Array, shared: Array, length: Array, new_nodes: Array
) -> None:
    """Each n-gram's length (it stops at </s>), and the words it shares with the one before."""
    order, last = len(new_nodes), len(ids) - 1
    for index in range(len(positions)):
        ahead = positions[min(index + _AHEAD, len(positions) - 1)]
        prefetch(ids, ahead)
        prefetch(ids, ahead + order - 1)
        here, before = signed(positions[index]), signed(positions[max(index - 1, 0)])
        goes_on, same, size, common = True, index > 0, 0, 0
        for offset in range(order):
            word = ids[unsigned(min(here + offset, last))]
            goes_on &= here + offset < counted
            same &= goes_on & (word == ids[unsigned(min(before + offset, last))])
            size += goes_on
            common += same
            new_nodes[offset] += goes_on & (not same)
            goes_on &= word != END
        shared[index], length[index] = common, size


@kernel
def _write_nodes(
    sorted_ngrams: tuple[Array, Array, Array, Array],
    word_start: Array,
    cursors: Array,
    word: Array,
    first_child: Array,
    count: Array,
) -> None:
    """Write the nodes under a run of first words. cursors[k] is the next node of order k + 1."""
    ids, positions, shared, length = sorted_ngrams
    top = len(cursors) - 1
    for run in range(len(word_start) - 1):
        unigram = cursors[0] + run
        word[unigram], count[unigram] = unigram, 0
        if top:
            first_child[unigram] = cursors[1]
        for index in range(word_start[run], word_start[run + 1]):
            ahead = positions[min(index + _AHEAD, len(positions) - 1)]
            prefetch(ids, ahead + 1)
            prefetch(ids, ahead + top)
            count[unigram] += length[index] > 0
            for depth in range(1, signed(length[index])):
                node = unsigned(cursors[depth])
                if depth < shared[index]:
                    count[node - unsigned(1)] += 1
                    continue
                word[node], count[node] = ids[unsigned(positions[index] + depth)], 1
                if depth < top:
                    first_child[node] = cursors[depth + 1]
                cursors[depth] += 1
