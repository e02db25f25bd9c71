"""The model that `-m` names."""

from pathlib import Path

import typer

import foreword
from foreword.errors import EncodingError, ForewordError, log
from foreword.text.tokenizer import LineMode, TokenizerName


def open_model(
    path: Path | None, tokenizer: TokenizerName | None, lines: LineMode | None
) -> "foreword.Model":
    if path is None:
        return open_starter(tokenizer, lines)
    try:
        return foreword.load(path, tokenizer=tokenizer, lines=lines)
    except EncodingError as error:
        # Beside -m, the remedy that the reader names would apply to the text instead.
        raise ForewordError(f"{error} For a model, do so in `foreword convert`.") from error


def open_starter(tokenizer: TokenizerName | None, lines: LineMode | None) -> "foreword.Model":
    if tokenizer or lines:
        raise typer.BadParameter(
            "the demo model keeps its own; name another model.",
            param_hint="--tokenizer" if tokenizer else "--lines",
        )
    from foreword.models.starter import load_starter

    return load_starter()


def notice_starter(path: Path | None) -> None:
    """For commands whose figures would not give away a forgotten -m."""
    if path is None:
        log.info("No -m was given, so this uses the small English demo model.")
