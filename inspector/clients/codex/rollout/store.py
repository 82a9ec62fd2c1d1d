"""Where Codex keeps its rollouts. This module is its `SessionStore`."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from inspector.clients.codex import names
from inspector.clients.common.sessions import SessionFile
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.watched import Watched
from inspector.util.json_input import BOM, MAX_LINE, BadJson, decode, decode_as, timestamp
from inspector.util.storage import Stamp, open_file, stamp

REPLY_MARK = b'"input_tokens"'
_FOLDERS = ("sessions", "archived_sessions")
_TITLES = "session_index.jsonl"
# A rewind's file has a second id after that of its session.
_NAME = re.compile(r"rollout-[\dT-]{19}-(?P<id>[^_]+)(?:_(?P<rewind>.+))?\.jsonl")


class _Meta(Struct):
    id: str
    session_id: str | None = None  # of the session at the top, in a subagent's
    parent_thread_id: str | None = None
    cwd: str | None = None
    cli_version: str | None = None
    source: object = None


class _FirstRow(Struct):
    payload: _Meta
    timestamp: str | None = None


_FIRST_ROW = msgspec.json.Decoder(_FirstRow)


def home_of(path: str) -> str | None:
    """Codex's folder, if this rollout lies in it."""
    stores = (folder for folder in Path(path).parents[:4] if folder.name in _FOLDERS)
    return next((str(store.parent) for store in stores), None)


def rollouts_beside(path: str) -> list[str]:
    """Every rollout that this one could refer to."""
    if home := home_of(path):
        return _rollouts(home)
    return [str(one) for one in Path(path).parent.glob("rollout-*.jsonl")]


def _rollouts(home: str) -> list[str]:
    return [
        os.path.join(folder, name)
        for store in _FOLDERS
        for folder, _, files in os.walk(os.path.join(home, store))
        for name in files
        if name.startswith("rollout-") and name.endswith(".jsonl")
    ]


def _session_and_place(path: str) -> tuple[str, str]:
    """Ids grow with time, so the second sorts the files of one session."""
    name = _NAME.fullmatch(os.path.basename(path))
    return (name["id"], name["rewind"] or "") if name else (path, "")


def files_of_session(path: str, rollouts: Sequence[str]) -> list[str]:
    """The files that make up the session of this one, oldest first."""
    session, place = _session_and_place(path)
    keys = ((_session_and_place(one), one) for one in rollouts if session in one)
    by_place = {at: one for (own, at), one in keys if own == session} | {place: path}
    return [by_place[at] for at in sorted(by_place)]


def session_files(env: Environment, roots: Sequence[str]) -> list[SessionFile]:
    rollouts = sorted(_rollouts(names.codex_home(env)), key=_session_and_place)
    latest = {_session_and_place(path)[0]: path for path in rollouts}
    return list(filter(None, map(session_file, latest.values())))


def session_file(path: str) -> SessionFile | None:
    return _session_file(path, stamp(path))


@lru_cache(maxsize=16384)
def _session_file(path: str, written: Stamp) -> SessionFile | None:
    try:
        with open_file(path, 64 * 1024) as file:
            row = decode_as(file.readline(MAX_LINE).removeprefix(BOM), _FIRST_ROW)
    except (InputError, BadJson):
        return None
    meta = row.payload
    parent = meta.parent_thread_id
    match meta.source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(spawner)}}}:
            parent = spawner
    return SessionFile(
        path=path,
        id=meta.id,
        cwd=meta.cwd,
        started=timestamp(row.timestamp),
        parent=parent and (meta.session_id if meta.session_id not in (None, meta.id) else parent),
        interactive=meta.source != "exec",
        client_version=meta.cli_version,
    )


def parent_file(subagent: SessionFile) -> str | None:
    rollouts = rollouts_beside(subagent.path)
    own = (path for path in rollouts if _session_and_place(path)[0] == subagent.parent)
    return max(own, key=_session_and_place, default=None)


def titles_file(home: str) -> str:
    return os.path.join(home, _TITLES)


def given_title(home: str, session: str) -> str | None:
    """The latest name that the user or Codex gave a session."""
    return _titles(titles_file(home), stamp(titles_file(home))).get(session)


@lru_cache(maxsize=2)
def _titles(path: str, written: Stamp) -> dict[str, str]:
    titles = {}
    with suppress(InputError), open_file(path) as file:
        for line in file:
            with suppress(BadJson):
                match decode(line):
                    case {"id": str(session), "thread_name": str(title)}:
                        titles[session] = title
    return titles


def watched(env: Environment, cwd: str, files: Sequence[SessionFile]) -> Watched:
    """A new rollout appears in the folder of the day."""
    return Watched(folders=frozenset(_folders_of_today(names.codex_home(env), files)))


def _folders_of_today(home: str, files: Sequence[SessionFile]) -> Iterator[str]:
    folder = os.path.join(home, _FOLDERS[0])
    yield folder
    for name in date.today().isoformat().split("-") if os.path.isdir(folder) else ():
        yield (folder := os.path.join(folder, name))
    yield from (os.path.dirname(file.path) for file in files[:3])
