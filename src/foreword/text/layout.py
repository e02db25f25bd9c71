"""Noticing text that was probably meant for another `lines` mode, or is not text but counts."""

import re
from pathlib import Path

from foreword.errors import ForewordError, log
from foreword.text.reading import TextFile
from foreword.text.tokenizer import Tokenizer

_SAMPLE_BYTES = 1 << 15
_FEWEST_LINES, _FEWEST_ENTRIES = 20, 5
# Up to seven words, then numbers: after a tab, after a comma, or alone after a space.
_ENTRY = re.compile(r"\S+( \S+){0,6}((\t[\d,]+)+|([,;][\d.]+){1,3}| \d+)")
_SENTENCE_ENDS = tuple(".!?…\"”'’):")


def notice_layout(name: str, text: bytes, tokenizer: Tokenizer) -> bool:
    """Give a notice if the start of a file does not look like sentences. Returns whether it did."""
    sample = text[:_SAMPLE_BYTES].decode(errors="ignore").split("\n")[:-1]
    lines = [line for line in map(str.rstrip, sample) if line]
    if _lists_counts(lines):
        log.warning(
            "%s seems to list n-grams with their counts, but is read as text. "
            "To read it as counts, pass --from-counts.",
            name,
        )
        return True
    if tokenizer.lines != "sentence" or len(lines) < _FEWEST_LINES:
        return False
    if tokenizer.name != "characters" and _has_a_token_a_line(lines):
        log.warning(
            "%s seems to have one token a line, so each is read as a sentence. "
            "To read it as running text, pass --lines stream.",
            name,
        )
    elif _is_hard_wrapped(lines):
        log.warning(
            "%s seems to be hard-wrapped, so line breaks cut its sentences. "
            "To join the lines of each paragraph, pass --lines wrapped.",
            name,
        )
    else:
        return False
    return True


def holds_counts(path: Path) -> bool:
    """Whether a file starts as the count files that Foreword writes do."""
    try:
        text = next(TextFile(path).blocks(), b"")
    except ForewordError:
        return False
    return all(re.fullmatch(rb"[^\t]+\t\d+", line) for line in text.split(b"\n", 100)[:-1])


def _lists_counts(lines: list[str]) -> bool:
    entries = [line for line in lines[1:] if len(line) < 200 or "\t" in line]
    entries = [line for line in entries if _ENTRY.fullmatch(line)]
    # A sequence of numbers is text.
    has_words = not all(line.replace(" ", "").isdecimal() for line in entries)
    return has_words and len(entries) >= max(_FEWEST_ENTRIES, 0.95 * (len(lines) - 1))


def _has_a_token_a_line(lines: list[str]) -> bool:
    # The limit on length spares sentences in scripts that have no spaces.
    lone = sum(len(line.split()) == 1 and len(line.encode()) <= 24 for line in lines)
    return lone >= 0.9 * len(lines)


def _is_hard_wrapped(lines: list[str]) -> bool:
    """Whether most lines run up to one margin and stop in mid-sentence."""
    margin = sorted(map(len, lines))[len(lines) * 95 // 100]
    full = sum(
        0.8 * margin <= len(line) <= margin and " " in line and not line.endswith(_SENTENCE_ENDS)
        for line in lines
    )
    return 40 <= margin <= 132 and full >= 0.5 * len(lines)
