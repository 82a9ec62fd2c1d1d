"""Which project and which listed session an open source belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Timeline


def find_session(sessions: Iterable[RecordedSession], transcript: str) -> RecordedSession | None:
    everyone = (one for session in sessions for one in (session, *session.subagents))
    return next((one for one in everyone if one.transcript == transcript), None)


def project_of(
    timeline: Timeline, current: str | None, sessions: Sequence[RecordedSession]
) -> str | None:
    """The folder whose sessions belong beside this. A listed session keeps the current one."""
    if timeline.kind.is_prediction:
        return timeline.path
    if not timeline.kind.in_project:
        return None
    if current and find_session(sessions, timeline.path):
        return current
    return timeline.cwd if timeline.cwd and os.path.isdir(timeline.cwd) else None
