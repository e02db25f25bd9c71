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
_INITIAL = 16  # A flag beside the class.
_ALPHABETS_END = "\u0530"  # Latin, Greek and Cyrillic come before this.


def _is_one_letter(character: str) -> bool:
    """Whether a letter folds to one of an alphabet, whichever way its accents are encoded."""
    parts = unicodedata.normalize("NFD", character.casefold())
    return parts[0] < _ALPHABETS_END and all(map(unicodedata.combining, parts[1:]))


def _class_table() -> Array:
    categories = map(unicodedata.category, map(chr, range(0x20000)))
    table = np.full(_LAST + 1, OTHER, np.uint8)
    table[:0x20000] = [_BY_CATEGORY.get(c, _BY_CATEGORY.get(c[0], OTHER)) for c in categories]
    for first, last in _HAN_RANGES:
        table[first:last] = HAN
    for kind, characters in _LISTED.items():
        table[list(map(ord, characters))] = kind
    letters = np.flatnonzero(table[:0x10000] == LETTER)
    table[letters[[_is_one_letter(chr(letter)) for letter in letters]]] |= _INITIAL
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
    entry, size = _entry_at(text, index)
    return entry & ~_INITIAL, size


@inline
def can_be_initial(text: bytes, index: int) -> bool:
    """Whether a character can stand for a name. Scripts of syllables have no initials."""
    return _entry_at(text, index)[0] >= _INITIAL


@inline
def _entry_at(text: bytes, index: int) -> tuple[int, int]:
    if index >= len(text) or text[index] == TEXT_END:
        return BLANK, 1
    code_point, size = signed(text[index]), 1
    if code_point >= 0x80:
        size = character_size(code_point)
        code_point &= 0x7F >> size
        for following in range(index + 1, index + size):
            code_point = code_point << 6 | text[following] & 0x3F
    return _class_of(code_point), size
