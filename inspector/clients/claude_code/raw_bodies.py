"""Claude Code's own request bodies, and the folder in which it logs them."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.json import Decoder

from inspector.clients.claude_code import CLIENT_ID
from inspector.clients.claude_code.framing import is_billing_block
from inspector.model.blocks import Json, as_blocks, well_formed
from inspector.model.errors import InputError
from inspector.model.exchange import CaptureReader, Exchange, Origin, RequestRole, Unreadable
from inspector.model.timeline import Progress
from inspector.providers.anthropic.wire import parse_reply
from inspector.util.json_input import MAX_LINE, BadJson, LineCursor, decode, decode_as, timestamp
from inspector.util.storage import Stamp, open_file, read_bytes, request_files, stamp

INDEX_FILE = "index.jsonl"
REQUEST_ENDING = ".request.json"
HIDDEN_THINKING = "<REDACTED>"


# `metadata.user_id` is JSON in a string; older clients joined its fields with underscores.
_SESSION = re.compile(r'(?:"session_id":\s*"|_session_)([\w-]{1,64})')
_VERSION = re.compile(r"cc_version=(\d+\.\d+\.\d+)")


_LONGEST_REPLY = timedelta(hours=1)


def origin_of(body: Json, query_source: str | None) -> Origin | None:
    """The origin of a well-formed body; None if another client sent it."""
    metadata = body.get("metadata")
    session = _SESSION.search(str(metadata.get("user_id"))) if isinstance(metadata, dict) else None
    if session is None:
        return None
    billing = "".join(b["text"] for b in as_blocks(body.get("system"))[:1] if is_billing_block(b))
    version = _VERSION.search(billing)
    kind, *details = well_formed(query_source or "").split(":", 2)
    role: RequestRole
    if query_source:
        main = kind in ("sdk", "repl_main_thread")
        role = "main" if main else "subagent" if kind == "agent" else "side"
    elif not body.get("tools") or _is_fork(body["messages"]):
        role = "side"
    else:
        role = "subagent" if "cc_is_subagent=true" in billing else "main"
    agent = (details[-1] if details else "subagent") if role == "subagent" else None
    return Origin(CLIENT_ID, session[1], role, agent, version[1] if version else None)


def _is_fork(messages: list[Json]) -> bool:
    """A question put to the conversation, as for compaction, stays behind the last breakpoint."""
    marked = [
        any("cache_control" in block for block in as_blocks(message.get("content")))
        for message in messages
    ]
    return any(marked) and not marked[-1] and messages[-1]["role"] == "user"


class _IndexLine(Struct):
    request_file: str
    response_file: str | None = None
    timestamp: object = None
    query_source: str | None = None


_INDEX_LINE = Decoder(_IndexLine)


def _written(state: Stamp) -> datetime | None:
    return datetime.fromtimestamp(state[0] / 1e9, UTC) if state else None


class _IndexedFolder:
    """The index gains a line when a reply is complete."""

    def __init__(self, index: str) -> None:
        self._folder = os.path.dirname(index)
        self._cursor = LineCursor(index)
        self._named: set[str] = set()
        self._stamps: dict[str, Stamp] = {}  # of each file that the index named, when it was read

    def still_valid(self) -> bool:
        if not os.path.isfile(self._cursor.path):
            return False
        with open_file(self._cursor.path) as file:
            same = all(stamp(path) == state for path, state in self._stamps.items())
            return same and self._cursor.still_valid(file)

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        with open_file(self._cursor.path) as file:
            size = os.fstat(file.fileno()).st_size
            for offset, line in self._cursor.lines(file, progress):
                progress(offset, size)
                try:
                    entry = decode_as(line, _INDEX_LINE)
                except BadJson as error:
                    where = f"line {self._cursor.line_number} of {INDEX_FILE}"
                    yield Unreadable(where, str(error))
                else:
                    yield self._exchange(entry)

    def _path(self, name: str) -> str:
        """An index names files of its own folder, wherever that once was."""
        return os.path.join(self._folder, re.split(r"[\\/\0]", name)[-1])

    def _exchange(self, entry: _IndexLine) -> Exchange | Unreadable:
        path = self._path(entry.request_file)
        name, state = os.path.basename(path), stamp(path)
        self._named.add(name)
        self._stamps[path] = state
        try:
            body = decode(read_bytes(path, MAX_LINE))
        except (BadJson, InputError) as error:
            return Unreadable(name, error.cause if isinstance(error, InputError) else str(error))
        # The index has the time of the reply's end. The file has the request's, unless copied.
        time, sent = timestamp(entry.timestamp), _written(state)
        if time and sent and time - _LONGEST_REPLY < sent < time:
            time = sent
        return Exchange(
            where=name,
            body=body,
            time=time,
            reply=self._reply(self._path(entry.response_file)) if entry.response_file else {},
            query_source=entry.query_source,
        )

    def _reply(self, path: str) -> Json:
        self._stamps[path] = stamp(path)
        try:
            return parse_reply(read_bytes(path, MAX_LINE))
        except InputError:
            return {}

    def notices(self) -> list[str]:
        count = len(set(request_files(self._folder)) - self._named)
        return [f"Requests left out for having no reply, or none yet: {count:,}."] if count else []


def holds_bodies(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, INDEX_FILE)) and any(
        Path(folder).glob(f"*{REQUEST_ENDING}")
    )


def folder_reader(folder: str) -> CaptureReader | None:
    """A reader for the folder, if it has Claude Code's index."""
    index = os.path.join(folder, INDEX_FILE)
    return _IndexedFolder(index) if os.path.isfile(index) else None
