"""Where Gemini CLI keeps its sessions. This module is its `SessionStore`."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inspector.clients.common.sessions import SessionFile
from inspector.clients.gemini import names
from inspector.model.blocks import text_digest
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.watched import Watched
from inspector.util.filesystem import is_inside
from inspector.util.json_input import timestamp
from inspector.util.storage import MIB, open_file, read_text

REPLY_MARK = b'"tokens"'
_CHATS = "chats"
_HEAD = 2048
# The same keys open a file of lines and an older one that is a single, indented object.
_HEADER_FIELD = re.compile(rb'"(sessionId|projectHash|startTime|kind)"\s*:\s*"([^"\\]*)"')


def _store(env: Environment) -> Path:
    return Path(names.config_folder(env), "tmp")


def _project_root(folder: Path) -> str | None:
    with suppress(InputError):
        root = read_text(folder / ".project_root", MIB).strip()
        # On Windows it is stored in lower case, and `realpath` gives the folder's own spelling.
        return os.path.realpath(root) if os.path.isdir(root) else root or None
    return None


def cwd_of(path: str) -> str | None:
    """The working directory of the sessions in this file's folder."""
    chats = next((folder for folder in Path(path).parents[:2] if folder.name == _CHATS), None)
    return _project_root(chats.parent) if chats else None


def session_files(env: Environment, roots: Sequence[str]) -> list[SessionFile]:
    """Older versions name a project's folder by the hash of its path, and record no path."""
    hashed = {text_digest(root): root for root in roots}
    found: dict[str, SessionFile] = {}
    for chats in _store(env).glob(f"*/{_CHATS}"):
        cwd = _project_root(chats.parent) or hashed.get(chats.parent.name)
        if not roots or (cwd and any(is_inside(cwd, root) for root in roots)):
            # A resumed session of an older version has a file in each format, and the newer wins.
            paths = (
                *chats.glob("session-*.json"),
                *chats.glob("*.jsonl"),
                *chats.glob("*/*.jsonl"),
            )
            files = filter(None, (_session_file(path, cwd) for path in paths))
            found |= {f"{file.id} {Path(file.path).stem}": file for file in files}
    return list(found.values())


def session_file(path: str) -> SessionFile | None:
    return _session_file(Path(path), cwd_of(path))


def _session_file(path: Path, cwd: str | None) -> SessionFile | None:
    try:
        with open_file(path) as file:
            fields = reversed(_HEADER_FIELD.findall(file.read(_HEAD)))
    except InputError:
        return None
    header = {key.decode(): value.decode(errors="replace") for key, value in fields}
    if not {"sessionId", "projectHash"} <= header.keys():
        return None
    return SessionFile(
        path=str(path),
        id=header["sessionId"],
        cwd=cwd,
        started=timestamp(header.get("startTime")),
        parent=path.parent.name if path.parent.parent.name == _CHATS else None,
    )


def parent_file(subagent: SessionFile) -> str | None:
    files = (_session_file(path, None) for path in Path(subagent.path).parents[1].glob("*.jsonl"))
    return next((file.path for file in files if file and file.id == subagent.parent), None)


def watched(env: Environment, cwd: str, files: Sequence[SessionFile]) -> Watched:
    """The project's folders, which exist before its first session's file does."""
    folders = {os.path.dirname(file.path) for file in files if not file.parent}
    folders |= {str(one / _CHATS) for one in _store(env).glob("*") if _project_root(one) == cwd}
    newest = (file for file in files[:3] if not file.parent)
    folders |= {os.path.join(os.path.dirname(file.path), file.id) for file in newest}
    return Watched(folders=frozenset((str(_store(env)), *folders)))
