"""What packed and Bloom-filter models share: a file of their own, and no plain arrays at hand."""

from typing import BinaryIO

from foreword.formats.compact import Compact
from foreword.formats.container import write_container
from foreword.formats.files import names_arpa
from foreword.models.ngram import MappedFile, Model
from foreword.runtime.files import replacing
from foreword.text.sources import PathLike, as_path


class CompactModel(Model):
    is_compact = True

    def __init__(self, compact: Compact, file: MappedFile | None = None) -> None:
        self._start(compact, len(compact.nodes), file)
        self._compact = compact

    @property
    def ngrams(self) -> list[int]:
        return list(self._compact.nodes)

    def save(self, path: PathLike) -> None:
        if names_arpa(as_path(path)):
            super().save(path)
            return
        with replacing(as_path(path)) as file:
            self._write(file)

    def _write(self, file: BinaryIO) -> None:
        write_container(file, *self._compact.stored())
