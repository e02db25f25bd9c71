"""`foreword score`."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Annotated, Any

import typer

import foreword
from foreword.cli import options, output
from foreword.cli.opening import notice_starter, open_model
from foreword.cli.progress import rows_as_progress

Batches = Iterable[list[str]]


def score(
    texts: options.Texts,
    model_path: options.ModelPath = None,
    words: Annotated[
        bool, typer.Option("--words", help="A row for each token, with its surprisal in bits.")
    ] = False,
    tokenizer: options.ModelTokenizer = None,
    lines: options.ModelLines = None,
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Give each line of a text its log10 probability.

    A row holds the score, a tab and the line. Each line is scored alone, blank ones too.

    \b
    Examples:
      foreword score -m model.fw test.txt
      echo "thank you very much" | foreword score --words -
    """
    from foreword.text.sources import read_lines, text_files

    batches = read_lines(text_files(texts, encoding or options.UTF8, errors))
    model = open_model(model_path, tokenizer, lines)
    notice_starter(model_path)
    with rows_as_progress():
        if as_json:
            output.write_json_array(_records(model, batches, words))
        else:
            for rows in (_word_rows if words else _line_rows)(model, batches):
                output.write(rows)


def _line_rows(model: "foreword.LanguageModel", batches: Batches) -> Iterator[str]:
    for lines in batches:
        yield "".join(
            map("%.6f\t%s\n".__mod__, zip(model.score(lines).tolist(), lines, strict=True))
        )


def _word_rows(model: "foreword.LanguageModel", batches: Batches) -> Iterator[str]:
    header, numbers = "line\tbits\tlog10\tngram\toov\tword\n", count(1)
    for lines in batches:
        yield header + "".join(
            f"{number}\t{t.surprisal:.3f}\t{t.log_probability:.4f}\t{t.ngram_length}\t"
            f"{t.oov:d}\t{t.text.strip() or t.word}\n"
            for tokens, number in zip(model.score_tokens(lines), numbers, strict=False)
            for t in tokens
        )
        header = ""


def _records(
    model: "foreword.LanguageModel", batches: Batches, with_words: bool
) -> Iterator[list[dict[str, Any]]]:
    numbers = count(1)
    for lines in batches:
        records = [
            {"line": number, "log_probability": total, "text": text}
            for text, total, number in zip(
                lines, model.score(lines).tolist(), numbers, strict=False
            )
        ]
        if with_words:
            for record, tokens in zip(records, model.score_tokens(lines), strict=True):
                record["words"] = [{**t._asdict(), "surprisal": t.surprisal} for t in tokens]
        yield records
