"""Writing a model as ARPA text."""

from typing import BinaryIO

import numpy as np

from foreword.counts.trie import MAX_ORDER, next_parent, parent_of
from foreword.errors import log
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
_WIDE_COPY = 32
_WORDS_AT_ONCE = 1024


def _has_zeros(contents: Contents) -> bool:
    model = contents.backoff
    zeros = np.flatnonzero(model.log_probability == -np.inf)
    return bool(
        model.log_backoff.min(initial=0) == -np.inf or len(np.setdiff1d(zeros, contents.implied))
    )


def write_arpa(file: BinaryIO, contents: Contents) -> None:
    if _has_zeros(contents):
        log.warning(
            "ARPA cannot hold a probability of 0, so this model's are written as log10 -99. Its "
            "infinite perplexities will be finite; save it as .fw to keep them."
        )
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
def _find_words(model: BackoffTrie, path: Array, first: int, count: int, found: Array) -> None:
    """The word ids of `count` nodes from `first`, a row each. `path` follows their contexts."""
    trie, order = model.trie, len(path)
    for row in range(count):
        node = first + row
        found[unsigned(row * order + order - 1)] = trie.word[unsigned(node)]
        for depth in range(order - 2, -1, -1):
            node = path[unsigned(depth)] = next_parent(trie, path[unsigned(depth)], node)
            found[unsigned(row * order + depth)] = trie.word[unsigned(node)]


@inline
def _write_word(out: Array, at: int, text: bytes, start: int, size: int) -> int:
    """Copy a word, and a space for its newline."""
    if size <= _WIDE_COPY and start + _WIDE_COPY <= len(text):
        copy_bytes(out, at, text, start, _WIDE_COPY)
    else:
        copy_bytes(out, at, text, start, size)
    out[unsigned(at + size - 1)] = _SPACE
    return at + size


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
    path = scratch(MAX_ORDER, np.int64)[:order]
    path[order - 1] = nodes[0]
    for depth in range(order - 2, -1, -1):
        path[depth] = parent_of(model.trie, path[depth + 1])
    starts, sizes = scratch(_WORDS_AT_ONCE, np.int64), scratch(_WORDS_AT_ONCE, np.int64)
    at, rows = 0, _WORDS_AT_ONCE // order
    for first in range(nodes[0], nodes[1], rows):
        count = min(rows, nodes[1] - first)
        _find_words(model, path, first, count, starts)
        for index in range(count * order):
            word = starts[index]
            starts[index] = words.offsets[unsigned(word)]
            sizes[index] = words.offsets[unsigned(word + 1)] - starts[index]
        for index in range(count * order):
            prefetch(words.text, starts[index])
        for node in range(first, first + count):
            if at + longest_line > len(out):
                return node, at
            at = write_decimal(out, at, model.log_probability[unsigned(node)]) + 1
            out[unsigned(at - 1)] = _TAB
            for index in range((node - first) * order, (node - first + 1) * order):
                word = unsigned(index)
                at = _write_word(out, at, words.text, starts[word], sizes[word])
            if node < len(model.log_backoff):
                out[unsigned(at - 1)] = _TAB
                at = write_decimal(out, at, model.log_backoff[unsigned(node)]) + 1
            out[unsigned(at - 1)] = _NEWLINE
    return nodes[1], at
