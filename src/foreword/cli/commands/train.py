"""`foreword train`, and `foreword smooth`, which starts from a model's counts."""

import time
from pathlib import Path
from typing import Annotated

import typer

import foreword
from foreword.cli import count_options as counter
from foreword.cli import options, output, saving
from foreword.cli import smoothing_options as smoother


def train(
    texts: options.Texts,
    destination: options.Output,
    order: options.Order = 5,
    smoothing: smoother.Smoothing = "modified-kneser-ney",
    tokenizer: options.Tokenizer = "words",
    lines: options.Lines = "sentence",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    heldout: smoother.HeldOut = None,
    k: smoother.K = None,
    discounts: smoother.Discounts = None,
    weights: smoother.Weights = None,
    buckets: smoother.Buckets = None,
    factors: smoother.Factors = None,
    prune: smoother.Prune = None,
    cutoff: smoother.Cutoff = None,
    rules: smoother.Rules = None,
    assumed_vocabulary: smoother.AssumedVocabulary = None,
    min_count: counter.MinCount = 1,
    vocabulary_size: counter.VocabularySize = None,
    vocabulary: counter.Vocabulary = None,
    closed_vocabulary: counter.ClosedVocabulary = False,
    padding: counter.Padding = "single",
    weighted: counter.Weighted = False,
    from_counts: counter.FromCounts = False,
    as_json: options.Json = False,
) -> None:
    """Train a model on text.

    The default smoothing is the best for nearly every purpose.

    \b
    Examples:
      foreword train corpus.txt -o model.fw
      foreword train tokens.txt.gz --order 3 --tokenizer whitespace -o model.arpa
      foreword train corpus.txt --smoothing katz --prune 0,0,1 -o small.fw
    """
    from foreword.text.sources import text_files

    started = time.perf_counter()
    encodings = encoding or options.UTF8
    read = [file.path for file in text_files(texts, encodings)]
    _check_destination(destination, smoothing, [*read, heldout, vocabulary])
    model = foreword.train(
        texts,
        order,
        smoothing,
        tokenizer,
        lines=lines,
        encoding=encodings,
        errors=errors,
        heldout=heldout,
        k=k,
        discounts=discounts,
        weights=weights,
        buckets=buckets,
        factors=factors,
        prune=prune,
        cutoff=cutoff,
        rules=rules,
        assumed_vocabulary=assumed_vocabulary,
        min_count=min_count,
        vocabulary_size=vocabulary_size,
        vocabulary=vocabulary,
        closed_vocabulary=closed_vocabulary,
        padding=padding,
        weighted=weighted,
        from_counts=from_counts,
    )
    _save(model, destination, started, as_json)


def smooth(
    model_path: options.TrainedModel,
    destination: options.Output,
    order: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="An order lower than the model's.")
    ] = None,
    smoothing: smoother.Smoothing = "modified-kneser-ney",
    heldout: smoother.HeldOut = None,
    k: smoother.K = None,
    discounts: smoother.Discounts = None,
    weights: smoother.Weights = None,
    buckets: smoother.Buckets = None,
    factors: smoother.Factors = None,
    prune: smoother.Prune = None,
    cutoff: smoother.Cutoff = None,
    rules: smoother.Rules = None,
    assumed_vocabulary: smoother.AssumedVocabulary = None,
    encoding: options.HeldOutEncoding = options.UTF8,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Smooth a model's counts anew, without counting again.

    \b
    Example:
      foreword smooth -m model.fw --smoothing witten-bell --order 3 -o other.fw
    """
    started = time.perf_counter()
    _check_destination(destination, smoothing, [heldout])
    model = foreword.smooth(
        foreword.load(model_path),
        smoothing,
        order=order,
        encoding=encoding,
        errors=errors,
        heldout=heldout,
        k=k,
        discounts=discounts,
        weights=weights,
        buckets=buckets,
        factors=factors,
        prune=prune,
        cutoff=cutoff,
        rules=rules,
        assumed_vocabulary=assumed_vocabulary,
    )
    _save(model, destination, started, as_json)


def _check_destination(destination: Path, smoothing: str, read: list[Path | None]) -> None:
    from foreword.formats.files import check_fits_arpa, names_arpa

    saving.check_destination(destination, filter(None, read))
    if names_arpa(destination):
        check_fits_arpa(smoothing)


def _save(model: "foreword.Model", destination: Path, started: float, as_json: bool) -> None:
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
