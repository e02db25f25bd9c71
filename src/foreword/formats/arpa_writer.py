"""Writing a model as ARPA text."""

from typing import BinaryIO

import numpy as np

from foreword.counts.trie import MAX_ORDER, parent_of
from foreword.formats.contents import Contents
from foreword.formats.decimals import LONGEST_NUMBER, write_decimal
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import copy_bytes, prefetch, scratch, unsigned
from foreword.runtime.jit import inline, kernel
from foreword.runtime.progress import stage
from foreword.runtime.threads import in_parallel, pieces
from foreword.text.word_list import WordList

_LINES_AT_ONCE = 1 << 15
_TAB, _SPACE, _NEWLINE = b"\t \n"
_WIDE_COPY = 16


def write_arpa(file: BinaryIO, contents: Contents) -> None:
    model, words = contents.backoff, contents.vocabulary.words
    longest_word = int(np.diff(words.offsets).max())

    def format_lines(job: tuple[int, int, int]) -> tuple[int, list[Array]]:
        order, first, last = job
        longest_line = order * longest_word + 2 * LONGEST_NUMBER + _WIDE_COPY
        implied = contents.implied[slice(*np.searchsorted(contents.implied, (first, last)))]
        parts = []
        for start, stop in zip((first, *(implied + 1)), (*implied, last), strict=True):
            while start < stop:
                out = np.empty((stop - start) * (24 + 8 * order) + longest_line, np.uint8)
                start, size = _format(model, words, order, (start, stop), out, longest_line)
                parts.append(out[:size])
        return last - first, parts

    file.write(b"\\data\\\n")
    for order, size in enumerate(contents.ngrams, 1):
        file.write(b"ngram %d=%d\n" % (order, size))
    with stage("Writing ARPA", model.trie.size) as advance:
        for order in range(1, model.trie.order + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            jobs = [(order, *piece) for piece in pieces(*model.trie.nodes(order), _LINES_AT_ONCE)]
            for done, parts in in_parallel(format_lines, jobs):
                for part in parts:
                    file.write(part.data)
                advance(done)
    file.write(b"\n\\end\\\n")


@inline
def _write_word(out: Array, at: int, words: WordList, word: int) -> int:
    start = words.offsets[word]
    size = words.offsets[word + 1] - start
    if size <= _WIDE_COPY and start + _WIDE_COPY <= len(words.text):
        copy_bytes(out, at, words.text, start, _WIDE_COPY)
    else:
        copy_bytes(out, at, words.text, start, size)
    out[unsigned(at + size - 1)] = _SPACE
    return int(at + size)


@kernel
def _format(
    model: BackoffTrie,
    words: WordList,
    order: int,
    nodes: tuple[int, int],
    out: Array,
    longest_line: int,
) -> tuple[int, int]:
    """Write a line for each node while one surely fits. Returns the next node and the size."""
    trie = model.trie
    last_node = trie.order_start[-1] - 1
    path = scratch(MAX_ORDER, np.int64)  # The nodes from the first word down to this one.
    path[order - 1] = nodes[0]
    for depth in range(order - 2, -1, -1):
        path[depth] = parent_of(trie, path[depth + 1])
    at = 0
    for node in range(nodes[0], nodes[1]):
        if at + longest_line > len(out):
            return node, at
        path[order - 1] = node
        for depth in range(order - 2, -1, -1):
            while trie.first_child[unsigned(path[depth] + 1)] <= path[depth + 1]:
                path[depth] += 1
        at = write_decimal(out, at, model.log_probability[node])
        out[at] = _TAB
        at += 1
        for depth in range(order):
            step = path[depth]
            prefetch(words.offsets, trie.word[unsigned(min(step + 16, last_node))])
            prefetch(words.text, words.offsets[trie.word[unsigned(min(step + 8, last_node))]])
            at = _write_word(out, at, words, trie.word[unsigned(step)])
        if node < len(model.log_backoff):
            out[at - 1] = _TAB
            at = write_decimal(out, at, model.log_backoff[node]) + 1
        out[at - 1] = _NEWLINE
    return nodes[1], at
