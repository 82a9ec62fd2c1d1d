"""Everything that can be opened, and the sessions that a project lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Literal

from msgspec import Struct

from inspector.model.errors import InputError
from inspector.model.load_result import LoadResult
from inspector.model.parts import TIERS, Part, Tier
from inspector.model.request import Request
from inspector.model.usage import Usage
from inspector.model.verdicts import Verdicts
from inspector.model.watched import Watched

SourceKind = Literal["project", "transcript", "requests", "registry", "snapshot", "probe"]

# Called with (done, total) during long work. It may raise, to abandon that work.
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """For callers that show none."""


class Timeline(Struct, frozen=True, kw_only=True, eq=False):
    kind: SourceKind
    path: str
    title: str
    requests: tuple[Request, ...]
    cwd: str | None = None  # the folder that the client was, or would be, started in
    agent: str | None = None  # for a subagent: its type
    subscription: bool = False  # paid by subscription, so prices are API equivalents
    redacted: bool = False
    load_result: LoadResult | None = None  # held by projects and saved snapshots
    verdicts: Verdicts | None = None  # held by saved snapshots
    notices: tuple[str, ...] = ()  # what the user should know about this reading
    watched: Watched = Watched()
    conversations: tuple[str, ...] = ()  # the titles of all those in a capture of several

    def turn(self, number: int | None = None) -> Request:
        """Counted from 1; the last by default."""
        count = len(self.requests)
        if not count:
            raise InputError("it holds no answered request yet", self.path)
        if number is not None and not 1 <= number <= count:
            raise InputError(f"there is no turn {number}; the last is {count}", self.path)
        return self.requests[-1 if number is None else number - 1]

    def arrivals(self) -> Iterator[tuple[int, Tier, int, Part]]:
        """(turn, tier, index, part) for each part that the turn before did not hold there."""
        before: Request | None = None
        for number, request in enumerate(self.requests, 1):
            for tier in TIERS[:2]:
                held = {part.digest for part in before.parts(tier)} if before else set()
                for index, part in enumerate(request.parts(tier)):
                    if part.digest not in held:
                        yield number, tier, index, part
            kept = request.messages.shared_length(before.messages) if before else 0
            for index, part in enumerate(request.messages.parts(kept), kept):
                yield number, "messages", index, part
            before = request


class Reply(Struct, frozen=True, gc=False):
    """One API response, for adding up cost without rebuilding its request."""

    id: str
    model: str
    usage: Usage
    time: datetime | None = None
    ttl: str | None = None  # that its request asked for


class Session(Struct, frozen=True, kw_only=True):
    id: str
    transcript: str
    title: str
    cwd: str | None
    started: datetime | None
    updated: datetime | None
    replies: tuple[Reply, ...]
    interactive: bool = False
    subscription: bool = False
    client_version: str | None = None
    agent: str | None = None
    subagents: tuple[Session, ...] = ()

    @property
    def turns(self) -> int:
        return len(self.replies)
