"""The words that a prefix may have been meant to start, despite case, accents and one typo.

Words in code-point order are a trie with no pointers: the words under a node are a range, and a
search finds each child. A depth-first walk gives a few ranges, each with a weight for the chance
that someone who meant such a word typed this prefix.
"""

import os
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import scratch, signed
from foreword.runtime.jit import bind, inline, kernel, subroutine
from foreword.text.events import character_size
from foreword.text.word_list import WordList

# Each is paid once in a word, and the least of them applies.
OTHER_CASE, OTHER_ACCENTS, TYPO = 0.5, 0.05, 0.002

_MOST_RANGES = 512
_PREFIXES_KEPT = 4096
_STACK = 1024
_STACK_FIELDS = 5 * _STACK
_TABLE_SIZE = 0x2020  # Through Latin, Greek and Cyrillic with all their accents, and ’.
_SILENT = 0  # In place of a plain letter, for accents and apostrophes, which may go untyped.
_BEYOND_UNICODE = 0x110000
_APOSTROPHE = ord("'")
# Letters whose mark Unicode does not count as an accent.
_STROKED = dict(zip("łøđħŧıðς", "lodhtidσ", strict=True))
_NOT_A_WORD = re.compile(r"[\d!-&(-@\[-`{-~]")


def can_be_mistyped(prefix: str) -> bool:
    """Digits and punctuation are taken as meant."""
    return len(prefix) > 1 and not _NOT_A_WORD.search(prefix)


def is_one_slip(word: str, other: str) -> bool:
    """Whether two words differ by one letter, or by a swap of two.

    >>> [is_one_slip("recieve", word) for word in ("receive", "relieve", "reciever", "received")]
    [True, True, True, False]
    """
    same = len(os.path.commonprefix((word, other)))  # noqa: RUF071 (by letter, as meant)
    a, b = word[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]


class Matcher:
    def __init__(self, words: WordList, first: int = 0) -> None:
        """The words from `first` on are in code-point order."""
        self._words = words
        # Takes a prefix and whether to allow a typo. People type the same prefixes over and over.
        self.ranges = lru_cache(_PREFIXES_KEPT)(partial(_ranges, words, first))

    def same_word(self, word: str) -> int | None:
        """The closest of the words that differ from this one in case and accents alone."""
        ranges, weights = self.ranges(word, False)
        words, plain = self._words, _plain(word)
        for _, first in sorted(zip((-weights).tolist(), ranges[:, 0].tolist(), strict=True)):
            start, end = words.offsets[first : first + 2]
            if _plain(words.text[start : end - 1].decode()) == plain:
                return int(first)
        return None


def _ranges(words: WordList, first: int, prefix: str, typos: bool) -> tuple[Array, Array]:
    """Rows of (first, last + 1), which may overlap, and the weight of each."""
    ranges, weights = np.empty((_MOST_RANGES, 2), np.int64), np.empty(_MOST_RANGES)
    found = _bound_walk()(words, first, prefix.encode(), typos, ranges, weights)
    return ranges[:found].copy(), weights[:found].copy()


def _plain(word: str) -> str:
    return word.translate(_plain_letters()).replace(chr(_SILENT), "")


@cache
def _plain_letters() -> list[int]:
    return _letter_table()[:, 1].tolist()  # type: ignore[no-any-return]


@cache
def _bound_walk() -> Callable[..., int]:
    words = WordList(b"", frozen(np.zeros(1, np.int64)))
    examples = words, 0, b"", False, np.empty((0, 2), np.int64), np.empty(0)
    return bind(_walk, _letter_table(), then=examples)


@cache
def _letter_table() -> Array:
    """For each code point, that of its small letter and that of its plain one."""

    def forms(character: str) -> tuple[int, int]:
        small = "'" if character in "’ʼ" else character.lower()[0]
        plain = unicodedata.normalize("NFD", small)[0]
        is_silent = plain == "'" or unicodedata.combining(plain)
        return ord(small), _SILENT if is_silent else ord(_STROKED.get(plain, plain))

    return frozen(np.array([forms(chr(point)) for point in range(_TABLE_SIZE)], np.int32))


@inline
def _decode(text: bytes, index: int) -> tuple[int, int]:
    point = signed(text[index])
    size = character_size(point)
    if size > 1:
        point &= 0x7F >> size
        for following in range(index + 1, min(index + size, len(text))):
            point = point << 6 | text[following] & 0x3F
    return point, size


@inline
def _letter(words: WordList, word: int, depth: int) -> tuple[int, int]:
    """The code point `depth` bytes into a word and its size, or -1 past the word's end."""
    index = words.offsets[word] + depth
    return _decode(words.text, index) if index < words.offsets[word + 1] - 1 else (-1, 1)


