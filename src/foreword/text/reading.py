"""From a file's bytes to blocks of valid UTF-8 with plain newlines."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import webencodings
from xopen import xopen

from foreword.errors import EncodingError, ForewordError, NotTextError
from foreword.runtime.progress import stage
from foreword.text.tokenizer import check_choice

STANDARD_INPUT = Path("-")
BLOCK_BYTES = 1 << 18
LONGEST_RUN = 1 << 30

_UTF8 = codecs.lookup("utf-8")
_SAMPLE = 1024
_SIGNATURES = (
    (0, b"\x89FWD", "it is a model, which is loaded from a plain file of its own, with -m"),
    (0, b"PK\x03\x04", "unzip it or, if it is a document, export it as plain text"),
    (257, b"ustar", "unpack this archive, and name its folder"),
    (0, codecs.BOM_UTF32_LE, "convert it from UTF-32 to UTF-8"),
    (0, codecs.BOM_UTF32_BE, "convert it from UTF-32 to UTF-8"),
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class TextFile:
    """A file of text, compressed or not. A byte-order mark overrides `encoding`."""

    path: Path
    encoding: str = "utf-8"
    errors: str = "strict"
    is_named: bool = True  # As opposed to found in a folder.

    def __post_init__(self) -> None:
        check_choice("way to handle errors", self.errors, ("strict", "replace"))
        try:
            "".encode(self.encoding)
        except (LookupError, TypeError, ValueError):
            raise ForewordError(
                f"There is no encoding {self.encoding!r}; try utf-8, cp1252, iso-8859-2 or utf-16."
            ) from None

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else str(self.path)

    @property
    def size(self) -> int | None:
        """In bytes as stored, or None for a pipe."""
        return self.path.stat().st_size if self.path.is_file() else None

    def blocks(self, caller_checks: Callable[[], bool] = lambda: False) -> Iterator[bytes]:
        """The text, cut after line breaks or, within a very long line, after spaces.

        While `caller_checks()`, what needs no conversion is passed on without being validated.
        """
        held: list[bytes] = []
        ends_line = True
        for text in self._decoded(caller_checks):
            cut = text.rfind(b"\n") + 1 or text.rstrip().rfind(b" ") + 1
            if cut:
                yield b"".join((*held, memoryview(text)[:cut]))
                held.clear()
            held.append(text[cut:])
            ends_line = text.endswith(b"\n")
            if sum(map(len, held)) > LONGEST_RUN:
                raise ForewordError(f"{self} has over 1 GB with no space; break it into lines.")
        if not ends_line:
            yield b"".join((*held, b"\n"))

    def _decoded(self, caller_checks: Callable[[], bool]) -> Iterator[bytes]:
        fallback = webencodings.Encoding(self.encoding, codecs.lookup(self.encoding))
        decoder = webencodings.IncrementalDecoder(fallback, errors=self.errors)
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line, is_start, is_plain = 1, True, False
        for data in self._bytes():
            if is_plain and caller_checks():
                yield from filter(None, [data])
                continue
            try:
                text = newlines.decode(decoder.decode(data, final=not data), not data).encode()
            except UnicodeError as error:
                if is_start and b"\0" in data[:_SAMPLE] and decoder.encoding is fallback:
                    raise self._binary(data) from None
                raise self._undecodable(error, decoder.encoding.codec_info.name, line) from None
            is_plain = (
                text == data and self.errors == "strict" and decoder.encoding.codec_info is _UTF8
            )
            if text:
                if is_start and _looks_binary(text[:_SAMPLE]):
                    raise self._binary(data)
                line, is_start = line + count_lines(text), False
                yield text

    def _bytes(self) -> Iterator[bytes]:
        """The decompressed bytes, then an empty piece."""
        try:
            with ExitStack() as stack:
                raw: BinaryIO = sys.stdin.buffer
                if self.path != STANDARD_INPUT:
                    raw = stack.enter_context(self.path.open("rb"))
                size = self.size
                advance = stack.enter_context(stage(f"Reading {self}", size))
                file, done = xopen(raw, "rb", threads=0), 0
                while data := file.read(BLOCK_BYTES):
                    yield data
                    position = raw.tell() if size else done + len(data)
                    advance(position - done)
                    done = position
        except Exception as error:  # Each decompressor has an exception of its own.
            reason = getattr(error, "strerror", None) or error
            raise ForewordError(
                f"Cannot read {self}: {reason}. Check the path and the file."
            ) from error
        yield b""

    def _binary(self, data: bytes) -> NotTextError:
        for start, mark, meaning in _SIGNATURES:
            if data.startswith(mark, start):
                return NotTextError(f"{self} is a binary file, not text: {meaning}.")
        return NotTextError(
            f"{self} is a binary file, not text. Save it as plain text in UTF-8 or, if it is "
            "UTF-16 with no byte-order mark, pass --encoding utf-16-le."
        )

    def _undecodable(self, error: UnicodeError, encoding: str, line: int) -> ForewordError:
        if isinstance(error, UnicodeDecodeError):
            before = error.object[: error.start].decode(encoding, "replace")
            line += len(re.findall("\r\n?|\n", before))
        return EncodingError(
            f"{self}, line {line}: these bytes are not {encoding}. Name the file's encoding with "
            "--encoding (such as cp1252), or pass --errors replace."
        )


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Join the blocks that a long line was cut into."""
    held = []
    for text in blocks:
        held.append(text)
        if text.endswith(b"\n"):
            yield b"".join(held)
            held.clear()


def count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _looks_binary(sample: bytes) -> bool:
    """NUL may part words, but not every second byte; other control characters are rare in text."""
    nuls, controls = sample.count(0), len(_CONTROL.findall(sample))
    return nuls >= max(6, 0.3 * len(sample)) or controls >= max(6, 0.05 * len(sample))
