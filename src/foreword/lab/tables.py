"""Tables as terminal text and as CSV."""

import csv
import io
import re
from typing import Any, NamedTuple

from rich.cells import cell_len

from foreword.lab.exhibits import TOKENS, Column, Group, printable

PREVIEW = 10

# What a spreadsheet would run. The apostrophe is here so that the guard can be undone.
_FORMULA = re.compile(r"\s*[=+\-@'＝＋－＠]")
# What it might turn into a number, a date or a truth value.
_CONVERTIBLE = re.compile(r"\d|^(true|false)$|^#[a-z]", re.IGNORECASE)


class Grid(NamedTuple):
    """A table's cells as they are shown."""

    name: str  # Of its text; empty if it covers them all.
    number: int
    columns: list[Column]
    rows: list[list[str]]


def grids(group: Group) -> list[Grid]:
    first = group[0].exhibit
    if first.upright:
        columns = [Column(""), *(Column(printable(shown.name), "s") for shown in group)]
        rows = [
            [column.label, *(column.show(shown.exhibit.rows[0][index]) for shown in group)]
            for index, column in enumerate(first.columns)
        ]
        return [Grid("", 0, columns, rows)]
    return [
        Grid(
            printable(name),
            number,
            list(table.columns),
            [list(map(Column.show, table.columns, row)) for row in table.rows],
        )
        for name, number, table in group
    ]


def as_text(group: Group, *, whole: bool) -> str:
    """Aligned columns. Unless `whole`, a ranking is cut short."""
    table, parts = group[0].exhibit, []
    for grid in grids(group):
        rows = grid.rows[:PREVIEW] if table.ranking and not whole else grid.rows
        title = table.title + f": {grid.name}" * (len(group) > 1 and bool(grid.name))
        if len(rows) < len(grid.rows):
            title += f" ({len(rows)} of {len(grid.rows):,}; the table {table.key} has all)"
        parts.append(f"{title}\n{_aligned(grid.columns, rows) if rows else '  None.'}")
    return "\n\n".join(parts)


def _aligned(columns: list[Column], rows: list[list[str]]) -> str:
    rows = [[column.label for column in columns], *rows]
    widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]

    def padded(cell: str, column: Column, width: int) -> str:
        padding = " " * (width - cell_len(cell))
        return "  " + (padding + cell if column.is_number else cell + padding)

    return "\n".join("".join(map(padded, row, columns, widths)).rstrip() for row in rows)


def as_csv(group: Group) -> str:
    """One table for all the texts, with numbers in full."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    columns = [Column("Text"), *group[0].exhibit.columns]
    writer.writerow([column.label for column in columns])
    for name, _, table in group:
        writer.writerows(map(_inert, columns, (name, *row)) for row in table.rows)
    return out.getvalue()


def _inert(column: Column, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    is_live = _FORMULA.match(value) or (column.format == TOKENS and _CONVERTIBLE.search(value))
    return "'" * bool(is_live) + printable(value)
