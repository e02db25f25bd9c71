"""Writing counts as SRILM does: an n-gram's words, a tab and its count."""

from typing import BinaryIO

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.editing import ngrams_of
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import copy_bytes, signed
from foreword.runtime.jit import kernel
from foreword.runtime.progress import stage
from foreword.runtime.threads import in_parallel, pieces
from foreword.text.events import FIRST_WORD
from foreword.text.integers import LONGEST_INTEGER, write_integer
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import WordList

_LINES_AT_ONCE = 1 << 15
_TAB, _SPACE, _NEWLINE = b"\t \n"


def write_counts(file: BinaryIO, vocabulary: Vocabulary, counts: Counts) -> None:
    """A count of 0 is written only for a word, so that the vocabulary reads back whole."""
    trie, words = counts.trie, vocabulary.words
    sizes = np.diff(words.offsets)

    def format_lines(job: tuple[int, int, int]) -> tuple[int, Array]:
        order, first, last = job
        ngrams, count = ngrams_of(trie, order, first, last), counts.count[first:last]
        out = np.empty(sizes[ngrams].sum() + len(count) * (LONGEST_INTEGER + 2), np.uint8)
        return last - first, out[: _format(words, ngrams, count, out)]

    jobs = [
        (order, *piece)
        for order in range(1, trie.order + 1)
        for piece in pieces(*trie.nodes(order), _LINES_AT_ONCE)
    ]
    with stage("Writing counts", trie.size) as advance:
        for done, text in in_parallel(format_lines, jobs):
            file.write(text.data)
            advance(done)


@kernel
def _format(words: WordList, ngrams: Array, counts: Array, out: Array) -> int:
    at, order = 0, ngrams.shape[1]
    for row in range(len(ngrams)):
        if not counts[row] and (order > 1 or ngrams[row, 0] < FIRST_WORD):
            continue
        for column in range(order):
            word = signed(ngrams[row, column])
            size = words.offsets[word + 1] - words.offsets[word]
            copy_bytes(out, at, words.text, words.offsets[word], size)
            at += size
            out[at - 1] = _SPACE
        out[at - 1] = _TAB
        at = write_integer(out, at, signed(counts[row])) + 1
        out[at - 1] = _NEWLINE
    return at
