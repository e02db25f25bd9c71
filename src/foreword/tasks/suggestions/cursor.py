"""What stands before the cursor: the word being typed, and the words before it."""

import re
import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foreword.text.splitting import WORDS, split

# Only this many characters are read, so a keystroke costs the same in a text of any length.
TAIL = 400
# No model or store is asked to complete a longer word.
LONGEST_WORD = 64

_SURROGATE = re.compile("[\ud800-\udfff]")


class Cursor(NamedTuple):
    before: str
    typed: str  # The word so far, as it was typed.
    previous: tuple[str, ...]  # The sentence's last two words, by the rules of `words`.

    @property
    def opens_sentence(self) -> bool:
        return not self.previous


class _Room(threading.local):
    def __init__(self) -> None:
        self.starts, self.lengths = np.empty((2, 4 * TAIL + 8), np.uint32)


_room = _Room()


def read_cursor(text: str, splitter: int) -> Cursor:
    """
    >>> read_cursor("Oh. Well, I don’", WORDS)
    Cursor(before='Oh. Well, I ', typed='don’', previous=('Well', 'I'))
    """
    try:
        encoded = text[-TAIL:].encode()
    except UnicodeEncodeError:
        # A browser can cut a surrogate pair in two. Each half becomes one harmless character.
        encoded = _SURROGATE.sub("\ufffd", text[-TAIL:]).encode()
    # The word being typed is the token that one more letter would belong to.
    count = split(splitter, encoded + b"a", _room.starts, _room.lengths)
    start = int(_room.starts[count - 1])
    before = encoded[:start]
    # Counted from the word, the tail is the same at each of its letters, and so can be cached.
    context = before.decode()[LONGEST_WORD - TAIL :]
    return Cursor(context, encoded[start:].decode(), _previous_words(context))


@lru_cache(256)
def _previous_words(before: str) -> tuple[str, ...]:
    return last_tokens(before.encode(), WORDS, 2)


def ends_sentence(text: str) -> bool:
    return read_cursor(text + " ", WORDS).opens_sentence


def last_tokens(tail: bytes, splitter: int, most: int) -> tuple[str, ...]:
    """The last few tokens of a tail, back to the last break."""
    starts, lengths = _room.starts, _room.lengths
    count = split(splitter, tail, starts, lengths)
    tokens: tuple[str, ...] = ()
    for event in range(count - 1, max(count - most, 0) - 1, -1):
        start, length = starts.item(event), lengths.item(event)
        if not length:
            break
        tokens = (tail[start : start + length].decode(), *tokens)
    return tokens
