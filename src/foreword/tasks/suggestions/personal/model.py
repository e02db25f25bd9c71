"""The learned words as a model: a copy in memory, and contexts read from the file on demand.

A context seen n times gives a word seen c times after it share × (c - discount) / (n + doubt), so
one sighting counts for little and a habit for much. The base model gets what is left.
"""

import sqlite3
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import unsigned
from foreword.runtime.jit import bind, kernel, subroutine
from foreword.tasks.suggestions.matching import Matcher
from foreword.tasks.suggestions.personal.lessons import NO_WORD, SENTENCE_START
from foreword.text.word_list import word_list

_WORD_SHARE, _PAIR_SHARE, _TRIPLE_SHARE = 0.1, 0.25, 0.55
_DISCOUNT, _DOUBT = 0.8, 2
_WORDS_FOR_HALF_SHARE = 500
_CONTEXTS_KEPT = 20_000
_WIDE = 256


# A word, its probability scaled by its share of the mixture, and its weight.
Learned = tuple[str, float, float]


class Recollection(NamedTuple):
    base_share: float
    best: list[Learned]
    probabilities: list[float]  # Of the words that were asked about.
    context_length: int  # How many of the words before have been seen followed.


class _Successors(NamedTuple):
    ids: Array
    probabilities: Array
    share: float


_NONE = _Successors(np.empty(0, np.int64), np.empty(0), 0.0)


class PersonalModel:
    """Not safe to share among threads: `PersonalStore` holds a lock around it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._clear()

    def _clear(self) -> None:
        self.revision = -1  # Until a suggester first asks.
        self._ids: dict[str, int] = {}
        self._sorted: list[str] = []
        self._sorted_ids = np.empty(0, np.int64)
        self._matcher = Matcher(word_list(b""))
        self._counts, self._scratch, self._total = np.zeros(1), np.zeros(1), 0.0
        self._contexts: dict[tuple[int, int], _Successors] = {}
        self._spellings: dict[str, tuple[str, bool]] = {}

    def catch_up(self, revision: int, last_forgetting: int) -> None:
        if revision == self.revision:
            return
        if last_forgetting > self.revision:
            self._clear()
        rows = self._database.execute(
            "SELECT id, word, spelling, votes > 0, count FROM words WHERE revision > ?",
            (self.revision,),
        ).fetchall()
        self.revision = revision
        if not rows:
            return
        ids, words, spellings, are_sure, counts = zip(*rows, strict=True)
        if new := sorted(set(words).difference(self._ids)):
            self._ids.update(zip(words, ids, strict=True))
            self._add(new)
        self._spellings.update(zip(words, zip(spellings, are_sure, strict=True), strict=True))
        if max(ids) >= len(self._counts):
            self._counts = np.pad(self._counts, (0, max(ids) + 1 - len(self._counts)))
            self._scratch = np.zeros(len(self._counts))
        self._counts[list(ids)] = counts
        self._total = float(self._counts.sum())
        self._refresh_contexts({*ids, SENTENCE_START})

    def _refresh_contexts(self, changed: set[int]) -> None:
        """Wide contexts are slow to read and soon needed, so they are read again at once."""
        for key in [key for key in self._contexts if key[1] in changed]:
            if len(self._contexts.pop(key).ids) > _WIDE:
                self._successors(*key)

    def _add(self, new: list[str]) -> None:
        places = [bisect_left(self._sorted, word) for word in new]
        self._sorted_ids = np.insert(self._sorted_ids, places, [self._ids[word] for word in new])
        self._sorted = sorted(self._sorted + new)
        self._matcher = Matcher(word_list("\n".join([*self._sorted, ""]).encode()))

    def spelling(self, word: str) -> tuple[str, bool]:
        """A word's spelling or "", and whether that was seen inside a sentence. Needs no lock."""
        return self._spellings.get(word, ("", False))

    def recall(
        self, previous: list[str], typed: str, count: int, typos: bool, asked: list[str]
    ) -> Recollection:
        """The best words after at most two folded ones, and the probabilities of some others."""
        find = self._ids.get
        known = [find(word) or self._respell(word) for word in previous]
        first, second = [NO_WORD, SENTENCE_START, *known][-2:]
        pairs = self._successors(NO_WORD, second) if second else _NONE
        triples = self._successors(first, second) if first and pairs.share else _NONE
        per_count = _WORD_SHARE / (self._total + _WORDS_FOR_HALF_SHARE)
        ranges, weights = self._matcher.ranges(typed, typos)
        count = min(count, len(self._sorted))
        asked_ids = np.array([find(word, NO_WORD) for word in asked], np.int64)
        best, answers = np.empty((count, 3)), np.empty(len(asked))
        found = compile_ranking()(
            (self._sorted_ids, self._counts, per_count, self._scratch),
            (pairs.ids, pairs.probabilities, triples.ids, triples.probabilities),
            (ranges, weights, best),
            (asked_ids, answers),
        )
        return Recollection(
            1.0 - per_count * self._total - pairs.share - triples.share,
            [(self._sorted[int(at)], p, weight) for at, p, weight in best[:found].tolist()],
            answers.tolist(),
            (pairs.share > 0) + (triples.share > 0),
        )

    def _respell(self, word: str) -> int:
        place = self._matcher.same_word(word)
        return NO_WORD if place is None else int(self._sorted_ids[place])

    def _successors(self, first: int, second: int) -> _Successors:
        if (known := self._contexts.get((first, second))) is None:
            if len(self._contexts) >= _CONTEXTS_KEPT:
                self._contexts = {}
            known = self._contexts[first, second] = self._read_successors(first, second)
        return known

    def _read_successors(self, first: int, second: int) -> _Successors:
        # A writer may have added words since `catch_up`. They wait for the next keystroke.
        words, counts, total = self._database.execute(
            "SELECT group_concat(word), group_concat(count), sum(count) FROM grams"
            " WHERE first = ? AND second = ? AND word BETWEEN 1 AND ?",
            (first, second, len(self._counts) - 1),
        ).fetchone()
        if not total:
            return _NONE
        ids = np.fromstring(words, np.int64, sep=",")
        per_count = (_TRIPLE_SHARE if first else _PAIR_SHARE) / (total + _DOUBT)
        probabilities = (np.fromstring(counts, sep=",") - _DISCOUNT) * per_count
        return _Successors(ids, probabilities, (total - _DISCOUNT * len(ids)) * per_count)


