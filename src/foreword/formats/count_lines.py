"""Parsing the lines of a count file. Every layout is first rewritten as SRILM's: words, count."""

from typing import NamedTuple

import numpy as np

from foreword.counts.trie import MAX_ORDER
from foreword.formats.decimals import read_decimal
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import copy_bytes, signed, unsigned
from foreword.runtime.jit import inline, kernel, subroutine
from foreword.text.events import NEWLINE, is_white_space
from foreword.text.integers import LONGEST_INTEGER, NOT_A_NUMBER, read_integer, write_integer
from foreword.text.splitting import event_arrays, split_on_white_space

PLAIN, TABLE, BOOKS_2, BOOKS_3 = range(4)

_TAB, _SPACE, _QUOTE, _COMMA, _POINT = b'\t ",.'
_LARGEST = 10**LONGEST_INTEGER
_FIELDS, _COUNT, _LENGTH = range(1, 4)
_FAULTS = {
    _FIELDS: "expected {expected}",
    _COUNT: "the count is not a whole number of up to 18 digits; expected {expected}",
    _LENGTH: f"an n-gram may have {MAX_ORDER} words at most",
}
_EXPECTED = {
    PLAIN: "words, then their count",
    TABLE: "an n-gram and its count, in the same columns as above",
    BOOKS_2: "an n-gram, a year, a count and a number of books, with tabs between",
    BOOKS_3: "an n-gram, then a tab and year,count,books for each year",
}


class Layout(NamedTuple):
    kind: int
    delimiter: int = _TAB
    ngram_column: int = 0
    count_column: int = 1
    columns: int = 2


class CountLineError(Exception):
    """The arguments are the line's index within its block, and what is wrong with it."""


class CountLines(NamedTuple):
    text: bytes
    starts: Array  # Of the words in `text`, entry after entry.
    lengths: Array
    orders: Array
    counts: Array


def parse_counts(text: bytes, layout: Layout) -> CountLines:
    """Parse whole lines, passing over blank ones."""

    def check(line: int, fault: int) -> None:
        if fault:
            raise CountLineError(line, _FAULTS[fault].format(expected=_EXPECTED[layout.kind]))

    if layout.kind != PLAIN:
        plain = np.empty(4 * len(text), np.uint8)  # 9e17 grows to 18 digits.
        size, *outcome = (_rewrite_table if layout.kind == TABLE else _rewrite_books)(
            text, layout, plain
        )
        check(*outcome)
        text = plain[:size].tobytes()
    starts, lengths = event_arrays(text)
    room = len(text) // 4 + 1
    orders, counts = np.empty(room, np.uint8), np.empty(room, np.int64)
    entries, words, *outcome = _parse(text, starts, lengths, orders, counts)
    check(*outcome)
    return CountLines(text, starts[:words], lengths[:words], orders[:entries], counts[:entries])


@inline
def _read_count(text: bytes, start: int, end: int) -> int:
    count = read_integer(text, start, end)
    return _read_as_decimal(text, start, end) if count == NOT_A_NUMBER else count


@subroutine
def _read_as_decimal(text: bytes, start: int, end: int) -> int:
    """12.0 and 1.2e+07 are whole numbers, but 12.000 may mean twelve thousand."""
    value = read_decimal(text, start, end)
    is_grouped = end - start > 4 and text[end - 4] == _POINT and text[end - 2] | 0x20 != 0x65
    is_whole = 0 <= value < _LARGEST and value == np.floor(value)
    return int(value) if is_whole and not is_grouped else NOT_A_NUMBER


@subroutine
def _has_stray_tab(text: bytes, starts: Array, first: int, last: int) -> bool:
    """Whether a line has tabs, but none before its last token: `a⇥1 200`, or `in 1990⇥`."""
    index, has_tab = signed(starts[first]), False
    while text[unsigned(index)] != NEWLINE:
        if text[unsigned(index)] == _TAB:
            if starts[last - 2] < index < starts[last - 1]:
                return False
            has_tab = True
        index += 1
    return has_tab


@kernel
def _parse(
    text: bytes, starts: Array, lengths: Array, orders: Array, counts: Array
) -> tuple[int, int, int, int]:
    """Leave only the words in `starts` and `lengths`. Returns entries, words, line and fault."""
    events = split_on_white_space(text, starts, lengths)
    entries = words = line = first = 0
    while first < events:
        last = first
        while last < events and lengths[unsigned(last)]:
            last += 1
        if last > first:
            order, start = last - first - 1, signed(starts[unsigned(last - 1)])
            count = _read_count(text, start, start + lengths[unsigned(last - 1)])
            if not order:
                return entries, words, line, _FIELDS
            if text[unsigned(start - 1)] != _TAB and _has_stray_tab(text, starts, first, last):
                return entries, words, line, _COUNT
            if count == NOT_A_NUMBER or order > MAX_ORDER:
                return entries, words, line, _COUNT if count == NOT_A_NUMBER else _LENGTH
            orders[unsigned(entries)], counts[unsigned(entries)] = order, count
            for offset in range(order):
                source, target = unsigned(first + offset), unsigned(words + offset)
                starts[target], lengths[target] = starts[source], lengths[source]
            entries, words = entries + 1, words + order
        first, line = last + 1, line + 1
    return entries, words, line, 0


