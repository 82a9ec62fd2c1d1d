"""A SQLite file in the cache folder. It is only ever a help, so its failures are ignored."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path


class CacheDatabase:
    """A database with one table, which is opened for each use."""

    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema

    def use(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """Do the work in one transaction, unless the database cannot be used."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=0.2)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute(self._schema)
                work(database)
        except (OSError, sqlite3.OperationalError):
            return  # Read-only, full, or busy with another window.
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()  # Corrupt: the next use starts a new one.
