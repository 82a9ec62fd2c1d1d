"""A JSON-lines log of a client's requests and their usage."""

import json
import os
import threading
import warnings
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from inspector.model.blocks import Json
from inspector.model.errors import InputError

if TYPE_CHECKING:
    from anthropic import Anthropic, AsyncAnthropic

Client = TypeVar("Client", bound="Anthropic | AsyncAnthropic")

_WRITING = threading.Lock()


def record(client: Client, path: str | os.PathLike[str]) -> Client:
    """A copy of the client that appends each answered Messages request to this file.

    A line holds `request`, `usage` and `timestamp`, and never a header or a key. A streamed
    request is written when its stream ends or is closed. `InputError` is raised here if the file
    cannot be written; a later failure is only a warning, and the call goes on.
    """
    from inspector.api.middleware import Recorder

    log = Log(os.path.abspath(path))
    return client.with_middleware(Recorder(log.add))  # type: ignore[return-value]


class Log:
    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._append(b"")
        except OSError as error:
            raise InputError.from_os(error, path) from error

    def add(self, request: Json, usage: Json | None, sent: datetime) -> None:
        if servers := request.get("mcp_servers"):
            request = request | {"mcp_servers": [_without_token(server) for server in servers]}
        line = {"request": request, "usage": usage, "timestamp": sent.isoformat()}
        try:
            self._append(json.dumps(line).encode() + b"\n")
        except OSError as error:
            warnings.warn(f"a request was not recorded in {self._path}: {error}", stacklevel=1)

    def _append(self, line: bytes) -> None:
        with _WRITING, open(self._path, "a+b", opener=_privately) as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                # A line that a crash cut short must not swallow the next one.
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _without_token(server: Json) -> Json:
    return {key: value for key, value in server.items() if key != "authorization_token"}
