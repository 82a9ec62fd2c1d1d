"""Recorded sessions, as a project lists them."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec import Struct

from inspector.model.usage import Usage

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Reply(Struct, frozen=True, gc=False):
    """One API response, for adding up cost without rebuilding its request."""

    id: str
    model: str
    usage: Usage
    time: datetime | None = None
    ttl: str | None = None  # that its request asked for


class RecordedSession(Struct, frozen=True, kw_only=True):
    """A session with its replies and subagents."""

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
    client: str | None = None  # its id; None for the default one
    agent: str | None = None
    subagents: tuple[RecordedSession, ...] = ()

    @property
    def turns(self) -> int:
        return len(self.replies)


def newest_first(sessions: Iterable[RecordedSession]) -> list[RecordedSession]:
    return sorted(sessions, key=lambda session: session.updated or _LONG_AGO, reverse=True)


def in_starting_order(sessions: Iterable[RecordedSession]) -> tuple[RecordedSession, ...]:
    return tuple(sorted(sessions, key=lambda session: session.started or _LONG_AGO))


class KnownProject(Struct, frozen=True):
    """A folder in which a client has been used."""

    path: str
    sessions: int
    updated: datetime


class SessionHead(Struct, frozen=True):
    """What the first turn of a transcript says of its session."""

    path: str
    cwd: str
    started: datetime | None
    interactive: bool
    client_version: str | None
