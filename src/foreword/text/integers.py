"""Reading and writing whole numbers inside kernels."""

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import signed, unsigned
from foreword.runtime.jit import inline

NOT_A_NUMBER = -1
LONGEST_INTEGER = 18
_ZERO = ord("0")


@inline
def read_integer(text: bytes, start: int, end: int) -> int:
    """The digits that fill text[start:end], or NOT_A_NUMBER."""
    value, is_valid = 0, start < end <= start + LONGEST_INTEGER
    for index in range(start, end):
        digit = signed(text[unsigned(index)]) - _ZERO
        is_valid &= (digit >= 0) & (digit <= 9)
        value = value * 10 + digit
    return value if is_valid else NOT_A_NUMBER


@inline
def write_integer(out: Array, at: int, value: int) -> int:
    """Write a number of 0 or more. Returns the end."""
    end, rest = at + 1, value // 10
    while rest:
        end, rest = end + 1, rest // 10
    for index in range(end - 1, at - 1, -1):
        out[unsigned(index)] = _ZERO + value % 10
        value //= 10
    return end
