"""Noticing text that was probably meant for another `lines` mode."""

from foreword.errors import log
from foreword.text.tokenizer import Tokenizer

_SAMPLE_BYTES = 1 << 15
_FEWEST_LINES = 20
_SENTENCE_ENDS = tuple(".!?…\"”'’):")


def notice_layout(name: str, text: bytes, tokenizer: Tokenizer) -> bool:
    """Give a notice if the start of a file does not look like sentences. Returns whether it did."""
    sample = text[:_SAMPLE_BYTES].decode(errors="ignore").split("\n")[:-1]
    lines = [line for line in map(str.rstrip, sample) if line]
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
