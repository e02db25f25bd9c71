"""A model's words: <unk>, <s> and </s>, then the rest in code-point order."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from foreword.runtime.arrays import Array
from foreword.runtime.jit import bind, kernel
from foreword.text.events import FIRST_WORD, MARKERS, UNKNOWN
from foreword.text.word_list import WordList, compare, select, sort_distinct, word_list
from foreword.text.word_table import WordTable, index_words, look_up_word


class Vocabulary(Sequence[str]):
    """A sequence of words, whose indices are their ids."""

    def __init__(self, words: WordList, spellings: bytes = b"") -> None:
        """`spellings` has a line for each word, empty where the word is spelt as it stands."""
        self.words = words
        self.spellings = spellings

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.words.text, self.spellings)

    def __len__(self) -> int:
        return len(self.words.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        ids = range(len(self))[index]
        return self.take(ids) if isinstance(ids, range) else self.take([ids])[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.words.text.decode().split("\n")[:-1])

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) >= 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.words.text == other.words.text

    def __hash__(self) -> int:
        return hash(self.words.text)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} words>"

    def take(self, ids: Sequence[int]) -> list[str]:
        """The words with these ids."""
        text, offsets = self.words.text, self.words.offsets.data
        return [text[offsets[index] : offsets[index + 1] - 1].decode() for index in ids]

    def index(self, word: Any, start: int = 0, stop: int | None = None) -> int:
        if word not in self or self._find(word) not in range(len(self))[start:stop]:
            raise ValueError(f"{word!r} is not in the vocabulary")
        return self._find(word)

    def id(self, word: str) -> int:
        """A word's id, or that of <unk>."""
        return max(self._find(word), UNKNOWN)

    def spelling(self, word: str) -> str:
        """How the training text usually wrote a word: `London` for `london`."""
        index = self._find(word)
        if index < 0 or not self.spellings:
            return word
        start, end = self._spelling_offsets[index : index + 2]
        return self.spellings[start : end - 1].decode() or word

    def starting_with(self, prefix: str) -> tuple[int, int]:
        """The range of ids whose words start with `prefix`. It holds no marker."""
        if not prefix:
            return FIRST_WORD, len(self)
        first = prefix.encode(errors="surrogatepass")
        return self._search(first), self._search(first + b"\xff")

    @cached_property
    def table(self) -> WordTable:
        return index_words(np.frombuffer(self.words.text, np.uint8), self.words.offsets)

    def _find(self, word: str) -> int:
        return self._look_up(word.encode(errors="surrogatepass"))

    @cached_property
    def _look_up(self) -> Callable[[bytes], int]:
        return bind(look_up_word, self.table, then=(b"",))

    @cached_property
    def _search(self) -> Callable[[bytes], int]:
        return bind(_first_not_before, self.words, then=(b"",))

    @cached_property
    def _spelling_offsets(self) -> Array:
        return word_list(self.spellings).offsets


def _restore(text: bytes, spellings: bytes) -> Vocabulary:
    return Vocabulary(word_list(text), spellings)


def build_vocabulary(text: bytes, unknown: str = MARKERS[UNKNOWN]) -> tuple[Vocabulary, Array]:
    """The vocabulary of a word list that may repeat, and the id of each of the list's words."""
    words = word_list("\n".join((unknown, *MARKERS[1:], "")).encode() + text)
    distinct, ranks = sort_distinct(words)
    markers, is_word = ranks[:FIRST_WORD], np.ones(len(distinct), np.bool_)
    is_word[markers] = False
    ids = np.cumsum(is_word, dtype=np.uint32) + np.uint32(FIRST_WORD - 1)
    ids[markers] = range(FIRST_WORD)
    chosen = np.concatenate((distinct[markers], distinct[is_word]))
    return Vocabulary(select(words, chosen)), ids[ranks[FIRST_WORD:]]


@kernel
def _first_not_before(words: WordList, word: bytes) -> int:
    low, high = FIRST_WORD, len(words.offsets) - 1
    while low < high:
        middle = (low + high) // 2
        if compare(words, middle, word, 0, len(word)) < 0:
            low = middle + 1
        else:
            high = middle
    return low
