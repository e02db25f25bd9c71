"""Reading and writing decimal numbers inside kernels."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import choose, signed, unsigned
from foreword.runtime.jit import inline, subroutine
from foreword.text.events import packed

# Each is exact as a float64, so one division or product rounds correctly.
_POWERS: Array = 10.0 ** np.arange(23)
_PLUS, _MINUS, _POINT, _ZERO, _LOWER_E = b"+-.0e"
_LOWER_CASE = 0x2020202020202020
_INF = int.from_bytes(b"inf     ", "little")
_INFINITY = int.from_bytes(b"infinity", "little")
_FULL = 10**17
_TEN = unsigned(10)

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


@subroutine
def read_decimal(text: bytes, start: int, end: int) -> float:
    """The number that fills text[start:end], or NaN."""
    sign, first = _read_sign(text, start, end)
    digits, index, exponent = _read_digits(text, first, end, 0)
    length = index - first
    if index < end and text[index] == _POINT:
        point = index + 1
        digits, index, dropped = _read_digits(text, point, end, digits)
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


@subroutine
def write_decimal(out: Array, at: int, value: float) -> int:
    """Write `value` with the digits, at most nine, that read back as it. Returns the end."""
    size = abs(value * _POWERS[0])  # As a float64.
    if not size < 1e9:
        size = -LOG_ZERO
    places = 8 + (size < 1) - (size >= 10)  # Enough for nine significant digits, but for extremes.
    while size * _POWERS[places] < 1e8 and places < len(_POWERS) - 1 and size:
        places += 1
    while size * _POWERS[places] >= 1e9:
        places -= 1
    for _ in range(2):
        fewer = max(places - 1, 0)
        rounded = np.rint(size * _POWERS[fewer]) / _POWERS[fewer]
        places = choose(np.float32(rounded) == np.float32(size), fewer, places)
    digits = unsigned(np.rint(size * _POWERS[places]))
    while places and not digits % _TEN:
        digits, places = digits // _TEN, places - 1

    out[at] = _MINUS
    at += (value < 0) & (digits > 0)
    whole = 1
    while digits >= _POWERS[min(places + whole, 10)]:
        whole += 1
    end: int = at + whole + places + (places > 0)
    out[at + whole] = _POINT
    for place in range(whole + places):
        out[unsigned(end - 1 - place - (0 < places <= place))] = _ZERO + signed(digits % _TEN)
        digits = digits // _TEN
    return end
