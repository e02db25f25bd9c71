"""`foreword mix`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import foreword
from foreword.cli import options, output, saving
from foreword.cli.opening import open_model
from foreword.cli.smoothing_options import number_list

Weights = Annotated[
    Any,
    number_list(
        "--weights",
        metavar="W1,W2...",
        help="One for each model, summing to 1. Else they are fitted on --heldout, or equal.",
    ),
]


def mix(
    paths: Annotated[
        list[Path], typer.Argument(metavar="MODEL", help="Two or more model files or ARPA files.")
    ],
    destination: options.Output,
    weights: Weights = None,
    heldout: Annotated[
        Path | None,
        typer.Option(metavar="TEXT", help="Text to fit the weights and measure the result on."),
    ] = None,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.HeldOutEncoding = options.UTF8,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Interpolate several models, and merge them into one.

    \b
    Examples:
      foreword mix general.fw mine.fw --heldout sample.txt -o mixed.fw
      foreword mix a.arpa b.arpa --weights 0.7,0.3 -o mixed.arpa
    """
    saving.check_destination(destination, [heldout] if heldout else [])
    saving.check_not_among(destination, paths, "a model to mix")
    models = [open_model(path, tokenizer, lines) for path in paths]
    mixed = foreword.mix(models, weights, heldout=heldout, encoding=encoding, errors=errors)
    saved = saving.save(mixed, destination)
    if as_json:
        output.write_json(saved)
        return
    saving.tell_saved(saved)
    report = saved["mixture"]
    origin = "fitted" if report["fitted"] else "given" if weights else "equal"
    shares = (f"{weight:.4f}" for weight in report["weights"])
    output.write_table(
        [("Model", f"Weight ({origin})"), *zip(map(str, paths), shares, strict=True)], "<<"
    )
    text = "of held-out text" if heldout else "sampled from the models"
    output.write(
        f"\nPerplexity on {output.counted(report['tokens'], 'token')} {text}: "
        f"{report['perplexity']:.2f} merged, {report['exact_perplexity']:.2f} as an exact mixture\n"
    )
