"""A model's likeliest whole words at a cursor, whether its tokens are words or characters."""

import heapq
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from foreword.models.base import LanguageModel
from foreword.runtime.arrays import Array
from foreword.tasks.suggestions.cursor import LONGEST_WORD, last_tokens
from foreword.tasks.suggestions.matching import TYPO, Matcher
from foreword.tasks.suggestions.writing import is_unspaced
from foreword.text.events import FIRST_WORD, UNKNOWN
from foreword.text.splitting import WHITESPACE, WORDS

_FEW_RANGES = 8
_DEEP = 32
_URL_STARTS = ("http://", "https://", "www.")
_RESPELT = 2  # How many words of the context are forgiven their case and accents.
# How far the search of a character model goes: letters tried a step, and steps a word wanted.
_BRANCHES, _STEPS = 8, 12
_SPELLINGS = 4  # Of what was typed.


# A token, its probability, and how well it fits what was typed: 1, or a weight of `matching`.
Candidate = tuple[str, tuple[float, float]]


class WordLexicon:
    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.keeps_case = model.tokenizer.name != "words"
        self.splitter = WHITESPACE if self.keeps_case else WORDS
        self._matcher = Matcher(model.vocabulary.words, FIRST_WORD)
        self.spelling = lru_cache(1 << 14)(self._spelling)
        self._same_word = lru_cache(1024)(self._matcher.same_word)

    def context(self, before: str) -> Array:
        """The ids before the cursor. "Thank" or "zolta" stands for a known "thank" or "żółta"."""
        ids = self.model.encoder.context(before)
        recent = ids[-_RESPELT:].tolist()
        if UNKNOWN in recent:
            words = last_tokens(before.encode(), self.splitter, len(recent))
            for place, word in enumerate(reversed(words), 1):
                if recent[-place] == UNKNOWN:
                    ids[-place] = self._same_word(self.model.tokenizer.fold(word)) or UNKNOWN
        return ids

    def best(self, context: Array, typed: str, count: int, *, typos: bool) -> list[Candidate]:
        """The `count` best by probability times weight."""
        model = self.model
        ranges, weights = self._matcher.ranges(model.tokenizer.fold(typed), typos)
        if len(ranges) > _FEW_RANGES:
            ranges, weights = self._best_ranges(context, ranges, weights, count)
        found = []
        for (start, end), weight in zip(ranges.tolist(), weights.tolist(), strict=True):
            for low, high in self._around_urls(start, end) if count > _DEEP else [(start, end)]:
                ids, scores = model.best_ids(context, min(count, high - low), (low, high))
                found += [
                    (-weight * 10.0**score, word, weight)
                    for word, score in zip(ids, scores, strict=True)
                ]
        found.sort()
        best: dict[int, tuple[float, float]] = {}
        for cost, word, weight in found:
            best.setdefault(word, (-cost / weight, weight))
            if len(best) == count:
                break
        return list(zip(model.vocabulary.take(list(best)), best.values(), strict=True))

    def _around_urls(self, low: int, high: int) -> Iterator[tuple[int, int]]:
        """A range without its URLs, which are never offered and may be a great many."""
        for start, end in map(self.model.vocabulary.starting_with, _URL_STARTS):
            if low <= start < end <= high:
                yield low, start
                low = end
        yield low, high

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

    def _spelling(self, token: str) -> str:
        return token if self.keeps_case else self.model.vocabulary.spelling(token)

    def knows(self, token: str) -> bool:
        return token in self.model.vocabulary

    def follows_unknown(self, context: Array, words: int) -> bool:
        """Whether the model lacks any of the last so many words."""
        return UNKNOWN in context[-words:].tolist()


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
        """The one typo forgiven is a wrong letter."""
        context = context[-self.model.order :]
        # An entry is (-probability × weight, is unfinished, ids, weight).
        heap = [
            (-chance, True, ids, weight)
            for chance, ids, weight in self._starts(context, typed, typos)
        ]
        found: list[Candidate] = []
        for _ in range(_STEPS * min(count, 50)):
            if not heap or len(found) == count:
                break
            cost, is_unfinished, ids, weight = heapq.heappop(heap)
            word = "".join(self._characters[index] for index in ids)
            if not is_unfinished or is_unspaced(word[-1:]):
                found.append((word, (-cost / weight, weight)))
                continue
            following = self._following(context, ids)
            if ids and self._characters[following.argmax()] != "@":  # Or it starts an address.
                ending = float(following[~self._continues].sum())
                heapq.heappush(heap, (cost * ending, False, ids, weight))
            following *= self._continues * (len(ids) < LONGEST_WORD)
            for index in np.argsort(-following)[: _BRANCHES if ids else count + _BRANCHES].tolist():
                if following[index]:
                    longer = cost * following.item(index), True, (*ids, index), weight
                    heapq.heappush(heap, longer)
        return found

    def _starts(
        self, context: Array, typed: str, typos: bool
    ) -> list[tuple[float, tuple[int, ...], float]]:
        """The likeliest few spellings of what was typed, best first."""
        starts: list[tuple[float, tuple[int, ...], float]] = [(1.0, (), 1.0)]
        for character in typed:
            ranges, weights = self._matcher.ranges(character, False)
            longer = []
            for chance, ids, weight in starts:
                following = self._following(context, ids)
                fits = dict(zip(ranges[:, 0].tolist(), weights.tolist(), strict=True))
                if typos and weight > TYPO:
                    fits.setdefault(int(np.argmax(following * self._continues)), TYPO)
                for index, fit in fits.items():
                    fit = min(fit, weight)
                    longer.append(
                        (chance / weight * fit * following.item(index), (*ids, index), fit)
                    )
            starts = sorted(longer, reverse=True)[:_SPELLINGS]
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

    def follows_unknown(self, context: Array, words: int) -> bool:
        return UNKNOWN in context[-self.model.order :].tolist()


def _is_in_word(token: str) -> bool:
    return len(token) == 1 and (unicodedata.category(token)[0] in "LNM" or token in "'’")


def lexicon_of(model: LanguageModel) -> WordLexicon | CharacterLexicon:
    return CharacterLexicon(model) if model.tokenizer.name == "characters" else WordLexicon(model)
