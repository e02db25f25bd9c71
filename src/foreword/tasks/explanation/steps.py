"""An estimator's terms as sentences and sums. Every figure is the model's own."""

import math
import textwrap
from dataclasses import dataclass

from foreword.models.ngram import Model
from foreword.runtime.arrays import Array
from foreword.smoothing.terms import Term
from foreword.tasks.explanation.layout import WIDTH, conditional, figure, log_figure
from foreword.tasks.explanation.weights import node_of, weight_sum
from foreword.text.events import START

_RULES = {
    "interpolated": "Each order gives (count - discount) / total + weight × the order below. The "
    "weight is the sum of the discounts in that context / total.",
    "backoff": "A word seen in a context gets (count - discount) / total, and any other gets "
    "weight × the order below. The weight is the share that the seen words leave, divided by "
    "the share that they leave at the order below.",
    "score": "A word seen in a context scores count / total, and any other a factor × the order "
    "below. Scores do not sum to one.",
    "mixture": "Each order adds its weight × count / total to the sum so far.",
    "stored": "Take the log10 probability of the longest listed n-gram, and add the back-off of "
    "each longer context.",
}
# Estimators whose terms textbooks arrange in another way.
_ADDITIVE = ("add-k", "laplace")
_WITTEN_BELL = ("witten-bell", "witten-bell-backoff")
_OWN_RULES = {
    **dict.fromkeys(_ADDITIVE, "A word gets (count + k) / (total + k × the vocabulary's size)."),
    "witten-bell": "Each order gives count / (total + different words) + weight × the order below.",
    "witten-bell-backoff": "A word seen in a context gets count / (total + different words), and "
    "any other gets weight × the order below.",
    "jelinek-mercer": "Each order gives λ × count / total + (1 - λ) × the order below.",
    "mle": "A word gets count / total in the longest context that was seen.",
}


@dataclass(frozen=True)
class Equation:
    name: str
    arithmetic: str  # Numbers, brackets and + - × /. Empty for a figure taken as it stands.
    result: str


@dataclass(frozen=True)
class Step:
    """One order's part. The counts are None where the model does not keep them."""

    order: int
    ngram: list[str]
    note: str
    equations: list[Equation]
    count: int | None  # How often the n-gram occurs.
    count_used: int | None  # That, or Kneser-Ney's continuation count.
    total: int | None  # The sum of count_used over the context's successors.
    types: int | None  # How many successors.
    discount: float | None
    denominator: float | None
    own: float  # (count_used - discount) / denominator
    weight: float
    lower: float  # The probability at the order below.
    probability: float

    def __str__(self) -> str:
        label = f"  Order {self.order}  "
        room = WIDTH - len(label)
        lines = textwrap.wrap(self.note, room, break_long_words=False)
        for equation in self.equations:
            name, *sides = filter(None, (equation.name, equation.arithmetic, equation.result))
            right = " ".join(f"= {side}" for side in sides)
            lines += [f"{name} {right}"] if len(name + right) < room else [name, f"  {right}"]
        return label + f"\n{' ' * len(label)}".join(lines)


