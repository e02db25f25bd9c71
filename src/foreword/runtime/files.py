"""Writing a file whole or not at all."""

import os
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from foreword.errors import ForewordError

_FLUSH_SECONDS = 0.1


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once complete. Any failure leaves the old one."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device is written to, not replaced.
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        partial = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                with _flushing_meanwhile(file):
                    yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ForewordError(
            f"Cannot write {path}: {error.strerror or error}. Check that the folder "
            f"{path.absolute().parent} exists, is writable and has space, or save elsewhere."
        ) from error


@contextmanager
def _flushing_meanwhile(file: BinaryIO) -> Iterator[None]:
    """Keep the disk busy during the writing, so that little is left to wait for after it."""
    written, descriptor = threading.Event(), file.fileno()

    def flush() -> None:
        while not written.wait(_FLUSH_SECONDS):
            os.fsync(descriptor)

    with ThreadPoolExecutor(1) as pool:
        flushing = pool.submit(flush)
        try:
            yield
        finally:
            written.set()
    flushing.result()  # The system reports a failed write only once.
