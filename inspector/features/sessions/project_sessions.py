"""Moving between a project and its sessions, and from one reading to the next."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from inspector.features.layers.turn_view import TurnView, turn_view
from inspector.model.environment import Environment
from inspector.model.layers import CountedRequest
from inspector.model.request import Request
from inspector.model.timeline import Progress, Session, Timeline
from inspector.model.watched import Watched
from inspector.tokens.counter import TokenCounter

if TYPE_CHECKING:
    from inspector.features.cache.analyzer import CacheAnalyzer
    from inspector.model.cache_report import CacheReport

# A turn, and the same turn before the last edit.
Measured = tuple[TurnView | None, CountedRequest | None]


class SessionLister:
    def __init__(self, project: str, env: Environment) -> None:
        from inspector.clients.claude_code.sessions import SessionFinder

        self._finder = SessionFinder(project, env)

    def read(self, progress: Progress) -> tuple[tuple[Session, ...], Watched]:
        """The sessions, newest first, and the paths where more would appear."""
        sessions = tuple(self._finder.sessions(progress))
        # Only the newest sessions are likely to start more subagents.
        subagents = (os.path.splitext(one.transcript)[0] + "/subagents" for one in sessions[:3])
        return sessions, self._finder.watched() | Watched(folders=frozenset(subagents))


class Accounts:
    """A source's cache ledger, imported and made on the thread that first asks for a report."""

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._log: CacheAnalyzer | None = None

    def update(self, timeline: Timeline, progress: Progress) -> CacheReport:
        from inspector.features.cache.analyzer import CacheAnalyzer

        self._log = self._log or CacheAnalyzer(self._counter)
        return self._log.update(timeline, progress)


def find_session(sessions: Iterable[Session], transcript: str) -> Session | None:
    everyone = (one for session in sessions for one in (session, *session.subagents))
    return next((one for one in everyone if one.transcript == transcript), None)


def project_of(timeline: Timeline, current: str | None, sessions: Sequence[Session]) -> str | None:
    """The folder whose sessions belong beside this. A listed session keeps the current one."""
    if timeline.kind == "project":
        return timeline.path
    if timeline.kind not in ("transcript", "probe"):
        return None
    if current and find_session(sessions, timeline.path):
        return current
    return timeline.cwd if timeline.cwd and os.path.isdir(timeline.cwd) else None


def measured(
    timeline: Timeline,
    previous: Timeline | None,
    turn: int,
    counter: TokenCounter,
    progress: Progress | None,
) -> Measured:
    """With no `progress`, nothing is tokenized. Turns that were only added are no edit."""
    shown = turn_view(timeline, turn, counter, progress)
    grown = previous is None or len(previous.requests) != len(timeline.requests)
    if previous is None or grown or timeline.kind == "transcript":
        return shown, None
    before = previous.turn(turn)
    if before.model != shown.counted.request.model:
        return shown, None
    return shown, counter.measure(before, progress) if progress else counter.estimate(before)


def same_requests(before: Timeline, after: Timeline) -> bool:
    """Whether a new reading changed nothing that is sent. Loads no text."""
    if len(before.requests) != len(after.requests) or before.notices != after.notices:
        return False
    # A transcript only grows, so its last turn speaks for the others.
    start = -1 if after.kind == "transcript" else 0
    pairs = zip(before.requests[start:], after.requests[start:], strict=True)
    return all(_identity(old) == _identity(new) for old, new in pairs)


def _identity(request: Request) -> tuple[object, ...]:
    digests = [part.digest for part in (*request.tools, *request.system)]
    sent = request.model, digests, request.messages.digest, request.markers
    return *sent, request.usage, request.provenance, request.reads
