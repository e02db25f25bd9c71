"""Results to standard output; notices to standard error."""

import json
import logging
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from foreword.errors import ForewordError, log

PIPE_CLOSED = 141  # What a shell reports for a program that SIGPIPE ended.

# What a terminal would obey instead of showing: controls, and overrides of the text's direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    r"""Text with its control characters, but for tab and newline, spelt out as JSON spells them.

    >>> print(visible("\x1b[2Jfox"))
    \u001b[2Jfox
    """
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write(text: str) -> None:
    """Print a result: exactly to a file or a pipe, and harmlessly to a terminal."""
    try:
        sys.stdout.write(visible(text) if sys.stdout.isatty() else text)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(PIPE_CLOSED) from None
        raise ForewordError(
            f"Cannot write the results: {error.strerror}. Send them elsewhere."
        ) from error


def write_table(rows: Sequence[Sequence[str]], alignment: str) -> None:
    """Print rows in columns. `alignment` has a `<` or a `>` for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map("{:{}{}}".format, row, alignment, widths)).rstrip(" ") for row in rows)
    write("".join(f"{line}\n" for line in lines))


def write_json(value: Any) -> None:
    write(_json(value) + "\n")


def write_json_array(batches: Iterable[list[Any]]) -> None:
    """Print one array, a batch of its items at a time. A failure leaves it unclosed."""
    opening = "["
    for batch in filter(None, batches):
        write(opening + _json(batch)[1:-1])
        opening = ",\n"
    write("[]\n" if opening == "[" else "]\n")


def _json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, check_circular=False)
    except ValueError:
        return json.dumps(_finite(value), ensure_ascii=False)


def _finite(value: Any) -> Any:
    """`value` with None for each infinity and NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "word"), counted(1200, "word")
    ('1 word', '1,200 words')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def file_size(size: float) -> str:
    """
    >>> file_size(950), file_size(1_400_000)
    ('950 bytes', '1.4 MB')
    """
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size} bytes"


def tell(message: str) -> None:
    """Print one line to standard error."""
    sys.stderr.write(visible(message).replace("\n", "\\n") + "\n")


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def notices() -> Iterator[None]:
    """Print what the library logs."""
    handler, level = _Teller(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
