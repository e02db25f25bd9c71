"""`sweep`: EM's weights for the flat mixture, and what moving them costs on test text."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.counts.trie import MAX_ORDER
from foreword.lab.exhibits import Axis, Chart, Column, Exhibit, Series, Table
from foreword.lab.records import Record
from foreword.lab.splits import split
from foreword.lab.texts import TextLike, TooShortError, as_text, part_of, whole_number
from foreword.runtime.arrays import Array
from foreword.smoothing.heldout import observe
from foreword.smoothing.linear import em_steps
from foreword.text.events import START
from foreword.text.tokenizer import LineMode, TokenizerName, check_choice

UnseenHistory = Literal["uniform", "zero"]
RAISES = (10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99)  # Percent of what the other weights have.
CUTS = (99, 95, 90, 80, 70, 60, 50, 40, 30, 20, 10, 0)  # Percent of itself that the weight keeps.

_FEWEST_TOKENS = 100
_WARNING_TOKENS = 200_000  # Of the training text: more would only take longer to say the same.
_VISIBLE, _FLAT_STEPS = 0.002, 12  # A plot runs this many steps past the last visible change.


@dataclass(frozen=True)
class Mixture:
    weights: list[float]  # The uniform distribution's, then each order's.
    cross_entropy: float  # On the test text, in bits a token.


@dataclass(frozen=True)
class Fit(Mixture):
    steps: list[list[float]]  # The weights after each step of EM.


@dataclass(frozen=True)
class Change(Mixture):
    percent: int


@dataclass(frozen=True)
class Sweep(Record):
    order: int
    unseen_history: str
    train_tokens: int
    heldout_tokens: int
    test_tokens: int
    weights: list[float]  # As fitted on the held-out text.
    cross_entropy: float  # With those, on the test text.
    steps: list[list[float]]
    on_training_text: Fit
    raised: list[Change]
    cut: list[Change]

    @property
    def parts(self) -> list[str]:
        named = ["Uniform", "Unigram", "Bigram", "Trigram"]
        return [*named, *(f"{n}-gram" for n in range(4, self.order + 1))][: self.order + 1]

    def finding(self) -> str:
        heaviest, wrong = int(np.argmax(self.weights)), self.on_training_text
        return (
            f"On held-out text, EM gives most weight ({self.weights[heaviest]:.2f}) to the "
            f"{self.parts[heaviest].lower()} estimate, and the mixture needs "
            f"{self.cross_entropy:.2f} bits a token on test text. Fitted on the training text "
            f"instead, it gives {wrong.weights[-1]:.2f} to the {self.parts[-1].lower()} and needs "
            f"{wrong.cross_entropy:.2f} bits."
        )

    def exhibits(self) -> list[Exhibit]:
        top, wrong = self.parts[-1].lower(), self.on_training_text
        figures = [
            (Column("Training tokens", ",d"), self.train_tokens),
            (Column("Held-out tokens", ",d"), self.heldout_tokens),
            (Column("Test tokens", ",d"), self.test_tokens),
            *zip((Column(f"{p} weight", ".4f") for p in self.parts), self.weights, strict=True),
            (Column("Steps of EM", ",d"), len(self.steps)),
            (Column("Test cross-entropy", ".3f"), self.cross_entropy),
            (Column("The same, fitted on training text", ".3f"), wrong.cross_entropy),
        ]
        columns, values = zip(*figures, strict=True)
        fitted = Table(
            "weights",
            "The fitted mixture",
            "Counts come from the training part, weights from the held-out part, and the score, in "
            "bits a token, from the test part. A weight shows how far an order can be trusted.",
            columns,
            [values],
            upright=True,
        )
        best = Change(self.weights, self.cross_entropy, 100)
        curve = [*reversed(self.cut), best, *self.raised]
        x, y = [c.weights[-1] for c in curve], [c.cross_entropy for c in curve]
        moved = Chart(
            "curve",
            f"Moving the {top} weight",
            "Lower is better, and the dot is EM's choice. If it lies at the bottom of the curve, "
            "the held-out text was a good guide to the test text.",
            Axis(f"Weight of the {top}"),
            Axis("Test cross-entropy (bits)"),
            [Series("Moved", x, y), Series("EM", best.weights[-1:], [best.cross_entropy])],
            overlaid=True,
        )
        settling = self._convergence(
            "em",
            "EM on held-out text",
            "Each line is one weight. They start equal, and EM has converged where they go flat.",
            self.steps,
        )
        warning = self._convergence(
            "em-training",
            "A warning: EM on the training text",
            "The longest n-grams always fit the text they were counted on best, so they take the "
            "weight, and the longer EM runs, the less is left for new text. This is why some text "
            "is held out.",
            wrong.steps,
        )
        return [fitted, moved, settling, warning, self._changes(top)]

    def _convergence(self, key: str, title: str, reading: str, steps: list[list[float]]) -> Chart:
        unsettled = np.count_nonzero(np.abs(np.subtract(steps, steps[-1])).max(axis=1) > _VISIBLE)
        drawn = [[1 / len(self.parts)] * len(self.parts), *steps[: int(unsettled) + _FLAT_STEPS]]
        series = [
            Series(part, range(len(drawn)), weights)
            for part, weights in zip(self.parts, zip(*drawn, strict=True), strict=True)
        ]
        return Chart(key, title, reading, Axis("Step", whole=True), Axis("Weight"), series)

    def _changes(self, top: str) -> Table:
        rows = [
            *((f"Cut to {c.percent}%", c.cross_entropy, *c.weights) for c in reversed(self.cut)),
            ("As fitted", self.cross_entropy, *self.weights),
            *((f"Raised by {c.percent}%", c.cross_entropy, *c.weights) for c in self.raised),
        ]
        return Table(
            "changes",
            f"Test cross-entropy as the {top} weight moves",
            "The weight is cut to a share of itself, or raised by a share of its distance from 1. "
            "The others keep their proportions.",
            [
                *(Column("Change"), Column("Bits", ".3f")),
                *(Column(part, ".4f") for part in self.parts),
            ],
            rows,
        )


def sweep(
    text: TextLike,
    order: int = 3,
    *,
    heldout_size: int | None = None,
    test_size: int | None = None,
    unseen_history: UnseenHistory = "uniform",
    tokenizer: TokenizerName = "whitespace",
    lines: LineMode = "stream",
) -> Sweep:
    """Split a text in three, fit a mixture of every order by EM, and move its top weight.

    An unknown word gets what the uniform distribution gives any word. In a stream, scoring starts
    at the first token with a full history.
    """
    order = whole_number("order", order, 1, MAX_ORDER)
    check_choice("rule for an unseen history", unseen_history, get_args(UnseenHistory))
    text = as_text(text)
    corpus = text.corpus(tokenizer, lines, _FEWEST_TOKENS)
    parts = split(text.name, corpus, heldout_size, test_size)
    skipped = order - 1 if lines == "stream" else 0
    if min(parts.tokens) <= skipped:
        raise TooShortError(
            f"A part of {text.name} has only {min(parts.tokens)} tokens, too few for order "
            f"{order}. Give a longer text, larger parts or a lower order."
        )
    counts = count_ngrams(part_of(corpus, parts.train), order)
    uniform = 1 / np.count_nonzero(np.delete(counts.of_order(1), START))

    def components(ids: Array) -> Array:
        seen = observe(counts, ids, np.ones(len(corpus.vocabulary))).padded()
        estimates = seen.estimates(unseen=uniform if unseen_history == "uniform" else 0)
        return np.vstack((np.full(estimates.shape[1], uniform), estimates))[:, skipped:].copy()

    test = components(parts.test)

    def cross_entropy(weights: Array) -> float:
        return float(0 - np.log2(weights @ test).mean())

    steps, wrong = (
        np.array(list(em_steps(components(ids))))
        for ids in (parts.heldout, parts.train[:_WARNING_TOKENS])
    )
    *others, top = steps[-1]

    def changed(percent: int, weight: float) -> Change:
        weights = np.append(np.multiply(others, (1 - weight) / sum(others)), weight)
        return Change(weights.tolist(), cross_entropy(weights), percent)

    train_tokens, heldout_tokens, test_tokens = parts.tokens
    return Sweep(
        name=text.name,
        order=order,
        unseen_history=unseen_history,
        train_tokens=train_tokens,
        heldout_tokens=heldout_tokens,
        test_tokens=test_tokens,
        weights=steps[-1].tolist(),
        cross_entropy=cross_entropy(steps[-1]),
        steps=steps.tolist(),
        on_training_text=Fit(wrong[-1].tolist(), cross_entropy(wrong[-1]), wrong.tolist()),
        raised=[changed(percent, top + (1 - top) * percent / 100) for percent in RAISES],
        cut=[changed(percent, top * percent / 100) for percent in CUTS],
    )
