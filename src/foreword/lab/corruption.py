"""Replacing a corpus's words or characters at random."""

from functools import cached_property

import numpy as np

from foreword.lab.ngrams import code_points
from foreword.runtime.arrays import Array, running_total
from foreword.text.corpus import Corpus
from foreword.text.events import FIRST_WORD, NEWLINE
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import word_list
from foreword.text.word_table import GrowingTable


class Corrupter:
    """Replacements are drawn evenly from the text's lexicon or alphabet. Markers are left alone."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._places = np.flatnonzero(corpus.ids >= FIRST_WORD)
        self._letters, self._word_start = code_points(corpus.vocabulary)
        self._length = np.diff(self._word_start) - 1
        self._token_start = running_total(self._length[corpus.ids[self._places]])

    def words(self, probability: float, random: np.random.Generator) -> Corpus:
        corpus = self._corpus
        hits = self._places[_hits(len(self._places), probability, random)]
        drawn = random.integers(FIRST_WORD, len(corpus.vocabulary), len(hits))
        return self._with(hits, drawn, corpus.vocabulary)

    def characters(self, probability: float, random: np.random.Generator) -> Corpus:
        """Only the tokens that are hit are spelt out and looked up again."""
        hits = _hits(int(self._token_start[-1]), probability, random)
        tokens = np.searchsorted(self._token_start, hits, "right") - 1
        is_first = np.diff(tokens, prepend=-1) > 0
        places = self._places[tokens[is_first]]
        words = self._corpus.ids[places]
        sizes = self._length[words] + 1
        starts = running_total(sizes)
        shifts = np.repeat(self._word_start[words] - starts[:-1], sizes)
        letters = self._letters[shifts + np.arange(starts[-1])]
        within = hits - self._token_start[tokens]
        letters[starts[np.cumsum(is_first) - 1] + within] = random.choice(self._alphabet, len(hits))

        # The old words go first, and so keep their ids. Counting needs no order among the new.
        known = self._corpus.vocabulary
        spelt = word_list(known.words.text + letters.tobytes().decode("utf-32-le").encode())
        ids, table = spelt.offsets[:-1].astype(np.uint32), GrowingTable()
        table.intern(spelt.text, ids, (np.diff(spelt.offsets) - 1).astype(np.uint32))
        return self._with(places, ids[len(known) :], Vocabulary(word_list(table.words())))

    @cached_property
    def _alphabet(self) -> Array:
        letters = np.unique(self._letters[self._word_start[FIRST_WORD] :])
        return np.asarray(letters[letters != NEWLINE])

    def _with(self, places: Array, words: Array, vocabulary: Vocabulary) -> Corpus:
        ids = self._corpus.ids.copy()
        ids[places] = words
        return Corpus.of(ids, vocabulary, self._corpus.tokenizer)


def _hits(size: int, probability: float, random: np.random.Generator) -> Array:
    """Each index below `size` with this probability, in order, without a draw for each."""
    count = random.binomial(size, probability)
    return np.sort(random.choice(size, count, replace=False, shuffle=False))
