"""Writing tokens out as text to be read."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from foreword.models.base import LanguageModel
from foreword.tasks.suggestions.writing import in_case, is_unspaced, space_between
from foreword.text.events import FIRST_WORD
from foreword.text.tokenizer import SPACE_SIGN

# Spaces are marked with NUL, which no token holds, and dropped last: each rule sees whole tokens.
_BEFORE_CLOSING = re.compile(
    r" (?=(?:[.,;:!?%)\]}…”»’。，、；：！？）」』》،؛؟।]+"
    r"|['’](?:s|re|ve|ll|d|m|t)|n['’]t)(?![^ \0]))"
)
_AFTER_OPENING = re.compile(r"[(\[{“‘«¿¡$£。，、；：！？（「『《](?<![^ \0].) ")
_QUOTED = re.compile(r'"(?<![^ ]") (.*?) "(?![^ ])')
_BETWEEN_WIDE = re.compile("(?<=[^\0-\u2e80]) (?=[^\0-\u2e80])")


def writer(
    model: LanguageModel, prompt: str, opens_sentence: bool
) -> Callable[[Sequence[str]], str]:
    """A function from the tokens that follow a prompt to the whole text."""
    name, vocabulary = model.tokenizer.name, model.vocabulary
    first, last = vocabulary.starting_with(SPACE_SIGN)
    # Where ▁ marks the starts of words, a good part of the vocabulary has it.
    has_pieces = name == "whitespace" and 10 * (last - first) > len(vocabulary) - FIRST_WORD
    spelling = lru_cache(None)(vocabulary.spelling)

    def characters(tokens: Sequence[str]) -> str:
        return prompt + "".join(tokens).replace(SPACE_SIGN, " ")

    def pieces(tokens: Sequence[str]) -> str:
        return "".join((*prompt.split(), *tokens)).replace(SPACE_SIGN, " ").strip(" ")

    def words(tokens: Sequence[str]) -> str:
        spelt = list(map(spelling, tokens))
        if spelt and opens_sentence:
            spelt[0] = in_case(spelt[0], "", capital=True)
        text, before = _join_han(" ".join(spelt)), prompt.rstrip()
        touches = not before or not text or (is_unspaced(text[0]) and before[-1] > "\u2e80")
        return before + ("" if touches else " ") + text

    def separate(tokens: Sequence[str]) -> str:
        return attach_punctuation(" ".join((prompt.strip(), *tokens)).lstrip(" "))

    if name == "whitespace":
        return pieces if has_pieces else separate
    return words if name == "words" else characters


def attach_punctuation(text: str) -> str:
    """
    >>> print(attach_punctuation('" No , " she said ( twice ) ; it is n\\'t $ 5 .'))
    "No," she said (twice); it isn't $5.
    """
    text = _QUOTED.sub(lambda match: f'"\0{match[1]}\0"', text)
    text = _AFTER_OPENING.sub(lambda match: match[0][0] + "\0", text)
    return _join_han(_BEFORE_CLOSING.sub("", text).replace("\0", ""))


def _join_han(text: str) -> str:
    if text.isascii():
        return text
    return _BETWEEN_WIDE.sub(lambda m: space_between(text[m.start() - 1], text[m.end()]), text)
