"""`tabulate`: counts, probabilities and reconstituted counts, as Jurafsky and Martin print them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from foreword.errors import ForewordError, log
from foreword.models.base import LanguageModel, check_model
from foreword.models.ngram import Model
from foreword.tasks.explanation.explain import symbol_of
from foreword.tasks.explanation.layout import columns
from foreword.text.events import END, START
from foreword.text.sources import Line

MOST_WORDS = 40


@dataclass(frozen=True)
class Tables:
    """A row for each history h and a column for each word w. Counts are None if not kept."""

    histories: list[list[str]]
    words: list[str]
    history_counts: list[int] | None  # c(h)
    counts: list[list[int]] | None  # c(h w)
    probabilities: list[list[float]]  # P(w | h)
    reconstituted: list[list[float]] | None  # P(w | h) c(h)
    are_scores: bool  # True if the rows would not sum to one over the vocabulary.

    def __str__(self) -> str:
        p = "S(w | h)" if self.are_scores else "P(w | h)"
        title = "Scores" if self.are_scores else "Probabilities"
        parts = [self._table(f"{title}, {p}", self.words, self.probabilities, "{:.3g}".format)]
        if self.counts and self.history_counts and self.reconstituted:
            counts = [[*row, n] for row, n in zip(self.counts, self.history_counts, strict=True)]
            title = f"Reconstituted counts, {p} × c(h)"
            parts.insert(0, self._table("Counts, c(h w)", [*self.words, "c(h)"], counts, str))
            parts.append(self._table(title, self.words, self.reconstituted, _count))
        return "\n\n".join(parts)

    def _table(
        self,
        title: str,
        heads: list[str],
        values: Sequence[Sequence[float]],
        write: Callable[[float], str],
    ) -> str:
        rows = [
            [" ".join(history), *map(write, row)]
            for history, row in zip(self.histories, values, strict=True)
        ]
        return f"{title}\n{columns([['', *heads], *rows])}"


def tabulate(model: LanguageModel, words: Line, context: Line = "") -> Tables:
    """Tables of each of `words` after each, with the words of `context` before both."""
    check_model(model)
    chosen, before = list(dict.fromkeys(_ids(model, words))), _ids(model, context)
    if not 0 < len(chosen) <= MOST_WORDS:
        raise ForewordError(f"There are {len(chosen):,} words; choose from 1 to {MOST_WORDS}.")
    if len(before) + 2 > model.order:
        raise ForewordError(
            f"The tables would hold {len(before) + 2}-grams, but the model's order is "
            f"{model.order}; use a higher order or a shorter context."
        )
    if END in before or START in before[1:]:
        raise ForewordError("The context crosses a sentence's end; keep to one sentence.")
    rows = [[*before, w] for w in chosen if w != END and not (before and w == START)]
    heads = [word for word in chosen if word != START]
    if not rows or not heads:
        raise ForewordError("A marker alone makes no table; add a word.")
    if len(before) + 2 < model.order:
        log.warning(
            "These are a lower order's probabilities. For a textbook's, train a model of order %d.",
            len(before) + 2,
        )

    def probability(ngram: list[int]) -> float:
        return float(10.0 ** model.score_ids(np.array(ngram, np.uint32))[0][-1])

    probabilities = [[probability([*row, word]) for word in heads] for row in rows]
    totals = counts = reconstituted = None
    if isinstance(model, Model) and model.contents.counts is not None:
        totals = [_seen(model, row) for row in rows]
        counts = [[_seen(model, [*row, word]) for word in heads] for row in rows]
        reconstituted = [[p * n for p in row] for row, n in zip(probabilities, totals, strict=True)]
    take, are_scores = model.vocabulary.take, symbol_of(model) == "S"
    return Tables(
        list(map(take, rows)), take(heads), totals, counts, probabilities, reconstituted, are_scores
    )


def _ids(model: LanguageModel, words: Line) -> list[int]:
    """Text is cut at white space alone, so that a marker can be asked for."""
    if isinstance(words, str):
        words = list(words) if model.tokenizer.name == "characters" else words.split()
    if not np.iterable(words):
        raise ForewordError(f"The words are {words!r:.60}; give text or a list of tokens.")
    return [model.vocabulary.id(model.encoder.token(word)) for word in words]


def _seen(model: Model, ngram: list[int]) -> int:
    terms = model.terms(ngram[-1], np.array(ngram[:-1], np.uint32))
    return terms[len(ngram) - 1].count or 0


def _count(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
