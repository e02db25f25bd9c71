"""`Suggester`: what to offer someone who is typing."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from foreword.errors import ForewordError
from foreword.models.base import LanguageModel
from foreword.runtime.arrays import Array
from foreword.tasks.suggestions.cursor import LONGEST_WORD, Cursor, ends_sentence, read_cursor
from foreword.tasks.suggestions.filters import (
    PRIVATE_START,
    WordFilter,
    is_in_address,
    starts_number,
)
from foreword.tasks.suggestions.lexicons import lexicon_of
from foreword.tasks.suggestions.matching import OTHER_CASE, TYPO, can_be_mistyped, is_one_slip
from foreword.tasks.suggestions.personal.lessons import read_lesson
from foreword.tasks.suggestions.personal.model import PersonalModel, compile_ranking
from foreword.tasks.suggestions.personal.store import PersonalStore
from foreword.tasks.suggestions.writing import fold, in_case, needs_space, space_between

Kind = Literal["word", "completion", "correction", "phrase"]

# A phrase goes on while each word is at least this likely.
_SURE = 0.5
_LONGEST_PHRASE = 4
# After a word that only the user knows, the model counts for this much of its usual share.
_TRUST_AFTER_UNKNOWN = 0.1
# With fewer letters than this, typos are sought only if no word fits as typed.
_TYPOS_FROM = 3
# A model knows its text's misspellings. From this many letters on, a word less likely than this
# may be one, and the words that are one slip from it get this weight.
_MISSPELT_FROM, _RARE, _RIGHT_SPELLING = 5, 1e-4, 0.05


class Offer(NamedTuple):
    word: str  # As it should be inserted.
    probability: float
    replace: int  # How many characters before the cursor it replaces.
    kind: Kind


class _Choice(NamedTuple):
    cost: float  # Minus the probability times the weight, so that the best sorts first.
    word: str  # Folded.
    token: str
    weight: float


class Suggester:
    """Next words, completions, corrections and phrases. Safe to share among threads."""

    def __init__(
        self,
        model: LanguageModel,
        personal: PersonalStore | None = None,
        block: Iterable[str] = (),
        allow_offensive: bool = False,
    ) -> None:
        if not isinstance(model, LanguageModel):
            raise ForewordError(f"{model!r:.60} is not a model; pass what `foreword.load` returns.")
        self.model = model
        self.personal = personal
        self.lexicon = lexicon_of(model)
        self._filter = WordFilter(block, allow_offensive)
        # These stay the same from one letter of a word to the next.
        self._context = lru_cache(256)(self.lexicon.context)
        self._next_at_revision = lru_cache(256)(self._find_next)

    def suggest(self, text: str, k: int = 5, skip: Iterable[str] = ()) -> list[Offer]:
        """The best k offers for the text before the cursor, but for those in `skip`."""
        if not isinstance(text, str):
            raise ForewordError(f"The text is {type(text).__name__}; give a string.")
        if not isinstance(k, int | np.integer) or k < 0:
            raise ForewordError(f"k is {k!r}; ask for a whole number of offers, 0 or more.")
        skipped = {fold(word.strip()) for word in ([skip] if isinstance(skip, str) else skip)}
        cursor = read_cursor(text, self.lexicon.splitter)
        typed = cursor.typed
        if not k or len(typed) > LONGEST_WORD or PRIVATE_START.search(typed.lower()):
            return []
        if not cursor.before.endswith(" ") and is_in_address(cursor.before):
            return []
        lead = " " * (not typed and needs_space(cursor.before))
        if lead:
            cursor = cursor._replace(before=cursor.before + lead)
        learned = self.personal.current_model() if self.personal else None
        choices = self._choose(cursor, int(k), skipped, learned)

        capital = cursor.opens_sentence and not self.lexicon.keeps_case
        fits: Kind = "completion" if typed else "word"
        offers = [
            Offer(
                in_case(self._spelling(choice, typed, learned), typed, capital=capital),
                -choice.cost,
                len(typed),
                fits if choice.weight >= OTHER_CASE else "correction",
            )
            for choice in choices
        ]
        if k > 1 and offers and (phrase := self._phrase(cursor, offers, skipped, learned)):
            offers = sorted([*offers, phrase], key=lambda offer: -offer.probability)[:k]
        return [offer._replace(word=lead + offer.word) for offer in offers] if lead else offers

    def warm_up(self) -> None:
        """Load or compile every kernel now, so that no keystroke waits for one."""
        for text in ("", "the ", "abc"):
            self.suggest(text)
        self.lexicon.probabilities(self.lexicon.context(""), ["a"])
        if self.personal:
            compile_ranking()
            read_lesson([])

    def _choose(
        self, cursor: Cursor, k: int, skipped: set[str], learned: PersonalModel | None
    ) -> list[_Choice]:
        """The best k words that pass the filters, looking deeper until they are found."""
        context = self._context(cursor.before)
        may_err = can_be_mistyped(cursor.typed)
        allows, unspaced, typos = self._filter.allows, self._filter.unspaced, False
        # Number after number would read out a telephone or card number written in groups.
        after_number = not cursor.opens_sentence and cursor.previous[-1][-1].isdigit()
        if after_number and starts_number(cursor.typed):
            return []
        count = k + len(skipped) + (k > 1)
        while True:
            choices, is_all = self._candidates(cursor, context, count, typos, learned)
            if typos and len(cursor.typed) >= _MISSPELT_FROM:
                choices = _with_right_spellings(choices)
            chosen: dict[str, _Choice] = {}
            for choice in sorted(choices):
                word = choice.word
                if (
                    word not in chosen  # Of a word's cases, only the likeliest is offered.
                    and word not in skipped
                    and allows(word)
                    and not (unspaced and (cursor.before + word).endswith(unspaced))
                    and not (after_number and starts_number(word))
                ):
                    chosen[word] = choice
                    if len(chosen) == k:
                        break
            best = list(chosen.values())
            if len(best) < k and not is_all:
                count *= 4
            elif may_err and not typos and self._could_be_beaten(cursor, best, learned):
                typos = True
            else:
                return best

    def _candidates(
        self, cursor: Cursor, context: Array, count: int, typos: bool, learned: PersonalModel | None
    ) -> tuple[list[_Choice], bool]:
        """The best of the model and of the learned words, mixed, and whether there are no more."""
        lexicon = self.lexicon
        base = lexicon.best(context, cursor.typed, count, typos=typos)
        words = [fold(token) if lexicon.keeps_case else token for token, _ in base]
        recalled = None
        if learned and self.personal:
            previous = list(map(fold, cursor.previous))
            recalled = self.personal.recall(previous, fold(cursor.typed), count, typos, words)
        share, best, extras, known = recalled or (1.0, [], [0.0] * len(base), 0)
        gain = 1.0
        if known and lexicon.follows_unknown(context, known):
            gain = 1 / (1 - share + share * _TRUST_AFTER_UNKNOWN)
            share *= _TRUST_AFTER_UNKNOWN * gain
        choices = [
            _Choice(-(share * probability + gain * extra) * weight, word, token, weight)
            for (token, (probability, weight)), word, extra in zip(base, words, extras, strict=True)
        ]
        listed = set(words)
        if learned and (new := [entry for entry in best if entry[0] not in listed]):
            tokens = [lexicon.token(word, learned.spelling(word)[0]) for word, _, _ in new]
            probabilities = lexicon.probabilities(context, tokens)
            choices += [
                _Choice(-(share * probability + gain * extra) * weight, word, token, weight)
                for (word, extra, weight), token, probability in zip(
                    new, tokens, probabilities, strict=True
                )
            ]
        return choices, len(base) < count and len(best) < count

    def _spelling(self, choice: _Choice, typed: str, learned: PersonalModel | None) -> str:
        """The user's own, unless the model has one and knows better."""
        lexicon = self.lexicon
        if choice.weight == OTHER_CASE and lexicon.knows(
            as_typed := typed + choice.token[len(typed) :]
        ):
            return as_typed
        if learned:
            spelling, is_sure = learned.spelling(choice.word)
            if spelling and (
                (is_sure and not lexicon.keeps_case) or not lexicon.knows(choice.token)
            ):
                return spelling
        return lexicon.spelling(choice.token)

    def _phrase(
        self, cursor: Cursor, offers: list[Offer], skipped: set[str], learned: PersonalModel | None
    ) -> Offer | None:
        """The first offer carried on, if it stands out and what follows it is nearly certain."""
        first = offers[0]
        rivals = sum(offer.probability for offer in offers) if cursor.typed else _SURE
        if first.probability < _SURE * rivals:
            return None
        text, probability = first.word, first.probability
        for _ in range(_LONGEST_PHRASE - 1):
            following = self._next(cursor.before + text + space_between(text, text[-1]), learned)
            if not following or -following.cost < _SURE or ends_sentence(text):
                break
            word = self._spelling(following, "", learned)
            text += space_between(text, word) + word
            probability *= -following.cost
        if text == first.word or fold(text) in skipped or not self._filter.allows(fold(text)):
            return None
        return Offer(text, probability, first.replace, "phrase")

    def _could_be_beaten(
        self, cursor: Cursor, best: list[_Choice], learned: PersonalModel | None
    ) -> bool:
        """Whether a correction could come first. If not, typos are not sought."""
        if not best:
            return True
        if len(cursor.typed) < _TYPOS_FROM or -best[0].cost >= TYPO:
            return False
        likeliest = self._next(cursor.before, learned)
        return not likeliest or likeliest.cost * TYPO < best[0].cost

    def _next(self, before: str, learned: PersonalModel | None) -> _Choice | None:
        """The likeliest word after a text, or None if the text ends inside a word."""
        return self._next_at_revision(before, learned, learned.revision if learned else 0)

    def _find_next(self, before: str, learned: PersonalModel | None, _: int) -> _Choice | None:
        cursor = read_cursor(before, self.lexicon.splitter)
        choices = [] if cursor.typed else self._choose(cursor, 1, set(), learned)
        return choices[0] if choices else None


def _with_right_spellings(choices: list[_Choice]) -> list[_Choice]:
    """Raise "receive" against a rare "recieve" that fits the letters typed."""
    rare = [each.word for each in choices if each.weight >= OTHER_CASE and -each.cost < _RARE]
    return [
        choice._replace(cost=choice.cost * _RIGHT_SPELLING / TYPO, weight=_RIGHT_SPELLING)
        if choice.weight == TYPO and any(is_one_slip(word, choice.word) for word in rare)
        else choice
        for choice in choices
    ]
