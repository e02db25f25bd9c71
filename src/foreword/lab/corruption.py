"""Replacing a corpus's words or characters at random."""

import copy
from functools import cached_property

import numpy as np

from foreword.lab.ngrams import code_points
from foreword.runtime.arrays import Array
from foreword.runtime.jit import kernel
from foreword.text.corpus import Corpus
from foreword.text.events import FIRST_WORD, NEWLINE
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import WordList, word_list
from foreword.text.word_table import GrowingTable


class Corrupter:
    """Replacements are drawn evenly from the text's lexicon or alphabet. Markers are left alone."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._places = np.flatnonzero(corpus.ids >= FIRST_WORD)
        self._letters, self._word_start = code_points(corpus.vocabulary)
        self._characters = int((np.diff(self._word_start) - 1)[corpus.ids[self._places]].sum())

    def words(self, probability: float, random: np.random.Generator) -> Corpus:
        corpus = self._corpus
        hits = self._places[_hits(len(self._places), probability, random)]
        drawn = random.integers(FIRST_WORD, len(corpus.vocabulary), len(hits))
        return self._with(hits, drawn, corpus.vocabulary)

    def characters(self, probability: float, random: np.random.Generator) -> Corpus:
        """Only the tokens that are hit are spelt out and looked up again."""
        hits = _hits(self._characters, probability, random)
        drawn = random.choice(self._alphabet, len(hits))
        places = np.empty(len(hits), np.int64)
        letters = np.empty(self._characters + len(self._places), np.uint32)
        spellings = self._letters, self._word_start
        count, size = _respell(self._corpus.ids, spellings, hits, drawn, places, letters)
        mistyped = str(letters[:size].astype("<u4", copy=False).data, "utf-32-le").encode()

        # New words are numbered after the old ones. Counting needs no order among them.
        table = copy.deepcopy(self._table)
        ids = _numbered(table, word_list(mistyped))
        return self._with(places[:count], ids, Vocabulary(word_list(table.words())))

    @cached_property
    def _table(self) -> GrowingTable:
        table = GrowingTable()
        _numbered(table, self._corpus.vocabulary.words)
        return table

    @cached_property
    def _alphabet(self) -> Array:
        letters = np.unique(self._letters[self._word_start[FIRST_WORD] :])
        return np.asarray(letters[letters != NEWLINE])

    def _with(self, places: Array, words: Array, vocabulary: Vocabulary) -> Corpus:
        ids = self._corpus.ids.copy()
        ids[places] = words
        return Corpus.of(ids, vocabulary, self._corpus.tokenizer)


def _numbered(table: GrowingTable, words: WordList) -> Array:
    ids = words.offsets[:-1].astype(np.uint32)
    table.intern(words.text, ids, (np.diff(words.offsets) - 1).astype(np.uint32))
    return np.asarray(ids)


def _hits(size: int, probability: float, random: np.random.Generator) -> Array:
    """Each index below `size` with this probability, in order, without a draw for each."""
    count = random.binomial(size, probability)
    return np.sort(random.choice(size, count, replace=False, shuffle=False))


@kernel
def _respell(
    ids: Array, spellings: tuple[Array, Array], hits: Array, drawn: Array, places: Array, out: Array
) -> tuple[int, int]:
    """Write each token that has a hit, with the drawn letters, and its place. Returns the sizes."""
    letters, word_start = spellings
    hit = passed = count = size = 0
    for place in range(len(ids)):
        if hit == len(hits):
            break
        first = word_start[ids[place]]
        length = word_start[ids[place] + 1] - first - 1 if ids[place] >= FIRST_WORD else 0
        if hits[hit] < passed + length:
            for offset in range(length + 1):
                out[size + offset] = letters[first + offset]
            while hit < len(hits) and hits[hit] < passed + length:
                out[size + hits[hit] - passed] = drawn[hit]
                hit += 1
            places[count] = place
            count, size = count + 1, size + length + 1
        passed += length
    return count, size
