"""Text to the rows that the personal store adds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array
from foreword.tasks.cursor import LONGEST_WORD
from foreword.tasks.filters import is_private
from foreword.text.corpus import read_corpus
from foreword.text.events import FIRST_WORD, START
from foreword.text.sources import Block
from foreword.text.tokenizer import Tokenizer

# The store serves models of any tokenizer, so it reads text in one way of its own.
TOKENIZER = Tokenizer("words")
# In an n-gram, these stand where a word's id would.
NO_WORD, SENTENCE_START = 0, -1

# Training refuses a text with no words. An unknown word adds nothing else.
_NEVER_EMPTY = Block(b"\n\n<unk>\n", False, None)


class Lesson(NamedTuple):
    words: list[str]
    spellings: list[str]
    counts: Array
    inner_counts: Array  # Leaving out the starts of sentences, where a capital says little.
    grams: Array  # Rows of (first, second, word, count). Words are numbered from 1.


def read_lesson(blocks: Iterable[Block], tokenizer: Tokenizer = TOKENIZER) -> Lesson:
    corpus = read_corpus((block for part in (blocks, [_NEVER_EMPTY]) for block in part), tokenizer)
    vocabulary = list(corpus.vocabulary)
    spellings = corpus.vocabulary.spellings.decode().split("\n")
    kept = [
        index
        for index, word in enumerate(vocabulary)
        if index >= FIRST_WORD and len(word) <= LONGEST_WORD and not is_private(word)
    ]
    numbers = np.full(len(vocabulary), NO_WORD)
    numbers[kept], numbers[START] = range(1, len(kept) + 1), SENTENCE_START
    ids = np.append(NO_WORD, numbers[corpus.ids])
    first, second, word = ids[:-2], ids[1:-1], ids[2:]

    is_pair = (word > 0) & (second != NO_WORD)
    is_triple = is_pair & (second > 0) & (first != NO_WORD)
    pairs = _count_rows(np.zeros_like(first[is_pair]), second[is_pair], word[is_pair])
    triples = _count_rows(first[is_triple], second[is_triple], word[is_triple])
    size = len(kept) + 1
    return Lesson(
        [vocabulary[index] for index in kept],
        [spellings[index] or vocabulary[index] for index in kept],
        np.bincount(word[word > 0], minlength=size)[1:],
        np.bincount(word[(word > 0) & (second != SENTENCE_START)], minlength=size)[1:],
        np.concatenate((pairs, triples)),
    )


def _count_rows(*columns: Array) -> Array:
    rows = np.stack(columns, axis=1)[np.lexsort(columns[::-1])]
    is_new = np.ones(len(rows), np.bool_)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    starts = np.flatnonzero(is_new)
    return np.column_stack((rows[starts], np.diff(starts, append=len(rows))))
