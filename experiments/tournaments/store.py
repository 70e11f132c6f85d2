"""The scores of the batches that have been played, in an SQLite file."""

import contextlib
import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from omaha_experiments.tournaments.score import Score

MATCHES, FORMAT = "matches.sqlite", 1
_COLUMNS = "key TEXT, batch INTEGER, rounds INTEGER, drew INTEGER, arrays BLOB, biggest TEXT, PRIMARY KEY (key, batch)"


class Key(NamedTuple):
    table: str
    digest: str


def key_of(settings: list[object], lasting: bool) -> Key:
    """`settings` are all that a match's scores depend on. Unless it is `lasting`, they are not kept in the file."""
    return Key("scores" if lasting else "passing", hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:32])


class Store:
    def __init__(self, database: sqlite3.Connection, lasts: bool) -> None:
        self._database, self.lasts = database, lasts

    def has(self, key: Key, batch: int) -> tuple[int, bool]:
        """How many rounds, and whether more would change them."""
        query = f"SELECT rounds, drew FROM {key.table} WHERE key = ? AND batch = ?"
        return self._database.execute(query, (key.digest, batch)).fetchone() or (0, False)

    def get(self, key: Key, batch: int) -> Score:
        query = f"SELECT drew, arrays, biggest FROM {key.table} WHERE key = ? AND batch = ?"
        return Score.from_row(*self._database.execute(query, (key.digest, batch)).fetchone())

    def put(self, key: Key, batch: int, score: Score) -> None:
        self._database.execute(
            f"REPLACE INTO {key.table} VALUES (?, ?, ?, ?, ?, ?)", (key.digest, batch, *score.to_row())
        )

    def commit(self) -> None:
        self._database.commit()


@contextlib.contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """Without a path it is a temporary file. The caller must hold the lock of the path's folder."""
    try:
        address = "" if path is None else f"{path.absolute().as_uri()}?nolock=1"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            if (found := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise ValueError(f"{path} has the format {found}, and this release reads {FORMAT}: upgrade.")
            database.execute(f"CREATE TABLE IF NOT EXISTS scores ({_COLUMNS})")
            database.execute(f"CREATE TEMPORARY TABLE passing ({_COLUMNS})")
            if not found:
                database.execute(f"PRAGMA user_version = {FORMAT}")
            try:
                yield Store(database, path is not None)
            finally:
                database.commit()
    except sqlite3.OperationalError as error:
        raise OSError(f"The matches cannot be saved in {path or 'a temporary file'}: {error}.") from None
    except (sqlite3.DatabaseError, zlib.error):
        raise ValueError(f"{path} is damaged, or is not one of ours. Move it away to play its matches again.") from None
