"""What a project's recent sessions hold."""

import os
import time
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from inspector.clients import client_by_id
from inspector.clients.base import LoadedProject
from inspector.features.why.file_changes import change_since, saved_since
from inspector.features.why.session_history import SessionHistory
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, no_progress
from inspector.model.verdicts import FileVerdict, OutdatedSession

MOST_SESSIONS = 10
RECENT = timedelta(days=7)


class RecentSessions:
    """Finds the recent sessions that hold an older text of a file.

    Asked again, it reads a transcript only if that or the file has changed.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], tuple[object, OutdatedSession | None]] = {}

    def outdated(
        self,
        file: FileVerdict,
        loaded: LoadedProject,
        progress: Progress = no_progress,
        but: str | None = None,
    ) -> list[OutdatedSession]:
        """The sessions whose last turn holds an older text of the file, `but` one. Newest first."""
        found = []
        finder = client_by_id(loaded.load_result.client).session_finder(
            loaded.load_result.cwd, loaded.env
        )
        for head in islice(finder.heads(), MOST_SESSIONS):
            with suppress(InputError, OSError):
                status = os.stat(head.path)
                if time.time() - status.st_mtime > RECENT.total_seconds():
                    break
                # A session that began after the last save has nothing older, and need not be read.
                started = head.started if os.path.exists(file.path) else None
                if head.path == but or (started and not saved_since(file.path, started)):
                    continue
                key = head.path, file.path
                stamp = status.st_size, status.st_mtime_ns, hash(loaded.text(file.path))
                if key not in self._known or self._known[key][0] != stamp:
                    self._known[key] = stamp, _outdated(head.path, file, loaded, progress)
                found.append(self._known[key][1])
        return [session for session in found if session]


def _outdated(
    transcript: str, file: FileVerdict, loaded: LoadedProject, progress: Progress
) -> OutdatedSession | None:
    source = client_by_id(loaded.load_result.client).open_transcript(transcript)
    history = SessionHistory(source.read(progress), progress=progress)
    change = change_since(file, history, loaded) if file.path in history.copies else None
    if not change or change.held not in ("old", "both") or change.unsaved:
        return None
    return OutdatedSession(
        transcript=transcript,
        title=history.timeline.title,
        updated=history.request.time,
        held=change.held,
    )
