"""`Record`: the one way from an analysis to a terminal, JSON, CSV, a plot or a notebook."""

import dataclasses
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foreword.errors import ForewordError
from foreword.lab import tables
from foreword.lab.exhibits import Chart, Exhibit, Group, Shown, Table, printable
from foreword.runtime.files import replacing
from foreword.text.sources import PathLike, as_path
from foreword.text.tokenizer import check_choice

CSV_SUFFIXES = (".csv",)
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def destination(name: PathLike, suffixes: Collection[str]) -> Path:
    """Where to save. The suffix is required, so that a slip does not overwrite a corpus."""
    path = as_path(name)
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise ForewordError(
            f"Cannot save to {path}; name a file ending in {' or '.join(suffixes)}."
        )
    if not path.absolute().parent.is_dir():
        raise ForewordError(f"There is no folder {path.parent}; create it, or save elsewhere.")
    return path


def group_exhibits(records: Sequence["Record | None"]) -> list[Group]:
    """Each exhibit, for all the texts that have it."""
    groups: dict[str, Group] = {}
    for number, record in enumerate(records):
        if record:
            for exhibit in record.exhibits():
                groups.setdefault(exhibit.key, []).append(Shown(record.name, number, exhibit))
    return list(groups.values())


class Display(ABC):
    @abstractmethod
    def _records(self) -> Sequence["Record"]: ...

    @abstractmethod
    def to_json(self) -> Any:
        """Every figure, as dictionaries and lists."""

    def to_text(self, table: str | None = None) -> str:
        """The tables and what they say, or one table in full."""
        if table:
            return tables.as_text(self._table(table), whole=True)
        findings = [printable(f"{record.name}: {record.finding()}") for record in self._records()]
        parts = [tables.as_text(group, whole=False) for group in self._groups(Table)]
        return "\n\n".join([*parts, *(textwrap.fill(line, 100) for line in findings)])

    def to_csv(self, table: str | None = None) -> str:
        """A table, or the points of a chart, by its key. By default, the first table."""
        return tables.as_csv(self._table(table) if table else self._groups(Table)[0])

    def save_csv(self, path: PathLike, table: str | None = None) -> None:
        data = self.to_csv(table).encode("utf-8-sig")  # Excel needs the mark to read UTF-8.
        with replacing(destination(path, CSV_SUFFIXES)) as file:
            file.write(data)

    def plot(self, path: PathLike) -> None:
        """Save the charts on one sheet: .png, .svg or .pdf."""
        from foreword.lab.plots import as_picture

        path = destination(path, PLOT_SUFFIXES)
        if not (charts := self._groups(Chart)):
            raise ForewordError("There is nothing to plot; give a longer text.")
        data = as_picture(charts, path.suffix[1:].lower())
        with replacing(path) as file:
            file.write(data)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from foreword.lab.pages import fragment

        return fragment(self._records(), self._groups(Exhibit))

    def _groups(self, kind: type[Exhibit]) -> list[Group]:
        groups = group_exhibits(self._records())
        return [group for group in groups if isinstance(group[0].exhibit, kind)]

    def _table(self, key: str) -> Group:
        groups = {group[0].exhibit.key: group for group in self._groups(Exhibit)}
        check_choice("table", key, groups)
        return [
            shown._replace(exhibit=shown.exhibit.table())
            if isinstance(shown.exhibit, Chart)
            else shown
            for shown in groups[key]
        ]


@dataclass(frozen=True)
class Record(Display):
    """The result of one analysis of one text."""

    name: str

    @abstractmethod
    def exhibits(self) -> list[Exhibit]: ...

    @abstractmethod
    def finding(self) -> str:
        """What the figures say, in a sentence or two."""

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def _records(self) -> Sequence["Record"]:
        return [self]


class SideBySide(Display):
    """The same analysis of several texts, shown together."""

    def __init__(self, *records: Record) -> None:
        if len(set(map(type, records))) != 1 or not isinstance(records[0], Record):
            raise ForewordError("Only results of one analysis go side by side; give one a text.")
        self.records = records

    def to_json(self) -> list[dict[str, Any]]:
        return [record.to_json() for record in self.records]

    def _records(self) -> Sequence[Record]:
        return self.records
