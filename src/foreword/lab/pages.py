"""Exhibits as HTML. The templates escape all that they are given."""

import base64
import html
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from foreword.lab import plots
from foreword.lab.exhibits import Chart, Group, printable
from foreword.lab.palette import text_colour
from foreword.lab.records import Record
from foreword.lab.tables import PREVIEW, Grid, grids

_NARROW_COLUMNS = 3
_HALF_COLUMNS = 6  # In all of a card's tables together.
_WIDE_COLUMNS = 8  # In one table, which then needs a row to itself.


class Picture(NamedTuple):
    name: str
    number: int
    source: str


class Card(NamedTuple):
    title: str
    reading: str
    pictures: list[Picture]
    grids: list[Grid]
    width: str  # Of each picture or table: "narrow", "half" or "full".
    span: str  # Of the card: "slim", "half" or "wide".
    scrolls: bool


def card(group: Group) -> Card:
    first = group[0].exhibit
    if isinstance(first, Chart):
        pictures = [
            Picture(panel.name, panel.number, base64.b64encode(plots.as_svg(panel)).decode())
            for panel in plots.panels(group)
        ]
        span = "wide" if len(pictures) > 1 else "half"
        return Card(first.title, first.reading, pictures, [], "half", span, False)
    tables = grids(group)
    columns = len(tables[0].columns)
    width = "narrow" if columns <= _NARROW_COLUMNS else "half"
    width = "full" if columns >= _WIDE_COLUMNS else width
    span = "wide" if columns * len(tables) > _HALF_COLUMNS else "half"
    if first.ranking and columns * len(tables) <= _NARROW_COLUMNS:
        span = "slim"
    scrolls = first.ranking and any(len(table.rows) > PREVIEW for table in tables)
    return Card(first.title, first.reading, [], tables, width, span, scrolls)


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("foreword.lab"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(printable=printable, colour=text_colour)
    return environment


def fragment(records: Sequence[Record], groups: list[Group]) -> str:
    """For a notebook."""
    page = templates().get_template("fragment.html")
    return page.render(records=records, cards=list(map(card, groups)))


def framed(page: str) -> str:
    """A whole page within a notebook, whose own styles it must not touch."""
    # Links to its sections would otherwise load the notebook's own address.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width:100%;height:80vh;border:0"
    return f'<iframe title="Report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
