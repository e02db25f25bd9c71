"""Parsing the lines of an ARPA file's body."""

from typing import NamedTuple

import numpy as np

from foreword.formats.decimals import read_decimal
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import VECTOR_BYTES, lanes_within, lowest_one, signed, unsigned
from foreword.runtime.jit import kernel
from foreword.text.events import NEWLINE, is_white_space
from foreword.text.splitting import event_arrays, split_on_white_space
from foreword.text.word_table import WordTable, look_up

NOT_LISTED = 2**32 - 1

_BACKSLASH = ord("\\")
# Some tools' rounding leaves a certain word just above log 1.
_ROUNDING = 1e-3
_FIELDS, _PROBABILITY, _BACKOFF = range(1, 4)
_FAULTS = {
    _FIELDS: "expected a log probability, {order} word(s) and perhaps a back-off weight",
    _PROBABILITY: "the first field is not a log10 probability, a number of 0 or less",
    _BACKOFF: "expected {order} word(s), then a number or nothing",
}


class LineError(Exception):
    """The arguments are the entry's index within its block, and what is wrong with it."""


class Lines(NamedTuple):
    starts: Array  # Of the words, `order` to an entry.
    lengths: Array
    log_probability: Array
    log_backoff: Array

    @property
    def size(self) -> int:
        return len(self.log_probability)


def parse_lines(text: bytes, order: int) -> Lines:
    """Parse whole lines, passing over blank ones."""
    starts, lengths = event_arrays(text)
    values = np.empty((2, len(text) // (2 * order + 2) + 1), np.float32)
    count, fault = _parse(text, order, starts, lengths, values[0], values[1])
    if fault:
        raise LineError(count, _FAULTS[fault].format(order=order))
    return Lines(starts[: count * order], lengths[: count * order], *values[:, :count])


@kernel
def _parse(
    text: bytes, order: int, starts: Array, lengths: Array, probability: Array, backoff: Array
) -> tuple[int, int]:
    """Leave only the words in `starts` and `lengths`. Returns the entries read and any fault."""
    events = split_on_white_space(text, starts, lengths)
    count = first = 0
    while first < events:
        last = first
        while last < events and lengths[last]:
            last += 1
        if last > first:
            if not order < last - first <= order + 2:
                return count, _FIELDS
            start = signed(starts[first])
            value = read_decimal(text, start, start + lengths[first])
            if not value <= _ROUNDING:
                return count, _PROBABILITY
            probability[count], backoff[count] = min(value, 0.0), 0.0
            if last - first == order + 2:
                start = signed(starts[last - 1])
                backoff[count] = read_decimal(text, start, start + lengths[last - 1])
                if not backoff[count] < np.inf:
                    return count, _BACKOFF
            for offset in range(order):
                source, target = unsigned(first + 1 + offset), unsigned(count * order + offset)
                starts[target], lengths[target] = starts[source], lengths[source]
            count += 1
        first = last + 1
    return count, 0


@kernel
def look_up_listed(table: WordTable, text: bytes, starts: Array, lengths: Array) -> None:
    look_up(table, text, starts, lengths, NOT_LISTED)


@kernel
def find_heading(text: bytes, start: int) -> int:
    """The first backslash from `start` on that opens a line, or the length of the text."""
    index = start
    while index < len(text):
        if index + VECTOR_BYTES <= len(text):
            index += min(lowest_one(lanes_within(text, index, _BACKSLASH, 0)), VECTOR_BYTES - 1)
        if text[index] == _BACKSLASH:
            before = index - 1
            while before >= 0 and text[before] != NEWLINE and is_white_space(text[before]):
                before -= 1
            if before < 0 or text[before] == NEWLINE:
                return index
        index += 1
    return len(text)
