"""A model's likeliest whole words at a cursor, whether its tokens are words or characters."""

import heapq
import unicodedata
from typing import NamedTuple

import numpy as np

from foreword.models.base import LanguageModel
from foreword.runtime.arrays import Array
from foreword.tasks.cursor import LONGEST_WORD
from foreword.tasks.matching import Matcher
from foreword.tasks.writing import fold, is_unspaced
from foreword.text.events import FIRST_WORD, UNKNOWN
from foreword.text.splitting import WHITESPACE, WORDS

_FEW_RANGES = 4
# How far the search of a character model goes: letters tried a step, and steps a word wanted.
_BRANCHES, _STEPS = 8, 12


class Candidate(NamedTuple):
    token: str
    probability: float
    weight: float  # How well it fits what was typed: 1, or one of those in `matching`.


class WordLexicon:
    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.keeps_case = model.tokenizer.name != "words"
        self.splitter = WHITESPACE if self.keeps_case else WORDS
        self._matcher = Matcher(model.vocabulary.words, FIRST_WORD)

    def context(self, before: str) -> Array:
        ids = self.model.encoder.context(before)
        if self.keeps_case and UNKNOWN in ids[-self.model.order :].tolist():
            # A model of lower-case text should still make sense of "Thank you".
            folded = self.model.encoder.context(fold(before))
            if len(folded) == len(ids):
                return np.where(ids == UNKNOWN, folded, ids)
        return ids

    def best(self, context: Array, typed: str, count: int, *, typos: bool) -> list[Candidate]:
        """At least the `count` best by probability times weight, if there are so many."""
        model = self.model
        if typed:
            ranges, weights = self._matcher.ranges(model.tokenizer.fold(typed), typos=typos)
            if len(ranges) > _FEW_RANGES:
                ranges, weights = self._best_ranges(context, ranges, weights, count)
            places = list(zip(ranges.tolist(), weights.tolist(), strict=True))
        else:
            places = [([FIRST_WORD, len(model.vocabulary)], 1.0)]
        found: dict[int, tuple[float, float, float]] = {}
        for (low, high), weight in places:
            ids, scores = model.best_ids(context, min(count, high - low), (low, high))
            for word, score in zip(ids, scores, strict=True):
                if word not in found or found[word][2] < weight:
                    found[word] = -weight * 10.0**score, 10.0**score, weight
        ids = sorted(found, key=found.__getitem__)[:count] if len(places) > 1 else list(found)
        tokens = model.vocabulary.take(ids)
        return [Candidate(t, *found[word][1:]) for t, word in zip(tokens, ids, strict=True)]

    def _best_ranges(
        self, context: Array, ranges: Array, weights: Array, count: int
    ) -> tuple[Array, Array]:
        """Drop the ranges whose best word is beaten by `count` other words."""
        words, scores = self.model.best_ids_batch(context, np.array([[0, len(context)]]), 1, ranges)
        order = np.argsort(-scores[:, 0] - np.log10(weights))
        leaders = words[order, 0].tolist()
        distinct = list(dict.fromkeys(leaders))
        kept = order[: leaders.index(distinct[count])] if len(distinct) > count else order
        return ranges[kept], weights[kept]

    def token(self, word: str, spelling: str) -> str:
        """The model's form of a learned word."""
        is_cased = self.keeps_case and spelling != word and spelling in self.model.vocabulary
        return spelling if is_cased else word

    def probabilities(self, context: Array, tokens: list[str]) -> list[float]:
        """0 for a word that the model lacks."""
        ids = map(self.model.vocabulary.id, tokens)
        ranges = np.array([(word, word + (word >= FIRST_WORD)) for word in ids])
        scores = self.model.best_ids_batch(context, np.array([[0, len(context)]]), 1, ranges)[1]
        return [10.0**score for score in scores.ravel().tolist()]

    def spelling(self, token: str) -> str:
        return token if self.keeps_case else self.model.vocabulary.spelling(token)

    def knows(self, token: str) -> bool:
        return token in self.model.vocabulary


class CharacterLexicon:
    """Spells words out, best first. A word's probability includes that of its ending there."""

    keeps_case = True
    splitter = WORDS

    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self._characters = list(model.vocabulary)
        self._matcher = Matcher(model.vocabulary.words, FIRST_WORD)
        self._continues = np.array([_is_in_word(character) for character in self._characters])

    def context(self, before: str) -> Array:
        return self.model.encoder.context(before)

    def best(self, context: Array, typed: str, count: int, *, typos: bool) -> list[Candidate]:
        """Other cases and accents are forgiven. Typos are not, since any spelling is possible."""
        context = context[-self.model.order :]
        # An entry is (-probability × weight, is unfinished, ids, weight).
        heap = [
            (-chance, True, ids, weight) for chance, ids, weight in self._starts(context, typed)
        ]
        found: list[Candidate] = []
        for _ in range(_STEPS * min(count, 50)):
            if not heap or len(found) == count:
                break
            cost, is_unfinished, ids, weight = heapq.heappop(heap)
            word = "".join(self._characters[index] for index in ids)
            if not is_unfinished or is_unspaced(word[-1:]):
                found.append(Candidate(word, -cost / weight, weight))
                continue
            following = self._following(context, ids)
            if ids:
                ending = float(following[~self._continues].sum())
                heapq.heappush(heap, (cost * ending, False, ids, weight))
            following *= self._continues * (len(ids) < LONGEST_WORD)
            for index in np.argsort(-following)[: _BRANCHES if ids else count + _BRANCHES].tolist():
                if following[index]:
                    longer = cost * following.item(index), True, (*ids, index), weight
                    heapq.heappush(heap, longer)
        return found

    def _starts(self, context: Array, typed: str) -> list[tuple[float, tuple[int, ...], float]]:
        """The likeliest few spellings of what was typed, best first."""
        starts: list[tuple[float, tuple[int, ...], float]] = [(1.0, (), 1.0)]
        for character in typed:
            ranges, weights = self._matcher.ranges(character, typos=False)
            longer = []
            for chance, ids, weight in starts:
                following = self._following(context, ids)
                for index, fit in zip(ranges[:, 0].tolist(), weights.tolist(), strict=True):
                    fit = min(fit, weight)
                    longer.append(
                        (chance / weight * fit * following.item(index), (*ids, index), fit)
                    )
            starts = sorted(longer, reverse=True)[:3]
        return starts

    def _following(self, context: Array, ids: tuple[int, ...]) -> Array:
        history = np.append(context, np.array(ids, np.uint32))
        return np.asarray(10.0 ** self.model.log_distribution(history))

    def token(self, word: str, spelling: str) -> str:
        return spelling

    def probabilities(self, context: Array, tokens: list[str]) -> list[float]:
        """0 for each: the search has already found the words that the model finds likely."""
        return [0.0] * len(tokens)

    def spelling(self, token: str) -> str:
        return token

    def knows(self, token: str) -> bool:
        return False


def _is_in_word(token: str) -> bool:
    return len(token) == 1 and (unicodedata.category(token)[0] in "LNM" or token in "'’")


def lexicon_of(model: LanguageModel) -> WordLexicon | CharacterLexicon:
    return CharacterLexicon(model) if model.tokenizer.name == "characters" else WordLexicon(model)
