"""One request with its reply, as every kind of capture yields it."""

import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Protocol

from msgspec import Struct

from inspector.model.blocks import Json
from inspector.model.timeline import Progress

Stamp = tuple[int, int] | None


class Exchange(Struct, frozen=True, kw_only=True):
    where: str  # such as "entry 7", for a message about it
    body: Any
    time: datetime | None = None  # when it was sent
    reply: Json = {}  # the Messages API's answer, as far as it was captured
    failed: bool = False
    query_source: str | None = None


class Unreadable(Struct, frozen=True):
    where: str
    cause: str


class CaptureReader(Protocol):
    def still_valid(self) -> bool:
        """False once what was read has changed, so that a new reader must start again."""

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        """One counts as read once the caller asks for the next."""

    def notices(self) -> list[str]: ...


def is_messages_call(method: str, url: str) -> bool:
    return method.upper() == "POST" and url.partition("?")[0].endswith("/v1/messages")


def stamp(path: str) -> Stamp:
    """Changes when the file does; None if there is none."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
