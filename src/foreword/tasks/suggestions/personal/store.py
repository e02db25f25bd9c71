"""`PersonalStore`: what a user has written, kept to improve their suggestions."""

import itertools
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np

from foreword.errors import ForewordError
from foreword.tasks.suggestions.personal import file
from foreword.tasks.suggestions.personal.lessons import (
    EXPORT_HEADER,
    NO_WORD,
    SENTENCE_START,
    TOKENIZER,
    Lesson,
    read_lesson,
    read_lessons,
)
from foreword.tasks.suggestions.personal.model import PersonalModel, Recollection
from foreword.text.sources import Block, PathLike, as_path, encode, read_blocks
from foreword.text.tokenizer import LineMode, Tokenizer

# A spelling stays until others outvote it (Boyer and Moore's majority vote).
_ADD_WORD = """
    INSERT INTO words (word, spelling, votes, count, revision) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (word) DO UPDATE SET
        count = count + excluded.count,
        revision = excluded.revision,
        spelling = iif(excluded.votes >= max(votes, 1), excluded.spelling, spelling),
        votes = iif(spelling = excluded.spelling OR NOT excluded.votes,
            votes + excluded.votes, max(abs(votes - excluded.votes), 1))
"""
_ADD_GRAM = """
    INSERT INTO grams VALUES (?, ?, ?, ?)
    ON CONFLICT (first, second, word) DO UPDATE SET count = count + excluded.count
"""
_EXPORT = f"""
    WITH names (id, name) AS (SELECT id, spelling || ' ' FROM words
        UNION ALL VALUES ({NO_WORD}, ''), ({SENTENCE_START}, '<s> '))
    SELECT 1, spelling AS text, count FROM words UNION ALL
    SELECT 2 + (first != {NO_WORD}), a.name || b.name || words.spelling, grams.count
    FROM grams JOIN names a ON a.id = first JOIN names b ON b.id = second
        JOIN words ON words.id = grams.word
    ORDER BY 1, count DESC, text
"""
_ENDINGS = ("", "'s", "'d", "'ll", "'re", "'ve")
_ROWS_AT_ONCE = 1 << 16


