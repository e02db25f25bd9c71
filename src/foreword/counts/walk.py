"""Finding a text's n-grams in the trie, at every order."""

import numpy as np

from foreword.counts.trie import IN_FLIGHT, MISSING, Trie, descend
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import scratch
from foreword.runtime.jit import kernel
from foreword.text.events import START


def walk(trie: Trie, ids: Array) -> tuple[Array, Array]:
    """nodes[n - 1, i] is the n-gram that ends at ids[i], or MISSING; reach[i] is the greatest n.

    No n-gram reaches back past <s>, or holds an id beyond the vocabulary.
    """
    nodes, reach = np.full((trie.order, len(ids)), MISSING, np.int64), np.empty(len(ids), np.uint8)
    _walk(trie, frozen(np.ascontiguousarray(ids, np.uint32)), nodes, reach)
    return nodes, reach


@kernel
def _walk(trie: Trie, ids: Array, found: Array, reach: Array) -> None:
    nodes, words = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    places = scratch(IN_FLIGHT, np.int64)
    length = 0
    for place in range(len(ids)):
        if ids[place] >= trie.order_start[1]:
            length = 0
        else:
            length = 1 if ids[place] == START else min(length + 1, len(found))
            found[0, place] = ids[place]
        reach[place] = length
    for depth in range(1, len(found)):
        for first in range(1, len(ids), IN_FLIGHT):
            count = 0
            for place in range(first, min(first + IN_FLIGHT, len(ids))):
                context = found[depth - 1, place - 1]
                places[count], nodes[count], words[count] = place, context, ids[place]
                count += (context != MISSING) & (reach[place] > depth)
            descend(trie, nodes, words, count)
            for index in range(count):
                found[depth, places[index]] = nodes[index]
