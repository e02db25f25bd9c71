"""Reading the trie for the analyses. Indices here count from the start of an order."""

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.trie import Trie
from foreword.runtime.arrays import Array, running_total
from foreword.text.events import END, START
from foreword.text.vocabulary import Vocabulary


def child_bounds(trie: Trie, order: int) -> Array:
    """Where the successors of each n-gram of an order start in the next, then where they end."""
    first, last = trie.nodes(order)
    return np.asarray(trie.first_child[first : last + 1].astype(np.int64) - last)


def history_totals(counts: Counts, order: int) -> Array:
    """For each n-gram of an order, how often something follows it."""
    return np.diff(running_total(counts.of_order(order + 1))[child_bounds(counts.trie, order)])


def without_markers(counts: Counts, order: int) -> Array:
    """The counts of an order, with 0 for the n-grams that hold <s> or </s>."""
    count = np.where(counts.trie.word[slice(*counts.trie.nodes(order))] == END, 0, 1)
    count[counts.starting_sentences(order)] = 0
    return np.asarray(count * counts.of_order(order))


def spell(trie: Trie, vocabulary: Vocabulary, order: int, indices: Array) -> list[str]:
    nodes, columns = indices + trie.nodes(order)[0], []
    for _ in range(order):
        columns.append(vocabulary.take(trie.word[nodes].tolist()))
        nodes = np.searchsorted(trie.first_child, nodes.astype(trie.first_child.dtype), "right") - 1
    return [" ".join(words) for words in zip(*reversed(columns), strict=True)]


def largest(values: Array, k: int) -> Array:
    """The indices of the k largest positive values, ties in the order of the indices."""
    least = np.sort(values)[-k] if k < len(values) else 0
    found = np.flatnonzero((values >= least) & (values > 0))
    return np.asarray(found[np.argsort(-values[found], kind="stable")[:k]])


def word_counts(counts: Counts) -> Array:
    """How often each word of the vocabulary occurs; 0 for the sentence markers."""
    count = counts.of_order(1).astype(np.int64)
    count[[START, END]] = 0
    return count


def code_points(vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The words end to end, each with a newline, and where each starts, then where they end."""
    letters = np.frombuffer(vocabulary.words.text.decode().encode("utf-32-le"), "<u4")
    return letters, np.concatenate(([0], np.flatnonzero(letters == ord("\n")) + 1))
