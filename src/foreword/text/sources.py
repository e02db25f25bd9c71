"""What callers may hand over as text: paths, folders, lines or lists of tokens."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from foreword.errors import ForewordError, NotTextError, log
from foreword.text.reading import BLOCK_BYTES, STANDARD_INPUT, TextFile, count_lines, whole_lines
from foreword.text.tokenizer import WHITE_SPACE, Tokenizer

PathLike = str | os.PathLike[str]
Line = str | Sequence[str]
Source = PathLike | Iterable[os.PathLike[str]] | Iterable[Line]

_ARPA_HEADER = re.compile(rb"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_BATCH = 1024
_MARKER = re.compile(r"(?<![^ ])</?S>(?![^ ])")
_BOM = "\ufeff"


class Block(NamedTuple):
    text: bytes
    is_split: bool  # Whether the caller gave tokens, here joined by spaces.
    opens: str | None  # The name of the file that this block is the start of.


class Passage(NamedTuple):
    """Whole lines, and where they come from."""

    text: bytes
    is_split: bool
    name: str
    line: int  # The first one's number.

    def place(self, index: int) -> str:
        return f"{self.name}, line {self.line + index}"


def text_files(
    paths: Sequence[PathLike], encoding: str | Sequence[str] = "utf-8", errors: str = "strict"
) -> list[TextFile]:
    """The files that `paths` name. A folder gives all that it holds but hidden and empty files."""
    encodings = list(encoding) if isinstance(encoding, list | tuple) else [cast(str, encoding)]
    if len(encodings) not in (1, len(paths)):
        raise ForewordError(
            f"Got {len(encodings)} encodings for {len(paths)} files; give --encoding once, or "
            "once for each file."
        )
    return [
        TextFile(file, name, errors, is_named=file == as_path(path))
        for path, name in zip(paths, itertools.cycle(encodings))
        for file in _files_under(as_path(path))
    ]


def as_path(path: Any) -> Path:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    # Path("") would name the current folder.
    if not isinstance(name, str) or not name or "\0" in name:
        raise ForewordError(f"{path!r:.60} is not a path; give a file's name or a pathlib.Path.")
    return Path(name)


def _files_under(path: Path) -> list[Path]:
    if path == STANDARD_INPUT or (os.path.exists(path) and not path.is_dir()):  # noqa: PTH110
        return [path]
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name as long as a text)
        name = str(path)
        raise ForewordError(
            f"There is no file or folder {name if len(name) < 200 else name[:60] + '...'!r}. "
            "Check the path; from Python, pass text itself as a list of lines."
        )
    try:
        files = list(_walk(path))
    except OSError as error:
        raise ForewordError(
            f"Cannot read {error.filename}: {error.strerror}. Check its permissions, or move it."
        ) from error
    if not files:
        raise ForewordError(f"The folder {path} holds no text files; name one that does.")
    return files


def _walk(folder: Path) -> Iterator[Path]:
    """Path.rglob would pass over a folder that cannot be read, and so drop text in silence."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        elif path.is_file() and path.stat().st_size:
            yield path


def read_blocks(
    source: Source,
    tokenizer: Tokenizer,
    encoding: str | Sequence[str],
    errors: str,
    choose: Callable[[list[TextFile]], list[TextFile]] = list,
) -> Iterator[Block]:
    """Any source as one long text. A blank line parts one file from the next."""
    if isinstance(source, str | os.PathLike):
        source = [as_path(source)]
    items = iterate(source)
    first = list(itertools.islice(items, _BATCH))
    if first and all(isinstance(item, os.PathLike) for item in first):
        for file in choose(text_files([*first, *items], encoding, errors)):
            yield from _file_blocks(file)
            yield Block(b"\n", False, None)
        return
    if first and all(isinstance(item, str) and os.path.isfile(item) for item in first):  # noqa: PTH113
        raise ForewordError(
            f"Strings in a list are lines of text, but {first[0]!r} and the rest name files. "
            "Wrap each in pathlib.Path to read it."
        )
    for batch in batches(itertools.chain(first, items)):
        lines, is_split = as_lines(batch, tokenizer)
        text = "\n".join([line.removesuffix("\n") for line in lines]) + "\n"
        yield Block(encode(text.replace("\n" + _BOM, "\n")), is_split, None)


