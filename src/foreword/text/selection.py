"""Choosing which words a model knows. The rest become <unk>."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.text.events import FIRST_WORD, UNKNOWN
from foreword.text.reading import TextFile
from foreword.text.sources import PathLike, as_path, encode, iterate, join_tokens
from foreword.text.tokenizer import SPACE_SIGN, Tokenizer
from foreword.text.vocabulary import Vocabulary, build_vocabulary
from foreword.text.word_list import select, word_list

_TWO_WORDS = re.compile(rb"\S[ \t]+\S")


@dataclass(frozen=True)
class Selection:
    """The limits apply in turn: the list, the least count, then the size."""

    listed: bytes | None = None  # Folded words, each followed by a newline.
    min_count: int = 1
    size: int | None = None

    def __post_init__(self) -> None:
        limits = {"min_count": self.min_count, "vocabulary_size": self.size}
        for name, limit in limits.items():
            is_number = isinstance(limit, int | np.integer) and limit >= 1
            if not is_number and (limit is not None or name == "min_count"):
                raise ForewordError(f"{name} is {limit!r}; give a whole number of 1 or more.")

    @property
    def keeps_all(self) -> bool:
        return self == Selection()

    def apply(self, vocabulary: Vocabulary, frequency: Array) -> tuple[Vocabulary, Array]:
        """The words chosen, and the new id of each old one."""
        known, ids = build_vocabulary(vocabulary.words.text + (self.listed or b""))
        old, listed = np.split(ids, [len(vocabulary)])
        count = np.zeros(len(known), np.int64)
        count[old] = frequency
        chosen = np.arange(len(known)) if self.listed is None else np.unique(listed)
        chosen = chosen[chosen >= FIRST_WORD]
        if self.min_count > 1:  # A listed word need not occur.
            chosen = chosen[count[chosen] >= self.min_count]
        chosen = np.sort(chosen[np.argsort(-count[chosen], kind="stable")[: self.size]])
        if not count[chosen].any():
            raise ForewordError(
                "No word of the text is left in the vocabulary; lower --min-count, or check that "
                "the word list suits the text and the tokenizer."
            )
        chosen = np.concatenate((np.arange(FIRST_WORD), chosen))
        new_ids = np.full(len(known), UNKNOWN, np.uint32)
        new_ids[chosen] = np.arange(len(chosen))

        spellings = b""
        if vocabulary.spellings:
            line = np.full(len(known), len(vocabulary))  # An empty one, added here.
            line[old] = np.arange(len(vocabulary))
            spellings = select(word_list(vocabulary.spellings + b"\n"), line[chosen]).text
        return Vocabulary(select(known.words, chosen), spellings), new_ids[old]


def read_word_list(
    source: PathLike | Iterable[str], tokenizer: Tokenizer, encoding: str, errors: str
) -> bytes:
    """The words of a file that has one a line, or of a collection, as the tokenizer folds them."""
    if isinstance(source, str | os.PathLike):
        file = TextFile(as_path(source), encoding, errors)
        text = b"".join(file.blocks())
        if found := _TWO_WORDS.search(text):
            line = text.count(b"\n", 0, found.start()) + 1
            raise ForewordError(
                f"{file}, line {line}: there is more than one word. A word list has one a line."
            )
    else:
        text = encode(join_tokens(list(iterate(source)), tokenizer))
    words = tokenizer.fold(text.decode()).encode().replace(b"\0", b" ").split()
    if not words:
        raise ForewordError("The word list is empty; give one with the words to know.")
    if tokenizer.name == "characters":  # A line cannot list the space.
        words.append(SPACE_SIGN.encode())
    return b"\n".join(words) + b"\n"
