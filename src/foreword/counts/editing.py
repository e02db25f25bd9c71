"""Between a trie's nodes and rows of word ids, and tries with more or fewer nodes."""

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.sorting import sort_by
from foreword.counts.trie import Trie, find_nodes, make_trie
from foreword.runtime.arrays import Array, frozen, index_type, running_total


def find(trie: Trie, ngrams: Array, length: int | None = None) -> Array:
    """The node of each row, or of its first `length` words, or MISSING."""
    nodes = np.empty(len(ngrams), np.int64)
    find_nodes(trie, np.require(ngrams, np.uint32, ["C", "W"]), length or ngrams.shape[1], nodes)
    return nodes


def ngrams_of(trie: Trie, order: int, first: int, last: int) -> Array:
    """The word ids of a range of nodes of one order, a row each."""
    ngrams, nodes = np.empty((last - first, order), np.uint32), np.arange(first, last)
    for column in range(order - 1, -1, -1):
        ngrams[:, column] = trie.word[nodes]
        if column and len(nodes):
            # A key of another type would make NumPy convert the whole array.
            ends = nodes[[0, -1]].astype(trie.first_child.dtype)
            low, high = np.searchsorted(trie.first_child, ends, "right")
            nodes = low - 1 + np.searchsorted(trie.first_child[low:high], nodes, "right")
    return ngrams


def descendants(trie: Trie, node: int, depth: int) -> tuple[int, int]:
    """The range of the nodes that are `depth` words longer than a node, and start with it."""
    first, last = node, node + 1
    for _ in range(depth):
        first, last = int(trie.first_child[first]), int(trie.first_child[last])
    return first, last


def distinct(ngrams: Array, words: int) -> Array:
    """The rows in the trie's order, each once."""
    if not len(ngrams):
        return ngrams
    order = np.arange(len(ngrams), dtype=index_type(len(ngrams)))
    spare = np.empty_like(order)
    for column in ngrams.T[::-1]:
        sort_by(column[order], words, order, spare)
        order, spare = spare, order
    ngrams = ngrams.take(order, axis=0)
    return np.asarray(ngrams[np.append(True, (ngrams[1:] != ngrams[:-1]).any(axis=1))])


def with_ngrams(trie: Trie, ngrams: Array) -> tuple[Trie, Array]:
    """Add sorted, new n-grams whose contexts are there. Also returns places for `np.insert`."""
    order = ngrams.shape[1]
    parents, words = find(trie, ngrams, order - 1), trie.nodes(1)[1]
    (first_parent, first), last = trie.nodes(order - 1), trie.nodes(order)[1]
    widths = np.diff(trie.first_child[first_parent : first + 1])
    keys = np.repeat(np.arange(first_parent, first), widths) * words + trie.word[first:last]
    places = first + np.searchsorted(keys, parents * words + ngrams[:, -1])

    first_child = running_total(np.bincount(parents, minlength=trie.context_count))
    first_child += trie.first_child
    if order < trie.order:
        first_child = np.insert(first_child, places, first_child[places])
    larger = make_trie(
        np.insert(trie.word[: trie.size], places, ngrams[:, -1]),
        first_child.astype(index_type(trie.size + len(places))),
        trie.order_start + len(places) * (np.arange(trie.order + 1) >= order),
    )
    return larger, places


def with_only(trie: Trie, kept: Array) -> Trie:
    """The nodes that a mask keeps. It must keep every unigram, and each kept node's context."""
    before = np.zeros(trie.size + 1, trie.first_child.dtype)
    np.cumsum(kept, dtype=before.dtype, out=before[1:])
    first_child = before[trie.first_child[np.append(kept[: trie.context_count], True)]]
    order_start = before[trie.order_start].astype(np.int64)
    return make_trie(trie.word[: trie.size][kept], first_child, order_start)


def drop_descendants(trie: Trie, kept: Array) -> None:
    """Take out of a mask every node whose context it lacks."""
    for order in range(2, trie.order + 1):
        first, last = trie.nodes(order - 1)
        widths = np.diff(trie.first_child[first : last + 1])
        kept[slice(*trie.nodes(order))] &= np.repeat(kept[first:last], widths)


def lower_orders(trie: Trie, order: int) -> Trie:
    """The nodes up to an order."""
    contexts, size = trie.nodes(order)
    return make_trie(
        trie.word[:size], trie.first_child[: contexts + 1], trie.order_start[: order + 1]
    )


def up_to_order(counts: Counts, order: int) -> Counts:
    if order >= counts.trie.order:
        return counts
    shorter = lower_orders(counts.trie, order)
    return Counts(shorter, counts.count[: shorter.size])


def without_word(counts: Counts, word: int) -> Counts:
    """Drop every n-gram that holds a word. Its unigram stays, with a count of 0."""
    trie = counts.trie
    if not counts.count[word]:
        return counts
    kept = trie.word[: trie.size] != word
    drop_descendants(trie, kept)
    kept[word] = True
    count = counts.count[kept]
    count[word] = 0
    return Counts(with_only(trie, kept), frozen(count))
