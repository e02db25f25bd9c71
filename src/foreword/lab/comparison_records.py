"""What `compare` returns, and how it is shown."""

import math
from dataclasses import dataclass

from foreword.lab.exhibits import P_VALUE, Axis, Chart, Column, Exhibit, Series, Table
from foreword.lab.records import Record

_MOST_DRAWN = 30


@dataclass(frozen=True)
class Standing:
    """One model's figures on the dev text."""

    model: str
    options: str  # For `foreword train`, if the model is from a grid.
    perplexity: float
    perplexity_excluding_oov: float  # The ranking, the interval and the subsets go by this.
    interval: tuple[float, float] | None  # 95%. None if some token has no probability.
    top3: float
    ngrams: int | None
    bytes: int | None
    subset_perplexities: list[float]
    shapiro_p: float | None  # Of the subsets' cross-entropies.

    @property
    def ranked(self) -> float:
        return self.perplexity_excluding_oov


@dataclass(frozen=True)
class Outcome:
    """The winner's figures on the test text."""

    perplexity: float
    perplexity_excluding_oov: float
    top3: float
    tokens: int
    oov: int

    @property
    def unknown_share(self) -> float:
        return self.oov / self.tokens


@dataclass(frozen=True)
class Difference:
    """A paired t-test of the subsets' cross-entropies, between neighbours in the ranking."""

    better: str
    worse: str
    bits: float
    interval: tuple[float, float]
    t: float | None
    p: float
    corrected_p: float  # By Holm's method.
    significant: bool
    shapiro_p: float | None  # Of the differences, which the t-test takes to be normal.


@dataclass(frozen=True)
class Comparison(Record):
    dev_tokens: int
    oov: int  # Dev tokens that no model knows.
    subsets: int
    shared_vocabulary: int | None  # The size of the common footing, if the vocabularies differ.
    ranking: list[Standing]  # Best first.
    differences: list[Difference]
    test: Outcome | None

    @property
    def winner(self) -> Standing:
        return self.ranking[0]

    def finding(self) -> str:
        best = self.winner
        if math.isinf(best.ranked):
            return "Every model gives some dev token no probability; compare smoothed models."
        said = f"Of {len(self.ranking)} models, the best is {best.model}"
        said = said if len(self.ranking) > 1 else f"The one model is {best.model}"
        said += f", with perplexity {best.ranked:,.1f} on dev text"
        if self.test:
            said += f" and {self.test.perplexity_excluding_oov:,.1f} on test text"
        said += "."
        if self.oov or (self.test and self.test.oov):
            shares = f"{self.oov / self.dev_tokens:.1%} of the dev text"
            shares += f" and {self.test.unknown_share:.1%} of the test text" if self.test else ""
            said += f" That leaves out unknown words, {shares}."
        for lead in self.differences[:1]:
            verdict = "is statistically significant" if lead.significant else "could be chance"
            said += f" The winner's lead over {lead.worse} {verdict}."
        if self.shared_vocabulary:
            said += (
                " The vocabularies differ, so each model's <unk> was shared out among the words "
                f"that it lacks of a common {self.shared_vocabulary:,}."
            )
        return said

    def exhibits(self) -> list[Exhibit]:
        drawn = [(s, s.interval) for s in self.ranking[:_MOST_DRAWN] if s.interval]
        names, values = [s.model for s, _ in drawn], [s.ranked for s, _ in drawn]
        low, high = ([ends[side] for _, ends in drawn] for side in (0, 1))
        chart = Chart(
            "perplexities",
            "Perplexity on dev text",
            "Further left is better. A bar is a 95% bootstrap interval. Models find the same "
            "passages hard, so bars can overlap though the paired tests tell them apart.",
            Axis("Model"),
            Axis("Perplexity", log=bool(drawn) and max(high) > 20 * min(low)),
            [Series("Perplexity", names, values, "intervals", low, high)],
        )
        tables = [self._ranking(), *[self._tests()] * bool(self.differences)]
        return [*[chart] * bool(drawn), *tables, *([self._outcome(self.test)] if self.test else [])]

    def _outcome(self, test: Outcome) -> Table:
        figures = {
            Column("Model"): self.winner.model,
            Column("Perplexity", ",.2f"): test.perplexity_excluding_oov,
            Column("With unknown", ",.2f"): test.perplexity,
            Column("Top 3", ".1%"): test.top3,
            Column("Tokens", ",d"): test.tokens,
            Column("Unknown tokens", ".1%"): test.unknown_share,
        }
        return Table(
            "winner",
            "The winner on test text",
            "This text had no say in the choice, so these are the figures to report. An unknown "
            "word is left out of the first perplexity, and is a miss for Top 3.",
            list(figures),
            [list(figures.values())],
            upright=True,
        )

    def _ranking(self) -> Table:
        return Table(
            "ranking",
            "The ranking",
            "Lower is better. The ranking leaves out unknown words, because estimators score them "
            "by different conventions. Top 3 is how often the next word is in three suggestions.",
            [
                *(Column("Rank", "d"), Column("Model"), Column("Perplexity", ",.2f")),
                *(Column("95% from", ",.1f"), Column("to", ",.1f")),
                *(Column("With unknown", ",.2f"), Column("Top 3", ".1%")),
                *(Column("N-grams", ",d"), Column("MB", ",.2f")),
            ],
            [
                (
                    *(rank, s.model, s.ranked, *(s.interval or (None, None))),
                    *(s.perplexity, s.top3, s.ngrams, s.bytes and s.bytes / 1e6),
                )
                for rank, s in enumerate(self.ranking, 1)
            ],
        )

    def _tests(self) -> Table:
        return Table(
            "tests",
            "Each model against the next",
            f"Paired t-tests of cross-entropy on {self.subsets} subsets of the dev text. A gap is "
            "significant if p, corrected for the number of tests, is under 0.05. Where "
            "Shapiro-Wilk's p is under 0.05, the gaps are not normal: check the interval "
            "too, which is not corrected.",
            [
                *(Column("Ranks"), Column("Gap (bits)", "z.4f"), Column("95% from", "z.4f")),
                *(Column("to", "z.4f"), Column("t", ",.1f"), Column("Corrected p", P_VALUE)),
                *(Column("Significant", "s"), Column("Shapiro-Wilk p", P_VALUE)),
            ],
            [
                (
                    f"{n} v {n + 1}",
                    d.bits,
                    *d.interval,
                    d.t,
                    d.corrected_p,
                    d.significant,
                    d.shapiro_p,
                )
                for n, d in enumerate(self.differences, 1)
            ],
        )
