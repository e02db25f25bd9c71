"""`foreword info`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import foreword
from foreword.cli import options, output
from foreword.cli.opening import open_starter


def info(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="MODEL",
            help="A model file or an ARPA file. Without it, the small English demo model.",
        ),
    ] = None,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.ArpaEncoding = options.UTF8,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Describe a model: its order, its size and how it was trained.

    \b
    Example:
      foreword info model.fw
    """
    model = (
        foreword.load(path, tokenizer=tokenizer, lines=lines, encoding=encoding, errors=errors)
        if path
        else open_starter(tokenizer, lines)
    )
    facts = model.info()
    if as_json:
        output.write_json(facts)
        return
    # Taken out first: a weight for each component is not one for each order.
    mixture = {f"mixture {name}": value for name, value in facts.pop("mixture", {}).items()}
    by_order = {
        name: value
        for name, value in facts.items()
        if isinstance(value, list) and len(value) == model.order
    }
    facts |= mixture
    single = [(_title(name), _cell(value)) for name, value in facts.items() if name not in by_order]
    output.write_table(single, "<<")
    output.write("\n")
    rows = zip(range(1, model.order + 1), *by_order.values(), strict=True)
    table = [["Order", *map(_title, by_order)], *(list(map(_cell, row)) for row in rows)]
    output.write_table(table, ">>" + "<" * len(by_order))


def _title(name: str) -> str:
    return name.replace("ngram", "n-gram").replace("_", " ").capitalize()


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.4g}" if 0 < value < 0.001 else f"{value:.4f}"
    return f"{value:,}" if type(value) is int else str(value)