def passages(blocks: Iterable[Block]) -> Iterator[Passage]:
    """Blocks as whole lines, numbered from 1 in each file."""
    name, line, held, was_opening = "The input", 1, b"", False
    for text, is_split, opens in blocks:
        if opens and not was_opening:
            name, line = opens, 1
        held, was_opening = held + text, bool(opens)
        if held.endswith(b"\n"):
            yield Passage(held, is_split, name, line)
            line, held = line + count_lines(held), b""


def _file_blocks(file: TextFile) -> Iterator[Block]:
    try:
        yield from _text_blocks(file)
    except NotTextError:
        if file.is_named:
            raise
        log.warning("Passing over %s, which holds no text.", file)


def _text_blocks(file: TextFile) -> Iterator[Block]:
    is_blank = True
    for text in file.blocks():
        if is_blank and _ARPA_HEADER.search(text, 0, 1 << 14):
            raise ForewordError(
                f"{file} is an ARPA model, not text. Use `foreword convert` to change its "
                "format, or `mix` to combine models."
            )
        yield Block(text, False, str(file) if is_blank else None)
        is_blank = is_blank and text.isspace()
    if is_blank:
        raise NotTextError(f"{file} is empty; give a file with text in it.")


def read_lines(files: Iterable[TextFile]) -> Iterator[list[str]]:
    """The files' lines, blank ones too, some thousands at a time."""
    for file in files:
        for text in whole_lines(block.text for block in _file_blocks(file)):
            yield text.decode().split("\n")[:-1]


def iterate(lines: Any) -> Iterator[Any]:
    if isinstance(lines, bytes) or not isinstance(lines, Iterable):
        raise _wrong_type(lines)
    return iter(lines)


def batches(lines: Iterator[Any]) -> Iterator[list[Any]]:
    """Lists of lines of about a block each, judging each list's length by the one before."""
    size = 64
    while batch := list(itertools.islice(lines, size)):
        try:
            length = sum(map(len, batch)) + len(batch)
        except TypeError:
            raise _wrong_type(
                next(line for line in batch if not hasattr(line, "__len__"))
            ) from None
        yield batch
        size = max(1, min(size * 8, size * BLOCK_BYTES // 2 // length))


def as_lines(batch: list[Any], tokenizer: Tokenizer) -> tuple[list[str], bool]:
    """A batch as strings, and whether they are lists of tokens joined by spaces."""
    kinds = set(map(type, batch))
    if all(issubclass(kind, str) for kind in kinds):
        return batch, False
    if any(issubclass(kind, str) for kind in kinds):
        raise ForewordError("Got both lines and lists of tokens; give one or the other.")
    return [join_tokens(tokens, tokenizer) for tokens in batch], True


def join_tokens(tokens: Any, tokenizer: Tokenizer) -> str:
    try:
        if tokenizer.name == "characters":
            tokens = list(map(tokenizer.token, tokens))
        line = " ".join(tokens)
        spaces = max(len(tokens) - 1, 0)
    except TypeError:
        raise _wrong_type(tokens) from None
    if sum(map(line.count, WHITE_SPACE)) != spaces or not all(tokens):
        raise not_a_token(next(t for t in tokens if not t or set(t) & set(WHITE_SPACE)))
    if tokenizer.name == "words":
        # Training folds after framing, too late for a token that then vanishes or is a marker.
        line = line.replace("\N{SOFT HYPHEN}", "")
        if "S>" in line:
            line = _MARKER.sub(lambda marker: marker[0].lower(), line)
    return line


def encode(text: str) -> bytes:
    """UTF-8, without the byte-order mark that Python's `open` leaves on a first line."""
    try:
        return text.removeprefix(_BOM).encode()
    except UnicodeEncodeError as error:
        raise ForewordError(
            f"The text holds {error.object[error.start]!r}, which is no character. Decode it "
            "with the right encoding, or with errors='replace'."
        ) from None


def not_a_token(word: object) -> ForewordError:
    return ForewordError(f"{word!r} is not one token; give a string with no white space in it.")


def _wrong_type(value: object) -> ForewordError:
    return ForewordError(
        f"Expected text but got {type(value).__name__} {repr(value)[:40]}; give strings, or "
        "lists of strings."
    )
