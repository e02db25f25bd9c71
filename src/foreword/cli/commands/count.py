"""`foreword count`."""

from pathlib import Path
from typing import Annotated

import typer

import foreword
from foreword.cli import count_options, options, output
from foreword.cli.saving import is_among
from foreword.errors import ForewordError

_FOR_MODELS = {"model", "destination", "as_json"}


def count(
    context: typer.Context,
    texts: count_options.TextsOrNone = None,
    destination: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to save, if not to print."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", metavar="MODEL", help="A trained model, in place of TEXT."),
    ] = None,
    order: options.Order = 5,
    tokenizer: options.Tokenizer = "words",
    lines: options.Lines = "sentence",
    min_count: count_options.MinCount = 1,
    vocabulary_size: count_options.VocabularySize = None,
    vocabulary: count_options.Vocabulary = None,
    closed_vocabulary: count_options.ClosedVocabulary = False,
    padding: count_options.Padding = "single",
    weighted: count_options.Weighted = False,
    from_counts: count_options.FromCounts = False,
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """List n-grams with their counts, in SRILM's format.

    \b
    Examples:
      foreword count corpus.txt --order 2
      foreword count corpus.txt -o corpus.counts.gz
      foreword count -m model.fw -o model.counts
    """
    from foreword.text.sources import text_files

    if bool(texts) == bool(model):
        context.fail("Give either TEXT or --model.")
    if destination == Path("-"):
        destination = None
    if as_json and not destination:
        context.fail("--json describes a saved file, so it needs --output.")
    if model:
        _refuse_options_for_text(context)
        _check_destination(destination, [model])
        counted = foreword.Counted.of(foreword.load(model))
    else:
        assert texts
        encodings = encoding or options.UTF8
        inputs = [file.path for file in text_files(texts, encodings)]
        _check_destination(destination, inputs + ([vocabulary] if vocabulary else []))
        counted = foreword.count(
            texts,
            order,
            tokenizer,
            lines=lines,
            encoding=encodings,
            errors=errors,
            min_count=min_count,
            vocabulary_size=vocabulary_size,
            vocabulary=vocabulary,
            closed_vocabulary=closed_vocabulary,
            padding=padding,
            weighted=weighted,
            from_counts=from_counts,
        )
    if not destination:
        counted.write(_Printer())  # type: ignore[arg-type]
        return
    counted.save(destination)
    if as_json:
        facts = {"order": counted.order, "ngrams": counted.ngrams, **counted.facts}
        output.write_json({**facts, "path": str(destination)})
    else:
        ngrams = output.counted(sum(counted.ngrams), "n-gram")
        output.tell(f"Saved {destination}: order {counted.order}, {ngrams}.")


class _Printer:
    """Takes whole lines of UTF-8 to `output.write`, which keeps a terminal safe."""

    def write(self, lines: memoryview) -> None:
        output.write(str(lines, "utf-8"))


def _refuse_options_for_text(context: typer.Context) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name not in _FOR_MODELS and source and source.name == "COMMANDLINE":
            context.fail(f"{option.opts[0]} is for text; a model's counts are written as they are.")


def _check_destination(path: Path | None, inputs: list[Path]) -> None:
    """Refuse, before the work, a path that cannot be saved to or that holds something else."""
    from foreword.text.layout import holds_counts

    if not path:
        return
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise ForewordError(f"Cannot save to {path}; name a file in a folder that exists.")
    if not path.is_file() or not path.stat().st_size:
        return
    if is_among(path, inputs):
        raise ForewordError(f"{path} is among the files to read; save the counts elsewhere.")
    if not holds_counts(path):
        raise ForewordError(
            f"{path} exists and is not a count file; choose another name, or delete it first."
        )
