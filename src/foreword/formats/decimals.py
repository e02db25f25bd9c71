"""Reading and writing decimal numbers inside kernels."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import (
    bit_length,
    choose,
    larger,
    lowest_one,
    signed,
    store_eight,
    unsigned,
)
from foreword.runtime.jit import inline, subroutine
from foreword.text.events import packed

# Each is exact as a float64, so one division or product rounds correctly.
_POWERS: Array = 10.0 ** np.arange(23)
_PLUS, _MINUS, _POINT, _ZERO, _LOWER_E = b"+-.0e"
_LOWER_CASE = 0x2020202020202020
_INF = int.from_bytes(b"inf     ", "little")
_INFINITY = int.from_bytes(b"infinity", "little")
_ZEROS = int.from_bytes(b"00000000")
_WHOLE_POWERS: Array = 10 ** np.arange(17, dtype=np.int64)
_FULL = 10**17

LONGEST_NUMBER = 32
# What ARPA files write for the logarithm of zero.
LOG_ZERO = -99.0


@inline
def _read_sign(text: bytes, index: int, end: int) -> tuple[int, int]:
    byte = text[index] if index < end else 0
    return 1 - 2 * (byte == _MINUS), index + ((byte == _MINUS) | (byte == _PLUS))


@inline
def _read_digits(text: bytes, index: int, end: int, value: int) -> tuple[int, int, int]:
    """Append digits to `value`. Returns it, the index after them and how many did not fit."""
    dropped = 0
    while index < end and np.uint8(text[unsigned(index)] - _ZERO) < 10:
        if value < _FULL:
            value = value * 10 + text[unsigned(index)] - _ZERO
        else:
            dropped += 1
        index += 1
    return value, index, dropped


@inline
def _read_up_to_eight(text: bytes, index: int, end: int, value: int) -> tuple[int, int]:
    """Append digits with no branch, by summing neighbours, then pairs, then fours."""
    digits = packed(text, index, end - index) ^ _ZEROS
    count = lowest_one((digits | digits + 0x0606060606060606) & ~0x0F0F0F0F0F0F0F0F) >> 3
    digits = digits << 32 - 4 * count << 32 - 4 * count
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF
    appended = (digits & 0xFFFF) * 10000 + (digits >> 32)
    return value * _WHOLE_POWERS[unsigned(count)] + appended, index + count


@inline
def read_decimal(text: bytes, start: int, end: int) -> float:
    """The number that fills text[start:end], or NaN."""
    sign, first = _read_sign(text, start, end)
    digits, index, exponent = _read_digits(text, first, end, 0)
    length = index - first
    if index < end and text[index] == _POINT:
        point = index = index + 1
        if digits < 100:  # The usual case: sixteen more fit, and their number is hard to guess.
            digits, index = _read_up_to_eight(text, index, end, digits)
            digits, index = _read_up_to_eight(text, index, end, digits)
        digits, index, dropped = _read_digits(text, index, end, digits)
        exponent -= index - point - dropped
        length += index - point
    if not length:
        word = packed(text, first, end - first) | _LOWER_CASE
        return sign * np.inf if end - first <= 8 and word in (_INF, _INFINITY) else np.nan
    if index + 1 < end and text[index] | 0x20 == _LOWER_E:
        exponent_sign, first = _read_sign(text, index + 1, end)
        written, index, _ = _read_digits(text, first, end, 0)
        exponent += exponent_sign * min(written, 99)
        index -= index == first
    if index != end:
        return np.nan
    if -len(_POWERS) < exponent <= 0:
        return float(sign * digits / _POWERS[-exponent])
    return float(sign * digits * 10.0 ** float(exponent))


@inline
def _eight_digits(number: int) -> int:
    """A number below 10^8 as a digit a byte, the first lowest: split in fours, pairs, then ones.

    Each product and shift is a division, by 10000, 100 and 10.
    """
    upper = number * 109951163 >> 40
    fours = upper | number - upper * 10000 << 32
    hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F
    pairs = hundreds | fours - hundreds * 100 << 16
    tens = (pairs * 103 >> 10) & 0x000F000F000F000F
    return tens | pairs - tens * 10 << 8


@inline
def _decimal_places(size: float) -> int:
    """Enough for seven significant digits or, if those do not read back, for eight or nine."""
    most = 8 + (size < 1) + (size < 0.1) + (size < 0.01) - (size >= 10)
    while (size * _POWERS[most] < 1e8) & (size > 0) & (most < len(_POWERS) - 1):
        most += 1
    while size * _POWERS[most] >= 1e9:
        most -= 1
    places = most
    for fewer in (max(most - 1, 0), max(most - 2, 0)):
        rounded = np.rint(size * _POWERS[fewer]) / _POWERS[fewer]
        places = choose(np.float32(rounded) == np.float32(size), fewer, places)
    return places


@subroutine
def write_decimal(out: Array, at: int, value: float) -> int:
    """Write a float32 so that it reads back the same. Returns the end.

    It may scribble on up to LONGEST_NUMBER bytes from `at`.
    """
    size = abs(value * _POWERS[0])  # As a float64.
    if not size < 1e8:
        size = -LOG_ZERO
    places = _decimal_places(size)
    whole, zeros = signed(size), larger(places - 16, 0)
    fraction = signed(np.rint((size - whole) * _POWERS[unsigned(places)]))
    fraction *= _WHOLE_POWERS[unsigned(16 - places + zeros)]

    out[unsigned(at)] = _MINUS
    at += (value < 0) & (whole | fraction != 0)
    text = _eight_digits(whole)
    leading = lowest_one(text | 1 << 56) >> 3
    store_eight(out, at, (text | _ZEROS) >> 8 * leading)
    point = at + 8 - leading
    store_eight(out, point, _ZEROS & ~0xFF | _POINT)
    upper = signed(unsigned(fraction) // unsigned(10**8))
    high, low = _eight_digits(upper), _eight_digits(fraction - upper * 10**8)
    at = point + 1 + zeros
    store_eight(out, at, high | _ZEROS)
    store_eight(out, at + 8, low | _ZEROS)
    bits = choose(low != 0, 64 + bit_length(low), bit_length(high))
    return signed(choose(fraction != 0, at + (bits + 7 >> 3), point))