@subroutine
def _first_from(words: WordList, low: int, high: int, depth: int, point: int) -> int:
    if _letter(words, low, depth)[0] >= point:
        return low
    if _letter(words, high - 1, depth)[0] < point:
        return high
    while low < high:
        middle = (low + high) >> 1
        if _letter(words, middle, depth)[0] < point:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _forms(letters: Array, point: int) -> tuple[int, int]:
    if point < len(letters):
        return signed(letters[point, 0]), signed(letters[point, 1])
    return point, point


@inline
def _is_accent(letters: Array, point: int) -> bool:
    small, plain = _forms(letters, point)
    return plain == _SILENT and small != _APOSTROPHE


@inline
def _likeness(letters: Array, typed: int, meant: int) -> float:
    if typed == meant:
        return 1.0
    (small, plain), (meant_small, meant_plain) = _forms(letters, typed), _forms(letters, meant)
    if small == meant_small:
        return OTHER_CASE
    return OTHER_ACCENTS if plain == meant_plain != _SILENT else 0.0


@inline
def _next_candidate(letters: Array, typed: int, point: int, is_strict: bool) -> int:
    """The least code point from `point` on that may stand where `typed` does.

    If `is_strict`, an ASCII capital or an apostrophe must have been typed.
    """
    if point >= len(letters):
        return typed if typed >= point else _BEYOND_UNICODE
    plain, least = _forms(letters, typed)[1], max(point, 0x80)
    capital = plain - 32 if 0x61 <= plain <= 0x7A and not is_strict else plain
    for other in (typed, plain, capital, plain if is_strict else _APOSTROPHE):
        if point <= other < least:
            least = other
    return least


@kernel
def _walk(
    letters: Array,
    words: WordList,
    first: int,
    prefix: bytes,
    typos: bool,
    ranges: Array,
    weights: Array,
) -> int:
    # A state is (low, high, bytes of the words read, bytes of the prefix read, a swapped letter
    # still to be matched or -1), with a weight.
    states, state_weights = scratch(_STACK_FIELDS, np.int64), scratch(_STACK, np.float64)
    stack = states, state_weights
    size = _push(stack, 0, (first, len(words.offsets) - 1, 0, 0, -1), 1.0)
    found = 0
    while size:
        size -= 1
        low, high, depth = states[5 * size], states[5 * size + 1], states[5 * size + 2]
        read, swapped, weight = states[5 * size + 3], states[5 * size + 4], state_weights[size]
        if read == len(prefix) and swapped < 0:
            # When room runs out, typos give way.
            if low < high and found < (len(ranges) if weight > TYPO else len(ranges) - 64):
                ranges[found, 0], ranges[found, 1], weights[found] = low, high, weight
                found += 1
            continue
        typed, width = _decode(prefix, read) if swapped < 0 else (swapped, 0)
        after = read + width
        may_err = typos and weight > TYPO
        if may_err:  # A letter too many. At the end, this also covers a wrong last letter.
            size = _push(stack, size, (low, high, depth, after, -1), TYPO)
        elif swapped < 0 and depth and _is_accent(letters, typed):
            size = _push(stack, size, (low, high, depth, after, -1), min(weight, OTHER_ACCENTS))
        may_err = may_err and after < len(prefix)

        point = 0
        while low < high:
            if not may_err:
                point = _next_candidate(letters, typed, point, weight == TYPO and depth > 0)
            low = _first_from(words, low, high, depth, point)
            if low == high:
                break
            point, length = _letter(words, low, depth)
            likeness, plain = _likeness(letters, typed, point), _forms(letters, point)[1]
            is_silent = plain == _SILENT and depth > 0
            if likeness or is_silent or (may_err and point < len(letters)):
                end, deeper = _first_from(words, low, high, depth, point + 1), depth + length
                if likeness:
                    size = _push(stack, size, (low, end, deeper, after, -1), min(weight, likeness))
                elif is_silent:
                    lighter = min(weight, OTHER_ACCENTS)
                    size = _push(stack, size, (low, end, deeper, read, swapped), lighter)
                if may_err and not likeness and (plain >= 0x61 or is_silent):
                    size = _push(stack, size, (low, end, deeper, after, -1), TYPO)  # A wrong one.
                    if not is_silent:
                        size = _push(stack, size, (low, end, deeper, read, -1), TYPO)  # One missed.
                    following, extra = _decode(prefix, after)
                    if _likeness(letters, following, point):  # Two swapped.
                        size = _push(stack, size, (low, end, deeper, after + extra, typed), TYPO)
                low = end
            elif point >= len(letters):
                may_err = False  # Scripts of thousands of signs are not typed a key a sign.
            point += 1
    return found


@inline
def _push(stack: tuple[Array, Array], size: int, state: tuple[int, ...], weight: float) -> int:
    if size >= (_STACK if weight > TYPO else _STACK - 128):
        return size
    for field in range(5):
        stack[0][5 * size + field] = state[field]
    stack[1][size] = weight
    return size + 1
