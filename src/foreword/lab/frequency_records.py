"""What `stats` returns, and how it is shown."""

from dataclasses import dataclass

from foreword.lab.exhibits import TOKENS, Axis, Chart, Column, Exhibit, Series, Table
from foreword.lab.records import Record


@dataclass(frozen=True)
class Ranked:
    text: str
    count: int


@dataclass(frozen=True)
class Curve:
    """Points, and the line fitted to them: log10 y = intercept + slope log10 x."""

    x: list[int]
    y: list[int]
    slope: float | None
    intercept: float | None

    def fitted(self, label: str) -> list[Series]:
        if self.slope is None or self.intercept is None:
            return []
        return [Series(label, self.x, [10**self.intercept * x**self.slope for x in self.x], "fit")]


@dataclass(frozen=True)
class Ngrams:
    """The n-grams of one order, but for those with a sentence marker."""

    order: int
    tokens: int
    types: int
    seen_once: int
    commonest: list[Ranked]
    zipf: Curve  # Count by rank, at ranks evenly spaced in their logarithm.


@dataclass(frozen=True)
class Histories:
    length: int
    types: int
    single_successor: int
    most_successors: list[Ranked]
    successors: Curve  # By rank.


@dataclass(frozen=True)
class Unseen:
    order: int
    tested: int  # Occurrences of n-grams in the test text.
    unseen: int

    @property
    def share(self) -> float:
        return self.unseen / self.tested


@dataclass(frozen=True)
class Stats(Record):
    lines: int  # That are not blank.
    tokens: int  # Without sentence markers.
    types: int
    seen_once: int
    alphabet: list[Ranked]
    coverage: dict[str, int]  # How many of the commonest words make up a share of the tokens.
    growth: Curve  # Types by tokens read.
    ngrams: list[Ngrams]
    histories: list[Histories]
    unseen: list[Unseen]

    def finding(self) -> str:
        said = (
            f"It has {self.tokens:,} tokens and a vocabulary of {self.types:,}. Of those types, "
            f"{self.seen_once / self.types:.0%} occur once, and it takes just "
            f"{self.coverage['50%']:,} to make up half the text."
        )
        if len(self.unseen) > 1:
            words, longest = self.unseen[0], self.unseen[-1]
            said += (
                f" In test text, {words.share:.1%} of the tokens and {longest.share:.0%} of the "
                f"{longest.order}-grams are new."
            )
        return said

    def exhibits(self) -> list[Exhibit]:
        return [self._size(), *self._curves(), self._orders(), *self._rankings()]

    def _size(self) -> Table:
        figures = {
            "Lines": self.lines,
            "Tokens": self.tokens,
            "Types": self.types,
            "Types seen once": self.seen_once,
            "Characters in the alphabet": len(self.alphabet),
            **{f"Types that cover {share}": count for share, count in self.coverage.items()},
        }
        return Table(
            "size",
            "Size and vocabulary",
            "Tokens are running words and types are different ones. The last rows say how many of "
            "the commonest types make up that share of the text.",
            [Column(label, ",d") for label in figures],
            [list(figures.values())],
            upright=True,
        )

    def _curves(self) -> list[Exhibit]:
        growth = Chart(
            "growth",
            "Vocabulary growth",
            "A curve that is still climbing at its end means that more text would keep bringing "
            "new words.",
            Axis("Tokens read", whole=True),
            Axis("Types so far", whole=True),
            [Series("Types", [0, *self.growth.x], [0, *self.growth.y])],
            overlaid=True,
        )
        zipf = Chart(
            "zipf",
            "Rank against frequency",
            "Both scales are logarithmic. Zipf's law predicts a straight line, of slope near −1 "
            "for words; the dashes are the fitted lines. The flat end is what occurs once.",
            Axis("Rank", log=True),
            Axis("Count", log=True),
            [
                series
                for n in self.ngrams
                for series in (
                    Series(f"{n.order}-grams", n.zipf.x, n.zipf.y),
                    *n.zipf.fitted(f"{n.order}-grams, fitted"),
                )
            ],
        )
        successors = Chart(
            "successors",
            "Histories by their number of successors",
            "A few histories can be followed by very many different tokens. Where a curve reaches "
            "1, the rest have only ever had one.",
            Axis("Rank of the history", log=True),
            Axis("Different successors", log=True),
            [Series(f"{h.length}-token histories", *_points(h.successors)) for h in self.histories],
        )
        return [growth, zipf, *[successors] * bool(self.histories)]

    def _orders(self) -> Table:
        unseen = {row.order: row.share for row in self.unseen}
        return Table(
            "orders",
            "N-grams by order",
            "Unseen is the share of the test text's n-grams that the training text lacks: what "
            "smoothing has to cover. Unless a test text is given, the text's own end is set aside.",
            [
                *(Column("Order", "d"), Column("Different", ",d"), Column("Seen once", ".1%")),
                *(Column("Zipf slope", "z.2f"), Column("Unseen", ".1%")),
            ],
            [
                (n.order, n.types, n.seen_once / n.types, n.zipf.slope, unseen.get(n.order))
                for n in self.ngrams
            ],
        )

    def _rankings(self) -> list[Exhibit]:
        tables = [
            _ranking(
                f"{n.order}-grams",
                f"The commonest {n.order}-grams",
                "Markup or boilerplate near the top is a sign that the text needs cleaning."
                if n.order > 1
                else "Function words and punctuation lead in ordinary text.",
                ("N-gram", "Count"),
                n.commonest,
            )
            for n in self.ngrams
        ]
        alphabet = _ranking(
            "alphabet",
            "The alphabet",
            "Every character of the tokens. Strange ones near the end often mean a wrong encoding.",
            ("Character", "Count"),
            self.alphabet,
        )
        histories = [
            _ranking(
                f"histories-{h.length}",
                f"The most open {h.length}-token histories",
                "These have the most different tokens after them, so they narrow a guess least.",
                ("History", "Successors"),
                h.most_successors,
            )
            for h in self.histories
        ]
        return [*tables, alphabet, *histories]


def _points(curve: Curve) -> tuple[list[int], list[int]]:
    return curve.x, curve.y


def _ranking(
    key: str, title: str, reading: str, labels: tuple[str, str], ranked: list[Ranked]
) -> Table:
    columns = [Column("Rank", "d"), Column(labels[0], TOKENS), Column(labels[1], ",d")]
    rows = [(rank, item.text, item.count) for rank, item in enumerate(ranked, 1)]
    return Table(key, title, reading, columns, rows, ranking=True)
