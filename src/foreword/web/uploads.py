"""Uploaded files as paths for the engine, and its messages in the uploader's terms."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fastapi import UploadFile

from foreword.errors import ForewordError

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
        """Yield copies in a private folder, which is removed afterwards."""
        try:
            with tempfile.TemporaryDirectory(prefix="foreword-") as folder:
                # The sender's names never reach the file system.
                paths = [Path(folder, f"{number}.upload") for number in range(len(self._files))]
                self._name_of = dict(zip(map(str, paths), self.names, strict=True))
                for file, path in zip(self._files, paths, strict=True):
                    with path.open("wb") as copy:
                        shutil.copyfileobj(file.file, copy)
                yield paths
        except ForewordError as error:
            message = str(error)
            for flags, remedy in _REMEDIES.items():
                message = re.sub(flags, remedy, message)
            raise ForewordError(self.with_names(message)) from error

    def with_names(self, message: str) -> str:
        for path, name in self._name_of.items():
            message = message.replace(path, name)
        return message