class Working:
    """The terms of one word after one context, put into words."""

    def __init__(self, model: Model, word: int, context: Array, symbol: str) -> None:
        self._model, self._word, self._symbol = model, word, symbol
        self._terms = model.terms(word, context)
        self._smoothing = str(model.contents.training.get("smoothing", ""))
        self._has_counts = self._terms[0].total is not None
        self._is_walk = not self._has_counts and model.contents.form == "backoff"
        self._is_additive = self._has_counts and self._smoothing in _ADDITIVE
        if self._is_walk:  # The trie also has nodes that its file left out.
            self._terms = [
                term._replace(listed=False)
                if node_of(model, [*term.context, word]) in model.contents.implied
                else term
                for term in self._terms
            ]

    def rule(self) -> list[str]:
        rule = _RULES[self._terms[-1].form]
        if self._is_walk:
            rule = _RULES["stored"]
        elif self._has_counts:
            rule = _OWN_RULES.get(self._smoothing, rule)
        sentences = [f"Smoothing: {self._smoothing}."] * bool(self._smoothing) + [rule]
        if self._has_counts and "kneser-ney" in self._smoothing:
            sentences.append("A continuation count is how many different words precede an n-gram.")
        if self._is_walk and "least_count" in self._model.contents.training:
            sentences.append(
                "The count lists were cut off. The model lists some n-grams that they lack, with "
                "count 0, to keep those below the threshold."
            )
        return sentences

    def steps(self) -> list[Step]:
        """From the highest order that owes nothing to those below it."""
        starts = [at for at, term in enumerate(self._terms) if self._stands_alone(term)]
        return list(map(self._step, self._terms[max(starts, default=0) :]))

    def _stands_alone(self, term: Term) -> bool:
        if self._is_walk:
            return term.listed
        if term.form == "mixture":
            return False
        return (
            self._is_additive or not term.weight or (term.form != "interpolated" and term.own > 0)
        )

    def _step(self, term: Term) -> Step:
        *context, word = ngram = self._model.vocabulary.take([*term.context, self._word])
        name = conditional(self._symbol, word, context)
        if self._is_walk:
            note, equations = _walk(term, context, word, name)
        else:
            note, equations = self._note(term, context, word), self._equations(term, name)
        figures = term._asdict()
        shown = {key: figures[key] for key in Step.__annotations__ if key in figures}
        return Step(ngram=ngram, note=note, equations=equations, **shown)

    def _note(self, term: Term, context: list[str], word: str) -> str:
        history, word = f"“{' '.join(context)}”", f"“{word}”"
        if not term.seen_context:
            return f"Nothing was seen after {history}."
        if term.denominator == math.inf:
            if not self._is_additive:
                return "This order has a weight of 0."
            return "The context is shorter than the model's, so every word is equally likely."
        if term.total is None:
            return f"The model {'lists' if term.listed else 'lacks'} this n-gram."
        count = f"count {term.count_used}"
        if term.order < self._model.order and self._uses_continuations(term):
            count = f"continuation {count} (raw {term.count})"
        note = (
            f"{word}{f' after {history}' * bool(context)} has {count} of {term.total}, "
            f"over {term.types} word{'s' * (term.types != 1)}."
        )
        if (
            term.denominator
            and term.denominator != term.total
            and self._smoothing not in _OWN_RULES
        ):
            note += f" The total becomes {figure(term.denominator)}, to set unseen words' share."
        return note

    def _uses_continuations(self, term: Term) -> bool:
        """Nothing precedes <s>, so Kneser-Ney leaves the counts after it raw."""
        training = self._model.contents.training
        is_raw = training.get("cut_off") or START in term.context
        return term.count_used != term.count or ("kneser-ney" in self._smoothing and not is_raw)

    def _equations(self, term: Term, name: str) -> list[Equation]:
        result, weight = figure(term.probability), figure(term.weight)
        if term.form == "mixture":
            own = self._own(term) if term.total else figure(term.own)
            lower = figure(term.lower)
            if term.order == 1 and term.lower:
                contents = self._model.contents
                lower = f"{figure(contents.constants[0])} / {contents.uniform_size}"
            name = name if term is self._terms[-1] else "sum"
            return [Equation(name, f"{lower} + {weight} × {own}", result)]

        if self._is_additive and term.lower:
            k = figure(self._model.contents.training.get("k", 1))
            size = figure(1 / self._terms[0].lower)
            if term.denominator == math.inf:
                return [Equation(name, f"1 / {size}", result)]
            return [
                Equation(name, f"({term.count_used} + {k}) / ({term.total} + {k} × {size})", result)
            ]
        if not term.seen_context and term.weight == 1:
            return [Equation(name, "", result)]
        if (self._stands_alone(term) and term.weight) or (not term.weight and term.total):
            return [Equation(name, self._own(term), result)]

        lower = f"× {figure(term.lower)}"
        if term.order == 1 and term.lower:
            lower = f"/ {figure(1 / term.lower)}"
        own = f"{self._own(term)} + " if term.form == "interpolated" else ""
        equations = [Equation(name, f"{own}{weight} {lower}", result)]
        if term.form == "score" or self._smoothing == "jelinek-mercer":
            return equations
        return [Equation("weight", weight_sum(self._model, term), weight), *equations]

    def _own(self, term: Term) -> str:
        count, total, denominator = term.count_used, term.total, term.denominator
        if not (total and denominator and math.isfinite(denominator)):
            return figure(term.own)
        if self._smoothing == "jelinek-mercer":
            return f"{figure(total / denominator)} × {count} / {total}"
        if self._smoothing in _WITTEN_BELL:
            return f"{count} / ({total} + {term.types})"
        kept = f"({count} - {figure(term.discount)})" if term.discount else count
        return f"{kept} / {figure(denominator)}"


def _walk(term: Term, context: list[str], word: str, name: str) -> tuple[str, list[Equation]]:
    """A step through stored figures, in the logarithms that an ARPA file holds."""
    ngram, history = f"“{' '.join((*context, word))}”", f"“{' '.join(context)}”"
    name, result = f"log10 {name}", _log(term.probability)
    if term.listed:
        count = "" if term.count is None else f", with count {term.count}"
        return f"{ngram} is listed{count}.", [Equation(name, "", result)]
    if not context:
        return f"{ngram} is not listed, so it is all but impossible.", [Equation(name, "", result)]
    if term.weight == 1:
        return f"{ngram} is not listed, and {history} has no back-off.", [
            Equation(name, "", result)
        ]
    note = f"{ngram} is not listed, and {history} has a back-off of {_log(term.weight)}."
    return note, [
        Equation(name, f"{_log(term.lower)} + {_log(term.weight)}".replace("+ -", "- "), result)
    ]


def _log(probability: float) -> str:
    return log_figure(math.log10(probability) if probability else -math.inf)
