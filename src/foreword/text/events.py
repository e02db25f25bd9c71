"""What a splitter finds in UTF-8 text: tokens and the breaks between them.

A splitter fills two arrays. A token is its start and its length in bytes. A break has length 0
and one of the codes below in place of a start. Looking tokens up replaces starts with ids.
"""

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import larger, load_eight, signed, smaller, unsigned
from foreword.runtime.jit import inline

# The ids that every vocabulary begins with.
UNKNOWN, START, END = range(3)
MARKERS = ("<unk>", "<s>", "</s>")
FIRST_WORD = len(MARKERS)

SPACE, SENTENCE_BREAK, LINE_BREAK, TEXT_BREAK = range(2**32 - 4, 2**32)

NEWLINE = ord("\n")
# No UTF-8 holds this byte, so it can end each of several texts in one buffer.
TEXT_END = 0xFF

_WHITE_SPACE_BITS = sum(1 << byte for byte in b" \t\n\r\v\f\0")
_UNKNOWN_KEY, _START_KEY, _END_KEY = (int.from_bytes(m.encode(), "little") for m in MARKERS)


@inline
def emit(starts: Array, lengths: Array, count: int, start: int, length: int) -> int:
    starts[count] = start
    lengths[count] = length
    return count + 1


@inline
def is_white_space(byte: int) -> bool:
    return (byte <= 32) & ((_WHITE_SPACE_BITS >> (byte & 63)) & 1 == 1)


@inline
def packed(text: bytes | Array, start: int, length: int) -> int:
    """Up to eight bytes of text as one number, the first byte lowest, padded with zeros."""
    if len(text) < 8:
        value = 0
        for index in range(min(length, 8)):
            value |= signed(text[start + index]) << 8 * index
        return value
    window = smaller(start, len(text) - 8)
    eight = signed(load_eight(text, window) >> unsigned(8 * (start - window) & 63))
    half = 4 * smaller(larger(length, 0), 8)  # A shift by 64 is undefined; two by 32 are not.
    return eight & ~(-1 << half << half)


@inline
def marker_length(text: bytes, start: int, any_case: bool) -> int:
    """The length of the literal <unk>, <s> or </s> at `start`, or 0."""
    ahead = packed(text, start, min(5, len(text) - start))
    if ahead & 0xFFFFFFFFFF | any_case * 0x20202000 == _UNKNOWN_KEY:
        return 5
    if ahead & 0xFFFFFFFF | any_case * 0x200000 == _END_KEY:
        return 4
    return 3 if ahead & 0xFFFFFF | any_case * 0x2000 == _START_KEY else 0


@inline
def character_size(first_byte: int) -> int:
    return 1 + (first_byte >= 0xC0) + (first_byte >= 0xE0) + (first_byte >= 0xF0)