class PersonalStore:
    """Safe to share among threads, and among processes that open the same file."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.path: Path = (file.default_path() if path is None else as_path(path)).absolute()
        self._lock = threading.Lock()
        self._reader: tuple[sqlite3.Connection, PersonalModel] | None = None
        self._identity: int | None = None  # Of the file that the reader has open.

    @property
    def enabled(self) -> bool:
        """While this is false, nothing is learned and nothing learned is suggested."""
        with self._lock:
            return bool(self._state()[0])

    @enabled.setter
    def enabled(self, value: bool) -> None:
        with self._connection(create=bool(value)) as database:
            if database:
                database.execute("UPDATE state SET enabled = ?", (bool(value),))

    def learn(self, text: str) -> int:
        """Add a text or an export, all of it or none, and return how many words it had."""
        if not isinstance(text, str):
            raise ForewordError(f"Cannot learn from {type(text).__name__}; give a string.")
        self._require_enabled()
        return self._add(read_lessons([Block(encode(text), False, "The text")]))

    def learn_files(
        self,
        paths: Sequence[PathLike],
        *,
        lines: LineMode = "sentence",
        encoding: str | Sequence[str] = "utf-8",
        errors: str = "strict",
    ) -> int:
        """`learn` for files and folders, read as training reads them."""
        self._require_enabled()
        tokenizer = Tokenizer(TOKENIZER.name, lines)
        blocks = read_blocks([as_path(path) for path in paths], tokenizer, encoding, errors)
        return self._add(read_lessons(blocks, tokenizer))

    def words(self, limit: int | None = None) -> list[tuple[str, int]]:
        """The learned words as the user spells them, with their counts, most frequent first."""
        if limit is not None and (not isinstance(limit, int) or limit < 0):
            raise ForewordError(f"The limit is {limit!r}; give a whole number, 0 or more.")
        query = "SELECT spelling, count FROM words ORDER BY count DESC, word LIMIT ?"
        with self._connection() as database:
            rows = -1 if limit is None else min(limit, 2**62)
            return database.execute(query, (rows,)).fetchall() if database else []

    def export(self) -> str:
        """All that is stored: a line for each word, pair and triple, with a tab and its count."""
        with self._connection() as database:
            rows = database.execute(_EXPORT) if database else ()
            return EXPORT_HEADER + "".join(f"\n{text}\t{count}" for _, text, count in rows) + "\n"

    def forget(self, word: str) -> int:
        """Erase a word in any case, its forms like `Zoë's`, and their n-grams. Returns how many.

        What the store counts as several words, such as `Jean-Luc`, is erased word by word.
        """
        if not isinstance(word, str):
            raise ForewordError(f"Cannot forget {type(word).__name__}; give a string.")
        words = read_lesson([Block(encode(word), False, None)]).words
        with self._forgetting() as database:
            if not database:
                return 0
            database.execute("CREATE TEMP TABLE gone (id INTEGER PRIMARY KEY)")
            places = ", ".join("?" * len(_ENDINGS))
            database.executemany(
                f"INSERT OR IGNORE INTO gone SELECT id FROM words WHERE word IN ({places})",
                [[each + ending for ending in _ENDINGS] for each in words],
            )
            database.execute(
                "DELETE FROM grams WHERE first IN gone OR second IN gone OR word IN gone"
            )
            return database.execute("DELETE FROM words WHERE id IN gone").rowcount

    def forget_all(self) -> int:
        """Erase every word, and return how many there were. Learning stays on or off."""
        with self._forgetting() as database:
            if not database:
                return 0
            database.execute("DELETE FROM grams")
            return database.execute("DELETE FROM words").rowcount

    def close(self) -> None:
        """Let go of the file. Using the store again opens it again."""
        with self._lock:
            if self._reader:
                self._reader[0].close()
            self._reader = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def current_model(self) -> PersonalModel | None:
        """For `Suggester`: what has been learned up to now, or None while learning is off."""
        with self._lock:
            enabled, *revisions = self._state()
            if not (enabled and self._reader):
                return None
            try:
                self._reader[1].catch_up(*revisions)
            except sqlite3.Error as error:
                raise file.unusable(self.path, error) from error
            return self._reader[1]

    def recall(
        self, previous: list[str], typed: str, count: int, typos: bool, asked: list[str]
    ) -> Recollection | None:
        """For `Suggester`: `PersonalModel.recall`, under the lock."""
        with self._lock:
            try:
                return self._reader and self._reader[1].recall(previous, typed, count, typos, asked)
            except sqlite3.Error as error:
                raise file.unusable(self.path, error) from error

    def _state(self) -> Sequence[int]:
        """The row of the `state` table, as it is now: another process may have changed it."""
        identity = file.identity(self.path)
        try:
            if self._reader and identity != self._identity:
                self._reader[0].close()
                self._reader = None
            if not self._reader:
                self._identity = identity
                if not (database := file.connect(self.path)):
                    return 0, 0, 0
                self._reader = database, PersonalModel(database)
            return tuple(self._reader[0].execute("SELECT * FROM state").fetchone())
        except sqlite3.Error as error:
            raise file.unusable(self.path, error) from error

    def _require_enabled(self) -> None:
        if not self.enabled:
            raise _off()

    def _add(self, lessons: list[Lesson]) -> int:
        with self._connection() as database:
            if not database:
                raise _off()
            with file.transaction(database):
                enabled, revision = database.execute(
                    "SELECT enabled, revision + 1 FROM state"
                ).fetchone()
                if not enabled:
                    raise _off()
                database.execute("UPDATE state SET revision = ?", (revision,))
                for lesson in lessons:
                    _write(database, lesson, revision)
        if self._reader and self._reader[1].revision >= 0:
            self.current_model()  # Now, so that the next keystroke does not pay for it.
        return sum(int(lesson.counts.sum()) for lesson in lessons)

    @contextmanager
    def _forgetting(self) -> Iterator[sqlite3.Connection | None]:
        with self._connection() as database:
            if not database:
                yield None
                return
            with file.transaction(database):
                yield database
                database.execute(
                    "UPDATE state SET revision = revision + 1, last_forgetting = revision + 1"
                )
            file.scrub(database)

    @contextmanager
    def _connection(self, *, create: bool = False) -> Iterator[sqlite3.Connection | None]:
        """A connection of the caller's own, so that slow work never holds up a keystroke."""
        try:
            if create:
                file.create(self.path)
            if database := file.connect(self.path):
                with closing(database):
                    yield database
            else:
                yield None
        except (sqlite3.Error, OSError) as error:
            raise file.unusable(self.path, error) from error


def _write(database: sqlite3.Connection, lesson: Lesson, revision: int) -> None:
    counts = lesson.inner_counts.tolist(), lesson.counts.tolist()
    rows = zip(lesson.words, lesson.spellings, *counts, itertools.repeat(revision))
    database.executemany(_ADD_WORD, rows)
    query = "SELECT word, id FROM words WHERE revision = ?"
    stored = dict(database.execute(query, (revision,)))
    # Index 0 is NO_WORD and index -1 is SENTENCE_START, so both map to themselves.
    ids = np.array([NO_WORD, *map(stored.__getitem__, lesson.words), SENTENCE_START])
    for start in range(0, len(lesson.grams), _ROWS_AT_ONCE):
        grams = lesson.grams[start : start + _ROWS_AT_ONCE]
        columns = *ids[grams[:, :3].T].tolist(), grams[:, 3].tolist()
        database.executemany(_ADD_GRAM, zip(*columns, strict=True))


def _off() -> ForewordError:
    return ForewordError("Learning is off. Turn it on first, as with `foreword learned on`.")
