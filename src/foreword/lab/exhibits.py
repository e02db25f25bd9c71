"""`Table` and `Chart`: what an analysis shows, before any format is chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rich.cells import cell_len

TOKENS = "tokens"  # The format of a column that holds a corpus's own text.
PERCENT, P_VALUE = "percent", "p-value"
_JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling of Persian and of emoji.


def printable(text: str) -> str:
    r"""Text with its invisible characters spelt out.

    >>> print(printable("no\N{NO-BREAK SPACE}break"))
    no\xa0break
    """
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in text)


def shortened(text: str, longest: int = 100) -> str:
    """Printable text that keeps its two ends and fits a number of terminal columns.

    >>> shortened("antidisestablishmentarianism", 9), shortened("语言模型语言模型", 9)
    ('anti…nism', '语言…模型')
    """
    text = printable(text)
    if cell_len(text) <= longest:
        return text
    kept = min(len(text), longest) // 2
    while cell_len(cut := f"{text[:kept]}…{text[-kept:]}") > longest:
        kept -= 1
    return cut


class Column(NamedTuple):
    label: str
    format: str = ""  # As `format` takes it, or one of the three above. Empty for a label.

    @property
    def is_number(self) -> bool:
        return self.format not in ("", TOKENS)

    def show(self, value: Any) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if self.format == PERCENT:
            return percent(value)
        if self.format == P_VALUE:
            return "< 0.001" if value < 0.001 else f"{value:.3f}"
        return format(value, self.format) if self.is_number else shortened(str(value))


def percent(fraction: float) -> str:
    """
    >>> percent(0.2), percent(0.00001)
    ('20%', '0.001%')
    """
    return f"{100 * fraction:g}%"


@dataclass(frozen=True)
class Exhibit:
    key: str
    title: str
    reading: str  # How to read it.


@dataclass(frozen=True)
class Table(Exhibit):
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    upright: bool = False  # One row, shown as a column so that several texts share the labels.
    ranking: bool = False  # Its first rows matter most, so a display may fold the rest away.


class Axis(NamedTuple):
    label: str
    log: bool = False
    percent: bool = False
    whole: bool = False


class Series(NamedTuple):
    """In the styles `bars` and `intervals`, x holds names and runs down the page."""

    label: str
    x: Sequence[Any]
    y: Sequence[float]
    style: Literal["line", "points", "fit", "bars", "intervals"] = "line"
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Chart(Exhibit):
    x: Axis
    y: Axis
    series: Sequence[Series]  # A `fit` takes the colour of the series before it.
    overlaid: bool = False  # Whether several texts share one plot, with a colour each.

    def table(self) -> Table:
        columns = [Column("Series"), Column(self.x.label, ".6g"), Column(self.y.label, ".6g")]
        if self.series and self.series[0].style in ("bars", "intervals"):
            columns[1] = Column(self.x.label, TOKENS)
        rows = [(s.label, *point) for s in self.series for point in zip(s.x, s.y, strict=True)]
        return Table(self.key, self.title, self.reading, columns, rows)


class Shown(NamedTuple):
    """An exhibit, and the text that it is about."""

    name: str
    number: int  # The text's place among those side by side, which sets its colour.
    exhibit: Any


Group = list[Shown]  # The same exhibit for each text.
