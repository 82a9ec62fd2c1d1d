"""Moving between a project and its sessions, and from one reading to the next."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from inspector.features.layers.turn_view import Picture, picture
from inspector.model.environment import Host
from inspector.model.layers import Sandwich
from inspector.model.request import Snapshot
from inspector.model.timeline import Progress, Session, Timeline
from inspector.model.watched import Watched
from inspector.tokens.counter import Meter

if TYPE_CHECKING:
    from inspector.features.cache.analyzer import Ledger
    from inspector.model.cache_report import CacheReport

# A turn, and the same turn before the last edit.
Measured = tuple[Picture | None, Sandwich | None]


class SessionList:
    def __init__(self, project: str, host: Host) -> None:
        from inspector.clients.claude_code.sessions import SessionFinder

        self._finder = SessionFinder(project, host)

    def read(self, progress: Progress) -> tuple[tuple[Session, ...], Watched]:
        """The sessions, newest first, and the paths where more would appear."""
        sessions = tuple(self._finder.sessions(progress))
        # Only the newest sessions are likely to start more subagents.
        subagents = (os.path.splitext(one.transcript)[0] + "/subagents" for one in sessions[:3])
        return sessions, self._finder.watched() | Watched(folders=frozenset(subagents))


class Accounts:
    """A source's cache ledger, imported and made on the thread that first asks for a report."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._ledger: Ledger | None = None

    def update(self, timeline: Timeline, progress: Progress) -> CacheReport:
        from inspector.features.cache.analyzer import Ledger

        self._ledger = self._ledger or Ledger(self._meter)
        return self._ledger.update(timeline, progress)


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
    meter: Meter,
    progress: Progress | None,
) -> Measured:
    """With no `progress`, nothing is tokenized. Turns that were only added are no edit."""
    shown = picture(timeline, turn, meter, progress)
    grown = previous is None or len(previous.snapshots) != len(timeline.snapshots)
    if previous is None or grown or timeline.kind == "transcript":
        return shown, None
    before = previous.turn(turn)
    if before.model != shown.sandwich.snapshot.model:
        return shown, None
    return shown, meter.measure(before, progress) if progress else meter.estimate(before)


def same_requests(before: Timeline, after: Timeline) -> bool:
    """Whether a new reading changed nothing that is sent. Loads no text."""
    if len(before.snapshots) != len(after.snapshots) or before.notices != after.notices:
        return False
    # A transcript only grows, so its last turn speaks for the others.
    start = -1 if after.kind == "transcript" else 0
    pairs = zip(before.snapshots[start:], after.snapshots[start:], strict=True)
    return all(_identity(old) == _identity(new) for old, new in pairs)


def _identity(snapshot: Snapshot) -> tuple[object, ...]:
    digests = [part.digest for part in (*snapshot.tools, *snapshot.system)]
    sent = snapshot.model, digests, snapshot.messages.digest, snapshot.markers
    return *sent, snapshot.usage, snapshot.provenance, snapshot.reads
