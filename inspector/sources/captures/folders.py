"""Folders of request bodies: the client's own, with its index, or any other."""

import os
import re
from collections.abc import Iterator

from inspector.clients import all_clients
from inspector.model.errors import InputError
from inspector.model.exchange import CaptureReader, Exchange, Unreadable
from inspector.model.timeline import Progress
from inspector.providers.base import WireFormat
from inspector.sources.replies import logged_reply, logged_time
from inspector.util.json_input import MAX_LINE, BadJson, decode
from inspector.util.storage import Stamp, read_bytes, request_files, stamp

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def folder_reader(folder: str, wire: WireFormat) -> CaptureReader:
    return _client_reader(folder) or _PlainFolder(folder, wire)


def _client_reader(folder: str) -> CaptureReader | None:
    formats = (client.captures for client in all_clients() if client.captures)
    return next(filter(None, (one.folder_reader(folder) for one in formats)), None)


class _PlainFolder:
    """Reads a folder of bodies in the order of the files' names or, where those are random, of
    their times.
    """

    def __init__(self, folder: str, wire: WireFormat) -> None:
        self._wire = wire
        self._folder = folder
        self._read: list[tuple[str, Stamp]] = []

    def _listing(self) -> list[tuple[str, Stamp]]:
        names = sorted(request_files(self._folder), key=_natural)
        files = [(name, stamp(os.path.join(self._folder, name))) for name in names]
        if all(map(_UUID.match, names)):
            files.sort(key=lambda file: file[1] or (0, 0))
        return files

    def still_valid(self) -> bool:
        indexed = _client_reader(self._folder) is not None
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
        time, reply = logged_time(entry.get("timestamp")), logged_reply(entry, self._wire)
        return Exchange(where=name, body=entry["request"], time=time, reply=reply)

    def notices(self) -> list[str]:
        return []


def _natural(name: str) -> list[str]:
    """So that 2.json comes before 10.json."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]
