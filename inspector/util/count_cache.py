"""Counts by vocabulary and text digest, in memory and on disk. The disk is only ever a help."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from inspector.util.cache_database import CacheDatabase

_MAX_ROWS = 400_000
_MAX_IN_MEMORY = 100_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS counts (key TEXT PRIMARY KEY, tokens INTEGER NOT NULL)"
_SELECT = "SELECT key, tokens FROM counts WHERE key = ? AND typeof(tokens) = 'integer'"
_PRUNE = "DELETE FROM counts WHERE rowid <= (SELECT max(rowid) FROM counts) - ?"


class CountCache:
    """Token counts by key, in memory and in SQLite."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._memory: dict[str, int] = {}
        self._lock = threading.Lock()

    def get(self, keys: Iterable[str]) -> dict[str, int]:
        wanted = set(keys)
        with self._lock:
            found = {key: self._memory[key] for key in wanted if key in self._memory}

        def look_up(database: sqlite3.Connection) -> None:
            for key in missing:
                found.update(database.execute(_SELECT, (key,)))

        if missing := wanted - found.keys():
            self._on_disk(look_up)
            self._remember(found)
        return found

    def put(self, counts: Mapping[str, int]) -> None:
        def store(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR REPLACE INTO counts VALUES (?, ?)", counts.items())
            database.execute(_PRUNE, (_MAX_ROWS,))

        self._remember(counts)
        self._on_disk(store)

    def _remember(self, counts: Mapping[str, int]) -> None:
        with self._lock:
            if len(self._memory) > _MAX_IN_MEMORY:
                self._memory.clear()
            self._memory.update(counts)

    def _on_disk(self, work: Callable[[sqlite3.Connection], None]) -> None:
        if self._path:
            CacheDatabase(self._path, _SCHEMA).use(work)
