"""Classes of characters, from Unicode's data, for kernels."""

import unicodedata
from typing import Any

import numpy as np
from numba.extending import overload

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import signed
from foreword.runtime.jit import inline
from foreword.text.events import TEXT_END, character_size

# The first three make up words.
LETTER, DIGIT, MARK, HAN, APOSTROPHE, STOP, CLOSER, BLANK, OTHER = range(9)

_BY_CATEGORY = {"L": LETTER, "N": DIGIT, "M": MARK, "Z": BLANK, "Pe": CLOSER, "Pf": CLOSER}
_LISTED = {
    APOSTROPHE: "'’ʼ",
    STOP: "!?…‼⁇⁈⁉。！？．｡؟۔।॥։።။។",
    CLOSER: '"“‘«*_',
    BLANK: " \t\n\r\v\f\0\x85",
    MARK: "\N{SOFT HYPHEN}\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}",
    HAN: "々〆〇",
}
_HAN_RANGES = [(0x3400, 0x4DC0), (0x4E00, 0xA000), (0xF900, 0xFB00), (0x20000, 0x40000)]
_LAST = 0x40000  # No letter lies beyond plane 3.


def _class_table() -> Array:
    categories = map(unicodedata.category, map(chr, range(0x20000)))
    table = np.full(_LAST + 1, OTHER, np.uint8)
    table[:0x20000] = [_BY_CATEGORY.get(c, _BY_CATEGORY.get(c[0], OTHER)) for c in categories]
    for first, last in _HAN_RANGES:
        table[first:last] = HAN
    for kind, characters in _LISTED.items():
        table[list(map(ord, characters))] = kind
    return table


def _class_of(code_point: int) -> int:
    raise TypeError("only kernels can call this")


@overload(_class_of, jit_options={"_nrt": False, "forceinline": True})  # type: ignore[untyped-decorator]
def _compile_class_of(code_point: Any) -> Any:
    # Built while compiling and cached inside the kernel, so no start-up pays for it.
    table = _class_table()

    def class_of(code_point: Any) -> Any:
        return signed(table[min(code_point, _LAST)])

    return class_of


@inline
def character_at(text: bytes, index: int) -> tuple[int, int]:
    """The class and the size in bytes of a character. The end of a text is BLANK."""
    if index >= len(text) or text[index] == TEXT_END:
        return BLANK, 1
    code_point, size = signed(text[index]), 1
    if code_point >= 0x80:
        size = character_size(code_point)
        code_point &= 0x7F >> size
        for following in range(index + 1, index + size):
            code_point = code_point << 6 | text[following] & 0x3F
    return _class_of(code_point), size
