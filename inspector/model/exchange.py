"""One request with its reply, as every kind of capture yields it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal, Protocol

from msgspec import Struct

from inspector.model.blocks import Json
from inspector.model.timeline import Progress

RequestRole = Literal["main", "subagent", "side"]


class Origin(Struct, frozen=True):
    """The client, session and conversation that a captured request came from."""

    client: str
    session: str
    role: RequestRole
    agent: str | None = None
    client_version: str | None = None


class Exchange(Struct, frozen=True, kw_only=True):
    """One captured request with its reply."""

    where: str  # such as "entry 7", for a message about it
    body: Any
    time: datetime | None = None  # when it was sent
    reply: Json = {}  # the Messages API's answer, as far as it was captured
    failed: bool = False
    query_source: str | None = None


class Unreadable(Struct, frozen=True):
    """An entry of a capture that could not be read."""

    where: str
    cause: str


class CaptureReader(Protocol):
    """Reads one format of capture."""

    def still_valid(self) -> bool:
        """Whether what was read is unchanged. If not, a new reader must start again."""

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        """One counts as read once the caller asks for the next."""

    def notices(self) -> list[str]: ...
