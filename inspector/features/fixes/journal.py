"""Perform steps so that all happen or none, and keep them for undo.

The steps are recorded as pending before the first is performed. Whoever finds a pending entry takes
it back, which both recovers an interrupted apply and finishes an interrupted undo.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from inspector.features.fixes.overlay import Overlay
from inspector.features.fixes.steps import RemoveFolder, Step, Write, can_perform, paths_of
from inspector.model.errors import InputError
from inspector.util.filesystem import Disk
from inspector.util.storage import state_folder

KEPT_DAYS = 30
RECOVERED = "A fix was interrupted while it was being written, so its edits were reverted."
_WAIT_SECONDS = 30
# The exclusive lock lasts until the connection closes, so a pending entry is never a live one.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA secure_delete = ON;
PRAGMA journal_mode = TRUNCATE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS entries
    (number INTEGER PRIMARY KEY AUTOINCREMENT, project BLOB, time REAL, pending INTEGER, data BLOB);
COMMIT;
"""


class Entry(Struct, frozen=True):
    """One apply: the titles of its fixes by their ids, and their steps in order."""

    titles: dict[str, str]
    steps: tuple[Step, ...]


def journal_file() -> Path:
    return state_folder() / "undo" / "journal-1.sqlite3"


def apply(project: str, entry: Entry) -> int:
    """Perform an entry's steps, and return the number by which `undo` finds it."""
    try:
        data = msgspec.msgpack.encode(entry)
    except UnicodeError as error:
        raise InputError("a file's name is not valid text, so nothing was written") from error
    with _opened() as journal:
        _take_back_pending(journal, project)
        _check(entry.steps, "it has changed since the preview, so nothing was written")
        row = os.fsencode(project), time.time(), data
        number = journal.execute("INSERT INTO entries VALUES (NULL, ?, ?, 1, ?)", row).lastrowid
        assert number is not None
        try:
            for step in entry.steps:
                _perform(step)
            journal.execute("UPDATE entries SET pending = 0 WHERE number = ?", (number,))
        except BaseException:
            _take_back_pending(journal, project)
            raise
    return number


def undo(project: str, number: int | None = None) -> Entry:
    """Take back one of a project's applies, by default the latest."""
    with _opened() as journal:
        _take_back_pending(journal, project)
        row = journal.execute(
            "SELECT number, data FROM entries WHERE project = ? AND number = coalesce(?, number)"
            " ORDER BY number DESC",
            (os.fsencode(project), number),
        ).fetchone()
        if row is None:
            raise InputError(f"it has no fix of the last {KEPT_DAYS} days to undo", project)
        entry = msgspec.msgpack.decode(row[1], type=Entry)
        _check(_inverse(entry), "it has changed since the fix, so nothing was undone")
        journal.execute("UPDATE entries SET pending = 1 WHERE number = ?", row[:1])
        undone: list[Step] = []
        try:
            _take_back(entry, undone)
        except InputError:
            # An undo is all or nothing too, and can be tried again.
            for step in reversed(undone):
                _perform(step.inverse())
            journal.execute("UPDATE entries SET pending = 0 WHERE number = ?", row[:1])
            raise
        journal.execute("DELETE FROM entries WHERE number = ?", row[:1])
    return entry


def undo_all(project: str) -> None:
    """Take back all of a project's applies, except in files that were edited since."""
    if journal_file().exists():
        with _opened() as journal:
            journal.execute(
                "UPDATE entries SET pending = 1 WHERE project = ?", (os.fsencode(project),)
            )
            _take_back_pending(journal, project)


def recover(project: str | None = None) -> list[str]:
    """Take back any apply that was interrupted, and return the projects that had one.

    With a project, a failure in another one is no error, and is tried again later.
    """
    if not journal_file().exists():
        return []
    with _opened() as journal:
        return _take_back_pending(journal, project)


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = journal_file()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)) as journal:
            journal.executescript(_SETUP)
            oldest = time.time() - KEPT_DAYS * 24 * 3600
            journal.execute("DELETE FROM entries WHERE time < ? AND NOT pending", (oldest,))
            yield journal
    except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
        raise InputError(f"the undo journal cannot be used: {error}", path) from error


def _check(steps: Sequence[Step], refusal: str) -> None:
    """Try the steps in memory. A folder that has gained a file since is simply left."""
    files = Overlay(Disk())
    for step in steps:
        if can_perform(step, files):
            files.perform(step)
        elif not isinstance(step, RemoveFolder):
            raise InputError(refusal, step.path)


def _perform(step: Step) -> None:
    try:
        step.perform()
    except OSError as error:
        _remove_draft(step)
        cause = f"it could not be written: {error.strerror or error}"
        raise InputError(cause, paths_of(step)[-1]) from error


def _inverse(entry: Entry) -> list[Step]:
    return [step.inverse() for step in reversed(entry.steps)]


def _remove_draft(step: Step) -> None:
    if isinstance(step, Write):
        with suppress(OSError):
            os.unlink(step.draft)


def _take_back(entry: Entry, performed: list[Step]) -> None:
    for step in _inverse(entry):
        _remove_draft(step)
        # A step that does not fit was never performed, or its file was edited afterwards.
        # As in `_check`: on Windows, `Disk` would take another letter case for a link.
        if can_perform(step, Overlay(Disk())):
            _perform(step)
            performed.append(step)


def _take_back_pending(journal: sqlite3.Connection, project: str | None) -> list[str]:
    """The projects that were restored. One that cannot be must not hold up fixes in the others."""
    pending = journal.execute("SELECT number, project, data FROM entries WHERE pending").fetchall()
    restored = []
    for number, folder, data in sorted(pending, reverse=True):
        try:
            _take_back(msgspec.msgpack.decode(data, type=Entry), [])
        except InputError as error:
            if project in (None, os.fsdecode(folder)):
                cause = f"an unfinished fix cannot be reverted yet, as {error.cause}"
                raise InputError(cause, error.path) from error
        else:
            journal.execute("DELETE FROM entries WHERE number = ?", (number,))
            restored.append(os.fsdecode(folder))
    return restored
