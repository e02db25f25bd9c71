"""Reading an ARPA file, in any tool's dialect."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from foreword.counts.trie import MAX_ORDER
from foreword.errors import ForewordError, log
from foreword.formats.arpa_lines import (
    NOT_LISTED,
    LineError,
    Lines,
    find_heading,
    look_up_listed,
    parse_lines,
)
from foreword.formats.assembly import Assembly, Entries, RepeatedError
from foreword.formats.contents import Contents
from foreword.formats.decimals import LOG_ZERO
from foreword.runtime.threads import in_parallel
from foreword.text.events import MARKERS, START, UNKNOWN
from foreword.text.reading import TextFile, count_lines, whole_lines
from foreword.text.tokenizer import WHITE_SPACE, Tokenizer
from foreword.text.vocabulary import Vocabulary, build_vocabulary
from foreword.text.word_table import GrowingTable

Parsed = TypeVar("Parsed", Lines, Entries)

# What KenLM gives <unk> when a file lacks it. A missing </s> gets the same.
LOG_UNLISTED = -100.0
_LONGEST_PREAMBLE = 1 << 20
_SIZE = re.compile(rb"ngram\s+(\d{1,18})\s*=\s*(\d{1,18})", re.IGNORECASE)
_BLANK = WHITE_SPACE.encode()


class _Piece(NamedTuple):
    """Whole lines under one heading, or a heading alone."""

    line: int
    text: bytes
    is_heading: bool

    def entries(self) -> list[tuple[int, bytes]]:
        lines = enumerate((line.strip(_BLANK) for line in self.text.split(b"\n")), self.line)
        return [(number, line) for number, line in lines if line]


def read_arpa(file: TextFile, tokenizer: Tokenizer) -> Contents:
    return _Reader(file).read(tokenizer)


class _Reader:
    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._pieces = self._cut_at_headings()
        self._line = 1  # Of the last heading met, or of the file's end.
        self._heading = b""
        # From then on, bytes that are not text fail as a number or as a word, without decoding.
        self._words_are_known = False

    def read(self, tokenizer: Tokenizer) -> Contents:
        sizes = self._read_header()
        vocabulary, assembly = self._read_unigrams(sizes)
        self._words_are_known = True
        table = vocabulary.table

        def locate(text: bytes, order: int) -> Entries:
            lines = parse_lines(text, order)
            look_up_listed(table, text, lines.starts, lines.lengths)
            if len(lines.starts) and lines.starts.max() == NOT_LISTED:
                raise LineError(lines.starts.argmax() // order, "a word is not among the 1-grams")
            ngrams = lines.starts.reshape(-1, order)
            return assembly.locate(ngrams, lines.log_probability, lines.log_backoff)

        for order, size in enumerate(sizes[1:], 2):
            line = self._line
            try:
                parts = self._read_section(order, size, locate)
                assembly.add_order(parts, is_top=order == len(sizes))
            except RepeatedError as repeat:
                ngram = " ".join(vocabulary.take(repeat.args[0]))
                raise self._error(line, f"this section lists {ngram!r} twice") from None
        self._expect("\\end\\")
        for _ in self._pieces:  # A compressed file's checksum comes last.
            pass
        return Contents(tokenizer, vocabulary, assembly.model(), assembly.implied)

    def _cut_at_headings(self) -> Iterator[_Piece]:
        line = 1
        for text in whole_lines(self._file.blocks(lambda: self._words_are_known)):
            start = 0
            while start < len(text):
                end = find_heading(text, start)
                if is_heading := end == start:
                    end = text.index(b"\n", start) + 1
                piece = _Piece(line, text[start:end], is_heading)
                yield piece
                line, start = line + count_lines(piece.text), end
        yield _Piece(max(line - 1, 1), b"", True)

    def _body(self) -> Iterator[_Piece]:
        """The pieces up to the next heading, which is then noted."""
        for piece in self._pieces:
            if piece.is_heading:
                self._line, self._heading = piece.line, piece.text.strip(_BLANK).lower()
                return
            yield piece

    def _expect(self, heading: str) -> None:
        if not self._heading:
            raise self._error(self._line, f"the file is cut short, with no {heading}")
        if self._heading != heading.encode():
            raise self._error(self._line, f"expected {heading}")

    def _read_header(self) -> list[int]:
        skipped = 0
        while self._heading != b"\\data\\":
            for piece in self._body():
                if not skipped and piece.text.startswith((b"iARPA", b"qARPA")):
                    raise ForewordError(
                        f"{self._file} is in IRSTLM's own format, whose numbers are not ARPA's. "
                        "Convert it with `compile-lm --text=yes`."
                    )
                skipped += len(piece.text)
                if skipped > _LONGEST_PREAMBLE:
                    break
            skipped += len(self._heading)
            if not self._heading or skipped > _LONGEST_PREAMBLE:
                raise ForewordError(
                    f"{self._file} is not a model: it has no \\data\\ line, as an ARPA file "
                    "would. To make a model from text, use `foreword train`."
                )
        sizes: list[int] = []
        for number, line in itertools.chain.from_iterable(map(_Piece.entries, self._body())):
            match = _SIZE.fullmatch(line)
            if not match or int(match[1]) != len(sizes) + 1:
                raise self._error(number, f"expected 'ngram {len(sizes) + 1}=COUNT'")
            if len(sizes) == MAX_ORDER:
                raise self._error(number, f"orders above {MAX_ORDER} are not supported")
            if int(match[2]) >= NOT_LISTED:
                raise self._error(number, f"an order may have {NOT_LISTED - 1:,} n-grams at most")
            sizes.append(int(match[2]))
        if not sizes:
            raise self._error(self._line, "expected 'ngram 1=COUNT' before this")
        return sizes

    def _read_section(
        self, order: int, size: int, parse: Callable[[bytes, int], Parsed], threaded: bool = True
    ) -> Iterator[Parsed]:
        def parse_piece(piece: _Piece) -> Parsed:
            try:
                return parse(piece.text, order)
            except LineError as error:
                entry, fault = error.args
                raise self._error(piece.entries()[entry][0], fault) from None

        self._expect(f"\\{order}-grams:")
        found = 0
        for part in (in_parallel if threaded else map)(parse_piece, self._body()):
            found += part.size
            yield part
        if found > size:  # Nothing is lost, and files written by hand often miscount.
            log.warning("%s lists %d %d-grams; its header says %d.", self._file, found, order, size)
        elif found < size:
            fault = f"the header promises {size} {order}-grams, but {found} come before this"
            raise self._error(self._line, fault if self._heading else "the file is cut short")

    def _read_unigrams(self, sizes: list[int]) -> tuple[Vocabulary, Assembly]:
        table = GrowingTable()

        def number_words(text: bytes, order: int) -> Lines:
            lines, first = parse_lines(text, order), table.size
            table.intern(text, lines.starts, lines.lengths)
            repeats = np.flatnonzero(lines.starts != first + np.arange(len(lines.starts)))
            if len(repeats):
                raise LineError(repeats[0], "this word is listed twice")
            return lines

        parts = [parse_lines(b"", 1), *self._read_section(1, sizes[0], number_words, False)]
        words = table.words()
        spelt = re.findall(rb"(?i)\n(<unk>)(?=\n)", b"\n" + words)
        unknown = MARKERS[UNKNOWN] if b"<unk>" in spelt or not spelt else spelt[0].decode()
        vocabulary, ids = build_vocabulary(words, unknown)

        log_probability = np.full(len(vocabulary), LOG_UNLISTED, np.float32)
        log_probability[START] = LOG_ZERO
        log_probability[ids] = np.concatenate([part.log_probability for part in parts])
        log_backoff = np.zeros(len(vocabulary), np.float32)
        log_backoff[ids] = np.concatenate([part.log_backoff for part in parts])
        implied = np.setdiff1d(np.arange(len(MARKERS)), ids[ids < len(MARKERS)])
        # A header may lie, but no entry takes less than a byte.
        room = min(sum(sizes) + len(MARKERS), self._file.size or 0)
        return vocabulary, Assembly(log_probability, log_backoff, implied, room)

    def _error(self, line: int, fault: str) -> ForewordError:
        return ForewordError(
            f"{self._file}, line {line}: {fault}. Mend this ARPA file, or copy or export it again."
        )
