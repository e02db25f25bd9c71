"""Uploaded files as paths for the engine, and its messages in the uploader's terms."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fastapi import UploadFile

from foreword.errors import ForewordError

_OPEN_FILES = 4096  # A form holds at most 1,000.
_REMEDIES = {
    r"Name the file's encoding with --encoding.*": "Choose the file's encoding, and try again.",
    r"pass --encoding utf-16-le": "choose that encoding",
    r"Use `foreword convert`.*": "Open it with `foreword serve -m`.",
    r"Check the path and the file": "Check the file",
}


class Uploads:
    def __init__(self, files: Sequence[UploadFile]) -> None:
        self._files = files
        self.names = [file.filename or "upload" for file in files]
        self._name_of: dict[str, str] = {}

    @contextmanager
    def on_disk(self) -> Iterator[list[Path]]:
        """Yield paths that last as long as the block."""
        try:
            with _paths_to([upload.file for upload in self._files]) as paths:
                self._name_of = dict(zip(map(str, paths), self.names, strict=True))
                yield paths
        except ForewordError as error:
            message = str(error)
            for flags, remedy in _REMEDIES.items():
                message = re.sub(flags, remedy, message)
            raise ForewordError(self.with_names(message)) from error

    def with_names(self, message: str) -> str:
        if not self._name_of:
            return message
        paths = "|".join(map(re.escape, self._name_of))
        return re.sub(rf"({paths})\b", lambda path: self._name_of[path[0]], message)


@contextmanager
def _paths_to(files: list[BinaryIO]) -> Iterator[list[Path]]:
    """The sender's names never reach the file system."""
    if sys.platform == "linux":
        import resource

        # These files have no names, so not even a kill leaves them behind. All must stay open.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
        paths = [Path(f"/proc/self/fd/{file.fileno()}") for file in files]
        for file in files:
            file.flush()
        yield paths
    else:
        with tempfile.TemporaryDirectory(prefix="foreword-") as folder:
            paths = [Path(folder, f"{number}.upload") for number in range(len(files))]
            for file, path in zip(files, paths, strict=True):
                with path.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
            yield paths
