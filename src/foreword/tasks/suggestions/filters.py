"""Words that are never offered."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from foreword.errors import ForewordError
from foreword.tasks.suggestions.cursor import LONGEST_WORD
from foreword.tasks.suggestions.writing import fold
from foreword.text.offensive import offensive_words
from foreword.text.reading import TextFile
from foreword.text.sources import PathLike, as_path

# Every word that starts with a match is a match, so a matching prefix needs no search.
PRIVATE_START = re.compile(r"://|\bwww\.|\w@\w|\w\.[a-z]{2,}/|\d(?:\W{0,2}\d){4}")
_HOST = re.compile(r"\w\.(?:com|org|net|edu|gov|io|uk)\b|\w\w\.[a-z]{2,3}\.[a-z]{2}\b")
_MARKER_OR_CONTROL = re.compile("<(?:unk|/?s)>|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_AROUND = re.compile(r"^[\W_]+|[\W_]+$")
# Not at a combining mark, which `\w` leaves out, nor inside "won't".
_BETWEEN = re.compile(r"(?!'t\b)[^\w\u0300-\u1fff]|_")
_PUNCTUATION = "\"'.,;:!?()[]“”"
_STRETCH = re.compile(r"(.)(?:\1{2,}|(?<!s)\1$)")
# Model-labelled.
_UNMISTAKABLE = re.compile(
    "fuck|bitch|asshole|faggot|bullshit|^cunt|^slut|^shit(?!ake)|^nigg[ae](?!rd)"
)
_HYPHEN = re.compile("[-‐‑]")


def is_private(word: str) -> bool:
    """Whether a folded word holds an e-mail address, a URL or a number of five digits or more.

    >>> [is_private(word) for word in ("jo@example.org", "(a.ly/x)", "555-0100", "1984", "u.s.")]
    [True, True, True, False, False]
    """
    return bool(PRIVATE_START.search(word) or _HOST.search(word))


def _is_disguised(word: str) -> bool:
    """Whether an offensive word is stretched, or run together with others.

    >>> [_is_disguised(word) for word in ("shiiit", "shitt", "fuckit", "scunthorpe", "assess")]
    [True, True, True, False, False]
    """
    forms = {_STRETCH.sub(r"\1", word), _STRETCH.sub(r"\1\1", word)}
    return any(form in offensive_words() or _UNMISTAKABLE.search(form) for form in forms)


def read_block_list(paths: Iterable[PathLike]) -> list[str]:
    """The words of some files, which may be empty."""
    files = (TextFile(as_path(path), "utf-8", "strict") for path in paths)
    return [word for file in files for word in b"".join(file.blocks()).decode().split()]


def word_filter(block: Iterable[str], allow_offensive: bool) -> Callable[[str], bool]:
    """A test of whether a folded word, or a phrase of them, may be offered."""
    entries = [block] if isinstance(block, str) else list(block)
    if not all(isinstance(entry, str) for entry in entries):
        raise ForewordError("The words to block must be strings; give a list of them.")
    written = [fold(word) for entry in entries for word in entry.split()]
    # The `words` tokenizer drops punctuation, so it offers "Jean-Luc," in parts.
    parts = (part.strip(_PUNCTUATION) for word in written for part in _HYPHEN.split(word))
    barred = {*written, *parts} - {""}
    if not allow_offensive:
        barred |= offensive_words()

    @lru_cache(1 << 15)
    def allows(word: str) -> bool:
        if len(word) > LONGEST_WORD or _MARKER_OR_CONTROL.search(word) or is_private(word):
            return False
        # Whitespace tokens keep their punctuation: "word!", (word), half-word, word's.
        plain = unicodedata.normalize("NFKC", word).casefold()
        bare = _AROUND.sub("", plain)
        parts = _BETWEEN.split(plain)
        if not allow_offensive and any(map(_is_disguised, parts)):
            return False
        return barred.isdisjoint((word, bare, *parts))

    return allows
