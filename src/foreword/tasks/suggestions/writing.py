"""Writing a word as it should be inserted: its capitals, and the space before it."""

import unicodedata

from foreword.text.tokenizer import Tokenizer

fold = Tokenizer("words").fold

_CLOSING = tuple(".,;:!?)]}…”»")
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")


def in_case(spelling: str, typed: str, *, capital: bool = False) -> str:
    """A word with every capital that was typed, and every one of its own.

    >>> in_case("London", "lon"), in_case("the", "T"), in_case("the", "TH")
    ('London', 'The', 'THE')
    >>> in_case("iPhone", "", capital=True), in_case("don't", "don’")
    ('iPhone', 'don’t')
    """
    if not typed:
        return spelling[:1].title() + spelling[1:] if capital and spelling.islower() else spelling
    if "’" in typed:
        spelling = spelling.replace("'", "’")
    if typed.islower() or spelling.startswith(typed):
        return spelling
    if typed.isupper() and sum(map(str.isupper, typed)) > 1:
        return spelling.upper()
    start = (
        own.title() if letter.isupper() else own
        for own, letter in zip(spelling, typed, strict=False)
    )
    return "".join(start) + spelling[len(typed) :]


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that puts no spaces between words."""
    return character > "\u2e80" and unicodedata.name(character, "").startswith(_UNSPACED)


def space_between(left: str, right: str) -> str:
    """
    >>> space_between("red", "fox"), space_between("北", "京")
    (' ', '')
    """
    return "" if is_unspaced(left[-1:]) and is_unspaced(right[:1]) else " "


def needs_space(before: str) -> bool:
    """Whether a new word would otherwise touch the punctuation that closed the last."""
    return before.endswith(_CLOSING)
