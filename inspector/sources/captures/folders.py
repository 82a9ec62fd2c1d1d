"""Folders of request bodies: the client's own, with its index, or any other."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from msgspec import Struct
from msgspec.json import Decoder

from inspector.clients.claude_code import raw_bodies as wire
from inspector.model.blocks import Json
from inspector.model.errors import InputError
from inspector.model.exchange import CaptureReader, Exchange, Stamp, Unreadable, stamp
from inspector.model.timeline import Progress
from inspector.providers.anthropic.replies import reply_from
from inspector.util.json_input import MAX_LINE, BadJson, LineCursor, decode, decode_as, timestamp
from inspector.util.storage import open_file, read_bytes

_LONGEST_REPLY = timedelta(hours=1)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class _IndexLine(Struct):
    request_file: str
    response_file: str | None = None
    timestamp: object = None
    query_source: str | None = None


_INDEX_LINE = Decoder(_IndexLine)


def folder_reader(folder: str) -> CaptureReader:
    index = os.path.join(folder, wire.INDEX_FILE)
    return _IndexedFolder(index) if os.path.isfile(index) else _PlainFolder(folder)


def _request_names(folder: str) -> list[str]:
    try:
        names = [name for name in os.listdir(folder) if not name.startswith(".")]
    except OSError as error:
        raise InputError.from_os(error, folder) from error
    bodies = (name for name in names if name.lower().endswith(".json"))
    return [name for name in bodies if not name.lower().endswith(wire.RESPONSE_ENDING)]


def _written(state: Stamp) -> datetime | None:
    return datetime.fromtimestamp(state[0] / 1e9, UTC) if state else None


class _IndexedFolder:
    """The index gains a line when a reply is complete."""

    def __init__(self, index: str) -> None:
        self._folder = os.path.dirname(index)
        self._cursor = LineCursor(index)
        self._named: set[str] = set()
        self._awaited: dict[str, Stamp] = {}  # files that may be still to come, or half-written

    def still_valid(self) -> bool:
        if not os.path.isfile(self._cursor.path):
            return False
        with open_file(self._cursor.path) as file:
            same = all(stamp(path) == state for path, state in self._awaited.items())
            return same and self._cursor.still_valid(file)

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        with open_file(self._cursor.path) as file:
            size = os.fstat(file.fileno()).st_size
            for offset, line in self._cursor.lines(file, progress):
                progress(offset, size)
                try:
                    entry = decode_as(line, _INDEX_LINE)
                except BadJson as error:
                    where = f"line {self._cursor.line_number} of {wire.INDEX_FILE}"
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
        try:
            body = decode(read_bytes(path, MAX_LINE))
        except (BadJson, InputError) as error:
            self._awaited[path] = state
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
        state = stamp(path)
        try:
            reply = reply_from(read_bytes(path, MAX_LINE))
        except InputError:
            reply = {}
        if not reply.get("id"):
            self._awaited[path] = state
        return reply

    def notices(self) -> list[str]:
        count = len(set(_request_names(self._folder)) - self._named)
        return [f"Requests left out for having no reply, or none yet: {count:,}."] if count else []


class _PlainFolder:
    """In the order of the files' names or, where those are random, of their times."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._read: list[tuple[str, Stamp]] = []

    def _listing(self) -> list[tuple[str, Stamp]]:
        names = sorted(_request_names(self._folder), key=_natural)
        files = [(name, stamp(os.path.join(self._folder, name))) for name in names]
        if all(map(_UUID.match, names)):
            files.sort(key=lambda file: file[1] or (0, 0))
        return files

    def still_valid(self) -> bool:
        indexed = os.path.isfile(os.path.join(self._folder, wire.INDEX_FILE))
        return not indexed and self._listing()[: len(self._read)] == self._read

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        read = {name for name, _ in self._read}
        files = [file for file in self._listing() if file[0] not in read]
        for done, file in enumerate(files):
            progress(done, len(files))
            yield self._exchange(file[0])
            self._read.append(file)

    def _exchange(self, name: str) -> Exchange | Unreadable:
        try:
            entry = decode(read_bytes(os.path.join(self._folder, name), MAX_LINE))
        except (BadJson, InputError) as error:
            return Unreadable(name, error.cause if isinstance(error, InputError) else str(error))
        if not (isinstance(entry, dict) and "request" in entry):
            return Exchange(where=name, body=entry)
        time, reply = timestamp(entry.get("timestamp")), {"usage": entry.get("usage")}
        return Exchange(where=name, body=entry["request"], time=time, reply=reply)

    def notices(self) -> list[str]:
        return []


def _natural(name: str) -> list[str]:
    """So that 2.json comes before 10.json."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]
