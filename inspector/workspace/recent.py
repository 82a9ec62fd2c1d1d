"""What a project's recent sessions hold."""

import os
import time
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from inspector.analysis.file_changes import change_since, saved_since
from inspector.analysis.record import Record
from inspector.instructions.loader import Inspection
from inspector.json_input import timestamp
from inspector.model.errors import InputError
from inspector.model.host import Host
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import FileVerdict, OutdatedSession
from inspector.sources.sessions import SessionFinder
from inspector.sources.transcript.source import TranscriptSource

MOST_SESSIONS = 10
RECENT = timedelta(days=7)


def latest_session(folder: str, host: Host, progress: Progress = no_progress) -> Timeline | None:
    head = next(SessionFinder(os.path.realpath(folder), host).beginnings(), None)
    return TranscriptSource(head.path).read(progress) if head else None


class RecentSessions:
    """Asked again, it reads a transcript only if that or the file has changed."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], tuple[object, OutdatedSession | None]] = {}

    def outdated(
        self,
        file: FileVerdict,
        inspection: Inspection,
        progress: Progress = no_progress,
        but: str | None = None,
    ) -> list[OutdatedSession]:
        """Those whose last turn holds an older text of the file, `but` one. Newest first."""
        found = []
        finder = SessionFinder(inspection.trace.cwd, inspection.configuration.host)
        for head in islice(finder.beginnings(), MOST_SESSIONS):
            with suppress(InputError, OSError):
                status = os.stat(head.path)
                if time.time() - status.st_mtime > RECENT.total_seconds():
                    break
                # A session that began after the last save has nothing older, and need not be read.
                started = timestamp(head.started) if os.path.exists(file.path) else None
                if head.path == but or (started and not saved_since(file.path, started)):
                    continue
                key = head.path, file.path
                stamp = status.st_size, status.st_mtime_ns, hash(inspection.text(file.path))
                if key not in self._known or self._known[key][0] != stamp:
                    self._known[key] = stamp, _outdated(head.path, file, inspection, progress)
                found.append(self._known[key][1])
        return [session for session in found if session]


def _outdated(
    transcript: str, file: FileVerdict, inspection: Inspection, progress: Progress
) -> OutdatedSession | None:
    record = Record(TranscriptSource(transcript).read(progress), progress=progress)
    change = change_since(file, record, inspection) if file.path in record.copies else None
    if not change or change.held not in ("old", "both") or change.unsaved:
        return None
    return OutdatedSession(
        transcript=transcript,
        title=record.timeline.title,
        updated=record.snapshot.time,
        held=change.held,
    )