@cache
def compile_ranking() -> Callable[..., int]:
    ids, values = _NONE.ids, _NONE.probabilities
    search = np.empty((0, 2), np.int64), values, np.empty((0, 3))
    return bind(_rank, then=((ids, values, 0.0, values), (ids, values) * 2, search, (ids, values)))


@kernel
def _rank(
    words: tuple[Array, Array, float, Array],
    contexts: tuple[Array, Array, Array, Array],
    search: tuple[Array, Array, Array],
    questions: tuple[Array, Array],
) -> int:
    """Fill `best` with rows of (place, probability, weight), and return how many."""
    sorted_ids, counts, per_count, in_context = words
    ranges, weights, best = search
    for ids, probabilities in (contexts[:2], contexts[2:]):
        for index in range(len(ids)):
            in_context[ids[index]] += probabilities[index]
    asked, answers = questions
    for index in range(len(asked)):
        answers[index] = in_context[asked[index]] + per_count * counts[asked[index]]

    found, least = 0, 0.0
    for row in range(len(ranges)):
        weight = weights[row]
        for place in range(ranges[row, 0], ranges[row, 1]):
            word = unsigned(sorted_ids[unsigned(place)])
            probability = in_context[word] + per_count * counts[word]
            if probability * weight > least:
                found = _insert(best, found, place, probability, weight)
                least = best[-1, 1] * best[-1, 2] if found == len(best) else 0.0

    for ids in (contexts[0], contexts[2]):
        for word in ids:
            in_context[word] = 0.0
    return found


@subroutine
def _insert(best: Array, found: int, place: int, probability: float, weight: float) -> int:
    """Keep `best` sorted, with each place once though ranges overlap. Returns its new size."""
    slot = 0
    while slot < found and best[slot, 0] != place:
        slot += 1
    if slot < found and best[slot, 2] >= weight:
        return found
    found = min(max(found, slot + 1), len(best))
    slot = min(slot, found - 1)
    while slot and best[slot - 1, 1] * best[slot - 1, 2] < probability * weight:
        for column in range(3):
            best[slot, column] = best[slot - 1, column]
        slot -= 1
    best[slot, 0], best[slot, 1], best[slot, 2] = place, probability, weight
    return found
