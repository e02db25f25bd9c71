"""`foreword convert`."""

from pathlib import Path
from typing import Annotated

import typer

import foreword
from foreword.cli import options, output, saving


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A model file or an ARPA file.")],
    destination: Annotated[
        Path, typer.Argument(metavar="OUT", help="Where to save: .fw, .arpa or .arpa.gz.")
    ],
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.ArpaEncoding = options.UTF8,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Save a model in another format, chosen by extension.

    A .fw file loads at once, and remembers --tokenizer and --lines. ARPA is for other toolkits.

    \b
    Examples:
      foreword convert model.arpa.gz model.fw
      foreword convert model.fw model.arpa
    """
    saving.check_destination(destination)
    model = foreword.load(
        source, tokenizer=tokenizer, lines=lines, encoding=encoding, errors=errors
    )
    saved = saving.save(model, destination)
    if as_json:
        output.write_json(saved)
    else:
        saving.tell_saved(saved)
