"""Where Foreword keeps what it can rebuild."""

import os
import tempfile
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path | None:
    """A writable folder in the user's cache, or None where there can be none."""
    root = os.environ.get("FOREWORD_CACHE") or platformdirs.user_cache_path("foreword", False)
    folder = Path(root, name).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
