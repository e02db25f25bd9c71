"""`foreword shrink`."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from foreword.cli import options, output, saving
from foreword.cli.opening import notice_starter, open_model
from foreword.errors import ForewordError
from foreword.shrinking.request import Method, Request, bytes_in

_METHODS = (
    "robust (default): suits any smoothing. entropy: Stolcke's, as SRILM prunes. "
    "weighted-difference: Seymore and Rosenfeld's."
)


def shrink(
    destination: options.Output,
    model: options.ModelPath = None,
    size: Annotated[
        str | None,
        Option("--size", metavar="SIZE", help="Make the best model within this, such as 1.4MB."),
    ] = None,
    ngrams: Annotated[
        int | None, Option("--ngrams", metavar="N", help="Keep this many n-grams in all.")
    ] = None,
    threshold: Annotated[
        float | None,
        Option("--threshold", metavar="T", help="Prune n-grams worth less, such as 1e-7."),
    ] = None,
    bits: Annotated[
        int | None, Option("--bits", metavar="N", help="Pack, with numbers of 2 to 16 bits.")
    ] = None,
    bloom: Annotated[
        float | None,
        Option("--bloom", metavar="RATE", help="Make a Bloom filter with this error rate."),
    ] = None,
    method: Annotated[Method | None, Option("--method", help=_METHODS)] = None,
    reestimate: Annotated[
        bool | None,
        Option(
            "--reestimate/--no-reestimate",
            help="Refit what stays under marginal constraints. By default only robust does.",
        ),
    ] = None,
    heldout: Annotated[
        Path | None,
        Option("--heldout", metavar="TEXT", help="Text to measure the loss on, and guide --size."),
    ] = None,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.HeldOutEncoding = options.UTF8,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Make a model smaller, and report what was lost.

    \b
    Examples:
      foreword shrink -m model.fw --size 1.4MB -o phone.fw
      foreword shrink -m model.fw --bits 8 -o packed.fw
      foreword shrink -m model.arpa --threshold 1e-7 -o pruned.arpa
    """
    try:
        limit = None if size is None else bytes_in(size)
        request = Request(limit, ngrams, threshold, bits, bloom, method, reestimate)
    except ForewordError as error:
        raise BadParameter(str(error)) from None
    _check_destination(destination, request, model, heldout)
    from foreword.models.shrinking import fulfil

    notice_starter(model)
    source = open_model(model, tokenizer, lines)
    shrunk = fulfil(source, request, heldout, encoding, errors)
    report = saving.save(shrunk.model, destination)
    report["before"] = {"ngrams": source.ngrams, "vocabulary": len(source.vocabulary)}
    report["lost_text"] = shrunk.lost_text
    if shrunk.perplexities:
        report["before"]["perplexity"], report["perplexity"] = shrunk.perplexities
    if as_json:
        output.write_json(report)
    else:
        _write_losses(report)
        saving.tell_saved(report)


def _check_destination(path: Path, request: Request, model: Path | None, text: Path | None) -> None:
    from foreword.formats.files import names_arpa

    saving.check_destination(path, [text] if text else [])
    saving.check_not_among(path, [model] if model else [], "the model to shrink")
    if names_arpa(path) and (request.size, request.bits, request.bloom) != (None, None, None):
        raise ForewordError(
            "--size, --bits and --bloom make packed files, which ARPA is not; save as .fw, or "
            "prune with --ngrams or --threshold."
        )


def _write_losses(report: dict[str, Any]) -> None:
    before, after = report["before"]["ngrams"], report["ngrams"]
    rows = [["", "Before", "After"]]
    for order, (old, new) in enumerate(zip(before, [*after, *[0] * len(before)], strict=False), 1):
        rows.append([f"{order}-grams", f"{old:,}", f"{new:,}"])
    if "perplexity" in report:
        rows.append(["Perplexity", *(f"{r['perplexity']:.2f}" for r in (report["before"], report))])
    output.write_table(rows, "<>>")
    if lost := report["before"]["vocabulary"] - report["vocabulary"]:
        share = report["lost_text"]
        output.write(
            f"Dropped {output.counted(lost, 'word')}, about {share:.1%} of running text.\n"
        )
    if "bits" in report:
        output.write(f"Probabilities are rounded to {report['bits']} bits.\n")