@inline
def _field_end(text: bytes, index: int, delimiter: int) -> int:
    while text[unsigned(index)] != delimiter and text[unsigned(index)] != NEWLINE:
        index += 1
    return index


@inline
def _end_entry(out: Array, at: int, count: int) -> int:
    out[at] = _TAB
    at = write_integer(out, at + 1, count)
    out[at] = NEWLINE
    return at + 1


@subroutine
def _next_field(text: bytes, start: int, delimiter: int) -> tuple[int, int, bool, int]:
    """A field's range without its padding and quotes, whether it had quotes, and its end."""
    while text[start] == _SPACE:
        start += 1
    if text[start] == _QUOTE:
        index = start + 1
        while text[index] != NEWLINE and (text[index] != _QUOTE or text[index + 1] == _QUOTE):
            index += 1 + (text[index] == _QUOTE)
        if text[index] == _QUOTE:
            end = index + 1
            while text[end] == _SPACE:
                end += 1
            if text[end] == delimiter or text[end] == NEWLINE:
                return start + 1, index, True, end
    last = end = _field_end(text, start, delimiter)
    while last > start and is_white_space(text[last - 1]):
        last -= 1
    return start, last, False, end


@kernel
def _rewrite_table(text: bytes, layout: Layout, out: Array) -> tuple[int, int, int]:
    """Returns the size written, then a line and its fault."""
    index = at = line = 0
    while index < len(text):
        opening, column, count, is_blank, goes_on = at, 0, NOT_A_NUMBER, True, True
        while goes_on:
            first, last, is_quoted, end = _next_field(text, index, layout.delimiter)
            is_blank &= first == last
            if column >= layout.columns and first < last:
                return at, line, _FIELDS
            if column == layout.count_column:
                count = _read_count(text, first, last)
            while column == layout.ngram_column and first < last:
                out[unsigned(at)] = text[unsigned(first)]
                first += 1 + (is_quoted & (text[unsigned(first)] == _QUOTE))
                at += 1
            index, column, goes_on = end + 1, column + 1, text[end] != NEWLINE
        if is_blank:
            out[at] = NEWLINE
            at += 1
        elif count == NOT_A_NUMBER or at == opening:
            return at, line, _FIELDS if at == opening else _COUNT
        else:
            at = _end_entry(out, at, count)
        line += 1
    return at, line, 0


@inline
def _sum_years(text: bytes, index: int, kind: int) -> tuple[int, int]:
    """The count of a line's years, from the tab after its n-gram, and where the line ends."""
    total, between = 0, _TAB if kind == BOOKS_2 else _COMMA
    while text[index] == _TAB and text[index + 1] != NEWLINE:
        start = _field_end(text, index + 1, between) + 1
        if text[start - 1] == NEWLINE:
            return NOT_A_NUMBER, index
        end = _field_end(text, start, between)
        count = read_integer(text, start, end)
        total += count
        if count == NOT_A_NUMBER or total >= _LARGEST or text[end] == NEWLINE:
            return NOT_A_NUMBER, index
        index = _field_end(text, end + 1, NEWLINE if kind == BOOKS_2 else _TAB)
    return total, _field_end(text, index, NEWLINE)


@inline
def _starts_with(text: bytes, index: int, start: int, end: int) -> bool:
    """Whether text[start:end], which holds no newline, comes again at `index`."""
    while start < end and text[unsigned(index)] == text[unsigned(start)]:
        index, start = index + 1, start + 1
    return start == end


@kernel
def _rewrite_books(text: bytes, layout: Layout, out: Array) -> tuple[int, int, int]:
    """As `_rewrite_table`. Neighbouring lines for one n-gram become one line."""
    index = at = line = 0
    while index < len(text):
        start = index
        while text[start] != NEWLINE and is_white_space(text[start]):
            start += 1
        if text[start] == NEWLINE:
            index, line = start + 1, line + 1
            continue
        start, tab = index, _field_end(text, index, _TAB)
        if text[tab] != _TAB or tab == start:
            return at, line, _FIELDS
        total = 0
        while index < len(text) and _starts_with(text, index, start, tab + 1):
            count, end = _sum_years(text, index + tab - start, layout.kind)
            total += count
            if count == NOT_A_NUMBER or total >= _LARGEST:
                return at, line, _COUNT
            index, line = end + 1, line + 1
        copy_bytes(out, at, text, start, tab - start)
        at = _end_entry(out, at + tab - start, total)
    return at, line, 0
