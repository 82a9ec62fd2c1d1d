"""What a project's recent sessions hold."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice

from inspector.analysis.file_changes import change_since, saved_since
from inspector.analysis.record import Record
from inspector.instructions.loader import Inspection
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


def outdated_sessions(
    file: FileVerdict,
    inspection: Inspection,
    progress: Progress = no_progress,
    but: str | None = None,
) -> list[OutdatedSession]:
    """Those whose last turn holds an older text of the file, `but` one transcript. Newest first."""
    found = []
    finder = SessionFinder(inspection.trace.cwd, inspection.configuration.host)
    for head in islice(finder.beginnings(), MOST_SESSIONS):
        with suppress(InputError, OSError):
            written = datetime.fromtimestamp(os.path.getmtime(head.path), UTC)
            started = TranscriptSource(head.path, max_turns=1).read().turn().time
            exists = os.path.exists(file.path)
            if datetime.now(UTC) - written > RECENT:
                break
            # A session that began after the last save has nothing older, and need not be read.
            if head.path == but or (exists and started and not saved_since(file.path, started)):
                continue
            record = Record(TranscriptSource(head.path).read(progress), progress=progress)
            change = change_since(file, record, inspection) if file.path in record.copies else None
            if change and change.held in ("old", "both") and not change.unsaved:
                found.append(
                    OutdatedSession(
                        id=os.path.splitext(os.path.basename(head.path))[0],
                        transcript=head.path,
                        title=record.timeline.title,
                        updated=record.snapshot.time,
                        held=change.held,
                    )
                )
    return found
