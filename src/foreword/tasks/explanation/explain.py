"""`explain`: the arithmetic behind a word's probability, or a sentence's."""

import math
import textwrap
from dataclasses import dataclass
from typing import overload

import numpy as np

from foreword.errors import ForewordError
from foreword.models.base import LanguageModel, check_model
from foreword.models.ngram import Model
from foreword.models.results import BITS_PER_DIGIT
from foreword.runtime.arrays import Array
from foreword.tasks.explanation.layout import WIDTH, columns, conditional, figure, log_figure
from foreword.tasks.explanation.steps import Step, Working
from foreword.text.events import START, UNKNOWN
from foreword.text.sources import Line

MOST_TOKENS = 1000


@dataclass(frozen=True)
class Explanation:
    word: str  # <unk> for a word that the model lacks.
    context: list[str]  # As much as the model's order takes in.
    oov: bool
    probability: float
    log_probability: float  # log10
    surprisal: float  # In bits.
    name: str  # Such as "P(fox | red)". A score that is not a probability has S for P.
    rule: list[str]  # The estimator's name, and how an order's figures combine.
    steps: list[Step]  # From the lowest order that matters. Empty if the model keeps no terms.

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [_paragraph(self.rule), self.working()]))

    def working(self) -> str:
        heading = (
            f"{self.name} = {figure(self.probability)}"
            f"   (log10 {log_figure(self.log_probability)}, {self.surprisal:.3f} bits)"
        )
        if self.oov:
            heading += "\nThe model does not know this word, so it counts as <unk>."
        return "\n\n".join([heading, *map(str, self.steps)])


@dataclass(frozen=True)
class SentenceExplanation:
    words: list[Explanation]  # One for each token, </s> included.
    log_probability: float  # log10
    perplexity: float | None  # None for scores that are not probabilities.

    def __str__(self) -> str:
        parts = [_paragraph(self.words[0].rule), *(word.working() for word in self.words)]
        return "\n\n".join(filter(None, [*parts, self.summary()]))

    def summary(self) -> str:
        rows = [(w.name, figure(w.probability), f"{w.log_probability:.5f}") for w in self.words]
        total = ("Product", _power_of_ten(self.log_probability), f"{self.log_probability:.5f}")
        text = columns([("", "", "log10"), *rows, total])
        if self.perplexity is None:
            return text
        exponent = f"{log_figure(-self.log_probability)} / {len(self.words)}"
        return f"{text}\n\nPerplexity = 10^({exponent}) = {figure(self.perplexity)}"


@overload
def explain(model: LanguageModel, text: Line) -> SentenceExplanation: ...
@overload
def explain(
    model: LanguageModel, text: Line = "", *, word: str, sentence_start: bool = True
) -> Explanation: ...
def explain(
    model: LanguageModel, text: Line = "", *, word: str | None = None, sentence_start: bool = True
) -> Explanation | SentenceExplanation:
    """Work out P(word | text) order by order or, with no `word`, the probability of `text`."""
    check_model(model)
    if word is not None:
        context = model.encoder.context(text, sentence_start=sentence_start)
        return explain_id(model, model.vocabulary.id(model.encoder.token(word)), context)
    if not sentence_start:
        raise ForewordError("A whole text opens a sentence; give a word with sentence_start.")

    ids = model.encoder.lines([text])[0]
    places = np.flatnonzero(model.score_ids(ids)[1]).tolist()
    if not 0 < len(places) <= MOST_TOKENS:
        raise ForewordError(
            f"The text has {len(places):,} tokens; explain from 1 to {MOST_TOKENS:,} at a time."
        )
    openings = np.maximum.accumulate(np.arange(len(ids)) * (ids == START))
    words = [explain_id(model, int(ids[at]), ids[openings[at] : at]) for at in places]
    total = math.fsum(word.log_probability for word in words)
    with np.errstate(over="ignore"):
        perplexity = float(np.power(10.0, -total / len(words)))
    return SentenceExplanation(words, total, None if symbol_of(model) == "S" else perplexity)


def explain_id(model: LanguageModel, word: int, context: Array) -> Explanation:
    """`explain` for ids, with a context as `Encoder.context` gives it."""
    if word == START:
        raise ForewordError("<s> only opens a sentence and is never predicted; ask for a word.")
    score = float(model.score_ids(np.append(context, np.uint32(word)))[0][-1])
    recent = model.vocabulary.take(context[max(0, len(context) - model.order + 1) :].tolist())
    token, symbol = model.vocabulary[word], symbol_of(model)
    working = Working(model, word, context, symbol) if isinstance(model, Model) else None
    return Explanation(
        word=token,
        context=recent,
        oov=word == UNKNOWN,
        probability=10.0**score,
        log_probability=score,
        surprisal=0.0 - score * BITS_PER_DIGIT,
        name=conditional(symbol, token, recent),
        rule=working.rule() if working else [],
        steps=working.steps() if working else [],
    )


def symbol_of(model: LanguageModel) -> str:
    return "S" if isinstance(model, Model) and model.contents.form == "score" else "P"


def _paragraph(sentences: list[str]) -> str:
    return textwrap.fill(" ".join(sentences), WIDTH)


def _power_of_ten(exponent: float) -> str:
    """
    >>> _power_of_ten(-2), _power_of_ten(-400.5), _power_of_ten(-math.inf)
    ('0.01', '10^-400.5', '0')
    """
    return f"10^{log_figure(exponent)}" if -math.inf < exponent < -300 else figure(10.0**exponent)
