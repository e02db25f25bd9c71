"""Checks that every kind of model file makes of its header and arrays."""

from typing import Any

from foreword.counts.trie import MAX_ORDER
from foreword.formats.container import DamageError
from foreword.formats.soundness import is_sound_vocabulary
from foreword.runtime.arrays import Array
from foreword.text.events import FIRST_WORD
from foreword.text.reading import count_lines
from foreword.text.vocabulary import Vocabulary
from foreword.text.word_list import word_list


def require(condition: object, part: str) -> None:
    if not condition:
        raise DamageError(f"its {part} is not valid")


def checked_array(arrays: dict[str, Array], key: str, length: int | None, *types: type) -> Array:
    array = arrays[key]
    require(array.dtype in types and length in (None, len(array)), f"array {key!r}")
    return array


def checked_sizes(header: dict[str, Any]) -> list[int]:
    """The number of nodes of each order."""
    sizes = list(header["nodes"])
    are_counts = all(type(size) is int and 0 <= size < 2**56 for size in sizes)
    require(are_counts and 0 < len(sizes) <= MAX_ORDER and sizes[0] >= FIRST_WORD, "header")
    return sizes


def checked_vocabulary(words: bytes, spellings: bytes, size: int) -> Vocabulary:
    for text in filter(None, (words, spellings)):
        require(text.decode().endswith("\n") and count_lines(text) == size, "vocabulary")
    vocabulary = Vocabulary(word_list(words), spellings)
    require(len(vocabulary) == size and is_sound_vocabulary(vocabulary.words), "vocabulary")
    return vocabulary
