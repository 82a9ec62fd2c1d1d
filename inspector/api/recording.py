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

SdkClient = TypeVar("SdkClient", bound="Anthropic | AsyncAnthropic")

_REPLY_FIELDS = ("id", "model", "stop_reason", "diagnostics", "context_management")
_WRITING = threading.Lock()


def record(client: SdkClient, path: str | os.PathLike[str]) -> SdkClient:
    """A copy of the client that appends each answered Messages request to this file.

    A line holds `request`, `usage`, `timestamp` and a few fields of the `response`, and never a
    header or a key. The reply's content is kept only for a server-side thread. A streamed
    request is written when its stream ends or is closed. `InputError` is raised here if the file
    cannot be written; a later failure is only a warning, and the call goes on.
    """
    from inspector.api.middleware import Recorder  # It imports the SDK.

    log = Log(os.path.abspath(path))
    return client.with_middleware(Recorder(log.add))  # type: ignore[return-value]


class Log:
    """A JSON-lines file to which requests are appended."""

    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._append(b"")
        except OSError as error:
            raise InputError.from_os(error, path) from error

    def add(self, request: Json, reply: Json, sent: datetime) -> None:
        # The next request of a server-side thread does not repeat the reply, so it is kept here.
        kept = (*_REPLY_FIELDS, "content") if request.get("thread") else _REPLY_FIELDS
        line = {
            "request": _without_tokens(request),
            "usage": reply.get("usage") or None,
            "timestamp": sent.isoformat(),
            "response": {name: reply[name] for name in kept if name in reply},
        }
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


def _without_tokens(request: Json) -> Json:
    """The API takes a few credentials in the body."""
    kept = _without(request, "fallback_credit_token")
    if servers := kept.get("mcp_servers"):
        kept["mcp_servers"] = [_without(server, "authorization_token") for server in servers]
    if resumption := kept.get("resumption"):
        kept["resumption"] = _without(resumption, "token")
    return kept


def _without(fields: Json, name: str) -> Json:
    return {key: value for key, value in fields.items() if key != name}
