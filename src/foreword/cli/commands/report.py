"""`foreword report`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Option

from foreword.cli import lab_options, options, output


def report(
    texts: options.Texts,
    destination: Annotated[
        Path, Option("--output", "-o", metavar="FILE.html", help="Where to save the page.")
    ],
    seed: lab_options.Seed = 0,
    tokenizer: options.Tokenizer = "whitespace",
    lines: options.Lines = "stream",
    encoding: options.Encodings = None,
    errors: options.Errors = "strict",
    as_json: options.Json = False,
) -> None:
    """Save every analysis of the lab as one page.

    \b
    Examples:
      foreword report english.txt czech.txt -o report.html
      foreword report novel.txt --tokenizer words --lines wrapped -o report.html
    """
    from foreword.lab import exhibits, records, reporting, summary
    from foreword.lab.texts import open_texts

    lab_options.check_not_read(records.destination(destination, reporting.PAGE_SUFFIXES), texts)
    read = open_texts(texts, encoding or options.UTF8, errors)
    result = reporting.report(*read, seed=seed, tokenizer=tokenizer, lines=lines)
    result.save(destination)
    if as_json:
        output.write_json(result.to_json())
    else:
        for sentence in summary.overview(result):
            output.write(textwrap.fill(exhibits.printable(sentence), 100) + "\n")
    output.tell(f"Saved {destination} ({output.file_size(destination.stat().st_size)}).")
