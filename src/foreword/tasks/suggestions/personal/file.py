"""The SQLite file that holds what a user has taught. docs/suggestions.md gives its format."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from foreword.errors import ForewordError

APPLICATION_ID = int.from_bytes(b"FWrd")
VERSION = 1

_PATIENCE = 120  # Seconds to wait for another writer, which may be importing a long text.
_SCHEMA = (
    "CREATE TABLE state (enabled INTEGER, revision INTEGER, last_forgetting INTEGER)",
    "INSERT INTO state VALUES (0, 0, 0)",
    "CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT UNIQUE, spelling TEXT,"
    " votes INTEGER, count INTEGER, revision INTEGER)",
    "CREATE INDEX words_by_revision ON words (revision)",
    "CREATE TABLE grams (first INTEGER, second INTEGER, word INTEGER, count INTEGER,"
    " PRIMARY KEY (first, second, word)) WITHOUT ROWID",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


def default_path() -> Path:
    home = os.environ.get("FOREWORD_HOME") or platformdirs.user_data_path("foreword", False)
    return Path(home, "personal.sqlite3")


def unusable(path: Path, error: Exception) -> ForewordError:
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return ForewordError(
            f"{path} is damaged or is not a personal store; move it away, or delete it to erase it."
        )
    return ForewordError(
        f"Cannot use {path}: {getattr(error, 'strerror', error)}. Mend that, or set FOREWORD_HOME "
        "to another folder."
    )


def identity(path: Path) -> int | None:
    """Changes if the file is deleted or replaced while a connection holds it open."""
    try:
        return os.stat(path).st_ino  # noqa: PTH116 (quicker, and this runs at each keystroke)
    except OSError:
        return None


def connect(path: Path) -> sqlite3.Connection | None:
    """A connection to the store, or None if it has yet to be made."""
    if identity(path) is None:
        return None
    database = _open(path)
    try:
        if _is_made(database, path):
            return database
    except BaseException:
        database.close()
        raise
    database.close()
    return None


def create(path: Path) -> None:
    """Make the store if there is none. Only its owner can read it."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    # SQLite gives its log the permissions of this file. Closing a file drops the locks that this
    # process holds on it, so one that exists is not opened.
    if not path.exists():
        for ending in ("-wal", "-shm"):  # A deleted store's, which a process may still have open.
            Path(f"{path}{ending}").unlink(missing_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    with closing(_open(path)) as database:
        if _is_made(database, path):
            return
        path.chmod(0o600)
        with transaction(database):
            for statement in () if _is_made(database, path) else _SCHEMA:
                database.execute(statement)
        database.execute("PRAGMA journal_mode = WAL")  # So that no keystroke waits for a writer.


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def scrub(database: sqlite3.Connection) -> None:
    """Leave no trace of deleted rows, in the file's free space or in its log."""
    database.execute("VACUUM")
    if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise ForewordError(
            "Another program is reading the personal store, so its log still holds what was "
            "forgotten. Close that program and forget again."
        )


def _open(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(
        f"{path.as_uri()}?mode=rw",
        _PATIENCE,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )
    database.execute("PRAGMA secure_delete = ON")
    database.execute("PRAGMA temp_store = MEMORY")  # Or VACUUM would copy the words to /tmp.
    return database


def _is_made(database: sqlite3.Connection, path: Path) -> bool:
    owner, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return False
    if owner != APPLICATION_ID:
        raise ForewordError(f"{path} is another program's database; name another file.")
    if version > VERSION:
        raise ForewordError(f"{path} was written by a newer Foreword; upgrade to use it.")
    return True
