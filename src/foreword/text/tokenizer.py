"""A tokenizer's settings, which a model carries with it."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from foreword.errors import ForewordError

TokenizerName = Literal["words", "whitespace", "characters"]
LineMode = Literal["sentence", "wrapped", "stream"]

SPACE_SIGN = "▁"
WHITE_SPACE = " \t\n\r\v\f\0"


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ForewordError(f"There is no {what} {value!r}; choose from {', '.join(choices)}.")


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes tokens (`name`), and what a line break means (`lines`)."""

    name: TokenizerName = "words"
    lines: LineMode = "sentence"

    def __post_init__(self) -> None:
        check_choice("tokenizer", self.name, get_args(TokenizerName))
        check_choice("lines mode", self.lines, get_args(LineMode))

    def fold(self, text: str) -> str:
        """The form in which tokens are compared. Folding moves no boundary between tokens.

        >>> Tokenizer("words").fold("Don’t")
        "don't"
        """
        if self.name != "words":
            return text
        if text.isascii():
            return text.lower()
        folded = compose(text).casefold().replace("’", "'").replace("ʼ", "'")
        return unicodedata.normalize("NFC", folded)

    def token(self, word: str) -> str:
        """The vocabulary's form of one word given alone."""
        if self.name == "characters" and len(word) == 1 and word in WHITE_SPACE:
            return SPACE_SIGN
        return self.fold(word)


def compose(text: str) -> str:
    """NFC, without soft hyphens."""
    return unicodedata.normalize("NFC", text.replace("\N{SOFT HYPHEN}", ""))
