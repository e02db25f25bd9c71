"""`Text`: a corpus under study, read once and tokenized as each analysis asks."""

import copy
import itertools
import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.text.corpus import Corpus, read_corpus
from foreword.text.encoder import Encoder
from foreword.text.events import END, NEWLINE, START
from foreword.text.framing import GAP
from foreword.text.reading import STANDARD_INPUT, whole_lines
from foreword.text.sources import PathLike, Source, as_path, read_blocks
from foreword.text.tokenizer import WHITE_SPACE, LineMode, Tokenizer, TokenizerName

_BLANKS = WHITE_SPACE.replace("\n", "").encode()


class TooShortError(ForewordError):
    """The text has too few tokens for an analysis."""


class Text:
    """A path, a list of `Path`s, or lines, with a name and an encoding of its own."""

    def __init__(
        self,
        source: Source,
        name: str | None = None,
        *,
        encoding: str | Sequence[str] = "utf-8",
        errors: str = "strict",
    ) -> None:
        self.name = name or (_name(source) if isinstance(source, str | os.PathLike) else "text")
        self.blocks = list(read_blocks(source, Tokenizer("whitespace"), encoding, errors))
        self._corpora: dict[Tokenizer, Corpus] = {}

    def __repr__(self) -> str:
        return f"<Text {self.name!r}>"

    @cached_property
    def lines(self) -> int:
        """How many lines are not blank."""
        total = 0
        for text in whole_lines(block.text for block in self.blocks):
            is_end = np.frombuffer(text.translate(None, _BLANKS), np.uint8) == NEWLINE
            total += int(np.count_nonzero(is_end[1:] & ~is_end[:-1]))
        return total

    def corpus(self, tokenizer: TokenizerName, lines: LineMode, least: int = 2) -> Corpus:
        """The text as ids, if it has at least `least` tokens."""
        settings = Tokenizer(tokenizer, lines)
        if settings not in self._corpora:
            # Words that were given in lists still have to be cut into characters.
            blocks = [
                block._replace(is_split=block.is_split and tokenizer != "characters")
                for block in self.blocks
            ]
            try:
                self._corpora[settings] = read_corpus(blocks, settings)
            except ForewordError:
                raise TooShortError(f"{self.name} has no tokens; give a text with words.") from None
        corpus = self._corpora[settings]
        if (size := int(np.count_nonzero(is_token(corpus.ids)))) < least:
            raise TooShortError(
                f"{self.name} is too short: this analysis needs {least:,} tokens, and it has "
                f"{size:,}. Give a longer text."
            )
        return corpus

    def encoded(self, encoder: Encoder) -> Array:
        """The text in the ids of another's vocabulary."""
        ids = np.concatenate(list(encoder.running_text(self.blocks)))
        if not len(ids):
            raise TooShortError(f"{self.name} has no tokens; give a text with words.")
        return np.asarray(ids[ids != GAP])


TextLike = Text | Source


def as_text(text: TextLike) -> Text:
    return text if isinstance(text, Text) else Text(text)


def as_texts(texts: Sequence[TextLike]) -> list[Text]:
    """Texts with names that tell them apart."""
    paths = [text for text in texts if isinstance(text, str | os.PathLike)]
    names = iter(short_names(paths))
    read = [
        Text(text, next(names)) if isinstance(text, str | os.PathLike) else copy.copy(as_text(text))
        for text in texts
    ]
    for text, name in zip(read, _numbered([text.name for text in read]), strict=True):
        text.name = name
    return read


def check_apart(**roles: Text | None) -> None:
    """Refuse one text in two roles, which would make a model look better than it is."""
    given = [(role, text) for role, text in roles.items() if text]
    for (role, text), (other_role, other) in itertools.combinations(given, 2):
        if text.blocks and [b.text for b in text.blocks] == [b.text for b in other.blocks]:
            raise ForewordError(
                f"The {other_role} text, {other.name}, is the same as the {role} text, so its "
                "figures would flatter the models. Give another, or leave it out."
            )


def open_texts(
    paths: Sequence[PathLike], encoding: str | Sequence[str] = "utf-8", errors: str = "strict"
) -> list[Text]:
    """A text for each path. `encoding` is one name, or one for each."""
    encodings = [encoding] if isinstance(encoding, str) else encoding
    if len(encodings) not in (1, len(paths)):
        raise ForewordError(
            f"Got {len(encodings)} encodings for {len(paths)} texts; give --encoding once, or "
            "once for each text."
        )
    return [
        Text(path, name, encoding=codec, errors=errors)
        for path, name, codec in zip(paths, short_names(paths), itertools.cycle(encodings))
    ]


def short_names(paths: Sequence[PathLike]) -> list[str]:
    """Files' names. Where those clash, each has the folders that the others lack.

    >>> short_names(["data/en/raw/a.txt", "data/cs/raw/a.txt", "data/b.txt", "data/b.txt"])
    ['en/…/a.txt', 'cs/…/a.txt', 'b.txt (1)', 'b.txt (2)']
    """
    names = list(map(_name, paths))
    folders = [as_path(path).absolute().parent.parts for path in paths]

    def distinct(name: str, own: tuple[str, ...]) -> str:
        rivals = [parts for other, parts in zip(names, folders, strict=True) if other == name]
        rest = own[_common_length(rivals) :]
        shared = _common_length([parts[::-1] for parts in rivals])
        kept = rest[: len(rest) - shared]
        return "/".join([*kept, *["…"] * bool(kept and shared), name])

    return _numbered(list(map(distinct, names, folders)))


def _common_length(sequences: list[tuple[str, ...]]) -> int:
    is_shared = (len(set(column)) == 1 for column in zip(*sequences, strict=False))
    return sum(itertools.takewhile(bool, is_shared))


def _numbered(names: list[str]) -> list[str]:
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def _name(source: PathLike) -> str:
    path = as_path(source)
    return "standard input" if path == STANDARD_INPUT else path.absolute().name or str(path)


def is_token(ids: Array) -> Array:
    """Which ids are not sentence markers."""
    return np.asarray((ids != START) & (ids != END))


def part_of(corpus: Corpus, ids: Array) -> Corpus:
    """A run of a corpus's ids, as a corpus with the same vocabulary."""
    if corpus.tokenizer.lines == "stream":
        ids = np.append(ids, np.uint32(END))
    return Corpus.of(ids, corpus.vocabulary, corpus.tokenizer)


def whole_number(what: str, value: object, least: int, most: int | None = None) -> int:
    if not isinstance(value, int | np.integer) or value < least or (most and value > most):
        bounds = f"from {least} to {most:,}" if most else f"of {least} or more"
        raise ForewordError(f"The {what} is {value!r}; give a whole number {bounds}.")
    return int(value)
