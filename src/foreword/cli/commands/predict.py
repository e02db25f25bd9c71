"""`foreword predict`."""

from typing import Annotated

import typer

from foreword.cli import options, output
from foreword.cli.opening import open_model


def predict(
    text: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="The words so far. Without any, a sentence's start."),
    ] = None,
    model_path: options.ModelPath = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many words.")] = 10,
    prefix: Annotated[
        str, typer.Option(metavar="LETTERS", help="Only words that start with these.")
    ] = "",
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    as_json: options.Json = False,
) -> None:
    """List the likeliest next words, with their probabilities.

    \b
    Examples:
      foreword predict "looking forward"
      foreword predict -m model.fw "see you" --prefix to -k 3
    """
    model = open_model(model_path, tokenizer, lines)
    suggestions = model.predict(" ".join(text or ()), k, prefix)
    spelling = model.vocabulary.spelling
    if as_json:
        output.write_json([{**s._asdict(), "spelling": spelling(s.word)} for s in suggestions])
    elif suggestions:
        output.write_table([(spelling(s.word), f"{s.probability:#.4g}") for s in suggestions], "<<")
    else:
        output.tell(f"The model has no word that starts with {prefix!r}.")
