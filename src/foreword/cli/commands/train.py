"""`foreword train`."""

import time
from typing import Annotated

import typer

import foreword
from foreword.cli import options, output, saving


def _known_smoothing(name: str) -> str:
    from foreword.smoothing.registry import ESTIMATORS

    if name not in ESTIMATORS:
        raise typer.BadParameter(f"{name!r} is not one of {', '.join(ESTIMATORS)}.")
    return name


def train(
    texts: options.Texts,
    destination: options.Output,
    order: Annotated[
        int, typer.Option(metavar="N", min=1, help="The length of the longest n-grams.")
    ] = 5,
    smoothing: Annotated[
        str,
        typer.Option(
            metavar="NAME", callback=_known_smoothing, help="How counts become probabilities."
        ),
    ] = "modified-kneser-ney",
    tokenizer: options.Tokenizer = "words",
    lines: options.Lines = "sentence",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Train a model on text.

    \b
    Examples:
      foreword train corpus.txt -o model.fw
      foreword train tokens.txt.gz --order 3 --tokenizer whitespace -o model.arpa
    """
    from foreword.text.sources import text_files

    started = time.perf_counter()
    encodings = encoding or options.UTF8
    saving.check_destination(destination, [file.path for file in text_files(texts, encodings)])
    model = foreword.train(
        texts, order, smoothing, tokenizer, lines=lines, encoding=encodings, errors=errors
    )
    saved = saving.save(model, destination)
    seconds = time.perf_counter() - started
    if as_json:
        output.write_json({**saved, "seconds": round(seconds, 3)})
        return
    text = output.counted(saved["tokens"], "token")
    if saved["sentences"]:
        text += f" ({output.counted(saved['sentences'], 'sentence')})"
    output.tell(f"Trained on {text} in {seconds:.1f} s.")
    saving.tell_saved(saved)
