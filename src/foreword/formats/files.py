"""Choosing a format: by content when reading, by extension when writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from foreword.errors import ForewordError
from foreword.formats.container import MAGIC
from foreword.formats.contents import Contents
from foreword.formats.model_file import write_model
from foreword.runtime.files import replacing
from foreword.runtime.threads import thread_count
from foreword.text.sources import PathLike, as_path

_ARPA_SUFFIXES = (".arpa", ".arpabo", ".lm")
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_KENLM_MAGIC = b"mmap lm "
_BEYOND_ARPA = {
    "linear-interpolation": "it has no back-off form, though jelinek-mercer has",
    "stupid-backoff": "its scores are not probabilities, and it charges for unseen histories",
}


def is_model_file(path: Path) -> bool:
    """Whether `path` holds Foreword's own format. Anything else is for the ARPA reader."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        magic = file.read(len(MAGIC))
    if magic == _KENLM_MAGIC:
        raise ForewordError(
            f"{path} is in KenLM's binary format; load the ARPA file that it was built from."
        )
    if magic != MAGIC and (not magic or path.suffix == ".fw"):
        fault = "does not start as a model file does" if magic else "is empty"
        raise ForewordError(f"{path} {fault}. Copy it again, or train the model anew.")
    return magic == MAGIC


def names_arpa(path: Path) -> bool:
    """Whether saving to `path` writes ARPA."""
    name = Path(path.name.lower())
    is_compressed = name.suffix in _COMPRESSED_SUFFIXES
    is_arpa = Path(name.stem if is_compressed else name).suffix in _ARPA_SUFFIXES
    if is_compressed and not is_arpa:
        raise ForewordError(
            f"Only ARPA files are saved compressed; name {path} with .fw or .arpa{name.suffix}."
        )
    return is_arpa


def check_fits_arpa(smoothing: str | None) -> None:
    if reason := _BEYOND_ARPA.get(smoothing or ""):
        raise ForewordError(f"ARPA cannot hold {smoothing}: {reason}. Save the model as .fw.")


def save(contents: Contents, name: PathLike) -> None:
    path = as_path(name)
    if not names_arpa(path):
        with replacing(path) as file:
            write_model(file, contents)
        return
    check_fits_arpa(contents.training.get("smoothing"))
    from foreword.formats.arpa_writer import write_arpa

    with replacing_text(path) as file:
        write_arpa(file, contents)


@contextmanager
def replacing_text(path: Path) -> Iterator[BinaryIO]:
    """`replacing`, compressed if the name says so."""
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix not in _COMPRESSED_SUFFIXES:
            yield file
            return
        # With threads, xopen runs other programs for every format but gzip.
        threads = thread_count() if suffix == ".gz" else 0
        with xopen(file, "wb", threads=threads, format=suffix[1:]) as compressed:
            yield compressed
