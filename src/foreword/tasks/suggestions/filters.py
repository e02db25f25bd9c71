"""Words that are never offered."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from foreword.errors import ForewordError
from foreword.tasks.suggestions.cursor import LONGEST_WORD
from foreword.tasks.suggestions.writing import fold, is_unspaced
from foreword.text.offensive import offensive_words
from foreword.text.reading import TextFile
from foreword.text.sources import PathLike, as_path

# Every word that starts with a match is a match, so a matching prefix needs no search.
PRIVATE_START = re.compile(r"://|\bwww\.|\w@\w|\w\.[a-z]{2,}/|\d(?:\W{0,2}\d){4}")
_DOMAINS = (
    "com org net edu gov info biz app dev io ai co ly tv "
    "au br ca ch cn cz de es eu fr jp kr nl nz pl ru se uk"
)
_HOST = re.compile(rf"\w\.(?:{_DOMAINS.replace(' ', '|')})\b|\w\w\.[a-z]{{2,3}}\.[a-z]{{2}}\b")
_OPEN_ADDRESS = re.compile(r"(?:\w@|://|\bwww\.)[!-~]*$", re.IGNORECASE | re.ASCII)
_NUMBER_START = re.compile(r"\W*\d")
_MARKER_OR_CONTROL = re.compile("<(?:unk|/?s)>|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_AROUND = re.compile(r"^[\W_]+|[\W_]+$")
# Not at a combining mark, which `\w` leaves out, nor inside "won't".
_BETWEEN = re.compile(r"(?!'t\b)[^\w\u0300-\u1fff]|_")
_PUNCTUATION = "\"'.,;:!?()[]“”"
_STRETCH = re.compile(r"(.)(?:\1{2,}|(?<!s)\1$)")
# Model-labelled.
_UNMISTAKABLE = re.compile(
    "fuck|^f[cv]?k(?:$|in|n|s$|e[dnr])|^fuk+(?:$|in|n)|bitch|whore|ass(?:hole|hat)|dick(?:head|hole)"
    "|faggot|^cunt|^slut|^shit(?!ake)|(?<!mi)shit(?:s|ty)?$|bullsh.t|(?<!s)nigg(?:a(?!rd)|er)"
    "|damn(?:it|you)"
)
_MASK = re.compile(r"(?<=[a-z])[*#%]+|(?<=[a-z])[!@$013]+(?=[a-z])|(?<=[a-z])\$\$")
_LOOKALIKES = str.maketrans("!@$013", "iasoie")
_PARTING = re.compile("[-‐‑,;|，、；\u200b\u200e\u200f\u2060\ufeff]")
_ENCODING_REMEDY = re.compile("(?:Name the file's encoding|Save it as plain text).*")


def is_private(word: str) -> bool:
    """Whether a folded word holds an e-mail address, a URL or a number of five digits or more.

    >>> [is_private(word) for word in ("jo@example.org", "(a.ly/x)", "555-0100", "1984", "u.s.")]
    [True, True, True, False, False]
    """
    return bool(PRIVATE_START.search(word) or _HOST.search(word))


def is_in_address(before: str) -> bool:
    """Whether a text ends within an e-mail address or a URL, which a model may know in pieces."""
    return bool(_OPEN_ADDRESS.search(before.rpartition(" ")[2]))


def starts_number(word: str) -> bool:
    return bool(_NUMBER_START.match(word))


def _is_masked(word: str) -> bool:
    """Whether signs stand for some letters of an offensive word.

    >>> [_is_masked(word) for word in ("f*ck", "s***", "sh1t", "a$$", "a*", "c#", "r2d2", "ke$ha")]
    [True, True, True, True, False, False, False, False]
    """
    if not _MASK.search(word):
        return False
    letters = word.strip(_PUNCTUATION).translate(_LOOKALIKES)
    return _is_disguised(letters) or any(
        all(sign == letter or sign in "*#%" for sign, letter in zip(letters, other, strict=True))
        for other in _offensive_by_shape().get((letters[:1], len(letters)), ())
    )


@cache
def _offensive_by_shape() -> dict[tuple[str, int], list[str]]:
    """By first letter and length."""
    shapes: dict[tuple[str, int], list[str]] = {}
    for word in offensive_words():
        shapes.setdefault((word[0], len(word)), []).append(word)
    return shapes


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
    try:
        return [word for file in files for word in b"".join(file.blocks()).decode().split()]
    except ForewordError as error:
        raise ForewordError(_ENCODING_REMEDY.sub("Save it as UTF-8 text.", str(error))) from error


class WordFilter:
    def __init__(self, block: Iterable[str], allow_offensive: bool) -> None:
        entries = [block] if isinstance(block, str) else list(block)
        if not all(isinstance(entry, str) for entry in entries):
            raise ForewordError("The words to block must be strings; give a list of them.")
        written = [fold(word) for entry in entries for word in entry.split()]
        # The `words` tokenizer drops punctuation, so it offers "Jean-Luc," in parts.
        parts = (part.strip(_PUNCTUATION) for word in written for part in _PARTING.split(word))
        self._barred = {*written, *parts} - {""}
        # Words such as 北京, which may be offered a character at a time.
        self.unspaced = tuple(word for word in self._barred if is_unspaced(word[-1]))
        self._allows_offensive = allow_offensive
        if not allow_offensive:
            self._barred |= offensive_words()
        self.allows = lru_cache(1 << 15)(self._allows)

    def _allows(self, word: str) -> bool:
        """Whether a folded word, or a phrase of them, may be offered."""
        if len(word) > LONGEST_WORD or _MARKER_OR_CONTROL.search(word) or is_private(word):
            return False
        # Whitespace tokens keep their punctuation: "word!", (word), half-word, word's.
        plain = unicodedata.normalize("NFKC", word).casefold()
        bare = _AROUND.sub("", plain)
        parts = _BETWEEN.split(plain)
        if not self._allows_offensive and (_is_masked(plain) or any(map(_is_disguised, parts))):
            return False
        return self._barred.isdisjoint((word, bare, *parts))
