"""What the lab's commands share: how texts are opened, and where results go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import BadParameter, Option

from foreword.cli import options, output
from foreword.cli.saving import is_among
from foreword.errors import ForewordError

if TYPE_CHECKING:
    from foreword.lab import Record, Text

Item = TypeVar("Item")

_STANDARD_OUTPUT = Path("-")

Csv = Annotated[
    Path | None,
    Option("--csv", metavar="FILE", help="Save the main table, or --table, as .csv; - prints it."),
]
Plot = Annotated[
    Path | None, Option("--plot", metavar="FILE", help="Save the plots: .png, .svg or .pdf.")
]
TableName = Annotated[
    str | None, Option("--table", metavar="NAME", help="Give only this table, in full.")
]
Top = Annotated[int, Option(metavar="N", min=1, help="How many rows each ranking has.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same noise.")]


def listed(option: str, text: str, kind: Callable[[str], Item]) -> list[Item]:
    try:
        return [kind(item.strip()) for item in text.split(",")]
    except ValueError:
        raise BadParameter(
            f"{text!r} is not numbers with commas between.", param_hint=option
        ) from None


def check_not_read(destination: Path | None, sources: Sequence[Path]) -> None:
    if destination and is_among(destination, sources):
        raise ForewordError(f"{destination} is among the texts to read; save elsewhere.")


@dataclass(frozen=True)
class Job:
    """A command's input and output."""

    encoding: list[str] | None
    errors: str
    as_json: bool
    csv: Path | None
    plot: Path | None
    table: str | None

    def open(self, paths: Sequence[Path]) -> list["Text"]:
        """Read the texts, once it is clear that the results can be saved."""
        from foreword.lab import records, texts

        if self.as_json and self.csv == _STANDARD_OUTPUT:
            raise BadParameter("--json is printed too; name a file.", param_hint="--csv")
        if self.csv and self.csv != _STANDARD_OUTPUT:
            check_not_read(records.destination(self.csv, records.CSV_SUFFIXES), paths)
        if self.plot:
            check_not_read(records.destination(self.plot, records.PLOT_SUFFIXES), paths)
        return texts.open_texts(paths, self.encoding or options.UTF8, self.errors)

    def show(self, results: Sequence["Record"]) -> None:
        from foreword.lab import SideBySide

        shown = results[0] if len(results) == 1 else SideBySide(*results)
        if self.csv == _STANDARD_OUTPUT:
            output.write(shown.to_csv(self.table))
        elif self.csv:
            shown.save_csv(self.csv, self.table)
            output.tell(f"Saved {self.csv}.")
        if self.plot:
            shown.plot(self.plot)
            output.tell(f"Saved {self.plot}.")
        if self.as_json:
            output.write_json(shown.to_json())
        elif self.csv != _STANDARD_OUTPUT:
            output.write(shown.to_text(self.table) + "\n")
