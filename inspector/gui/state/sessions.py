"""The sessions of the open project, kept fresh."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.clients import all_clients, client_by_id
from inspector.clients.base import SessionFinder
from inspector.clients.combined_sessions import CombinedSessions
from inspector.features.sessions.project_sessions import find_session, project_of
from inspector.gui.jobs import Job
from inspector.gui.state.source import SourceLoader
from inspector.gui.state.watching import FileWatching
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Progress
from inspector.model.watched import Watched


class SessionList(QObject):
    """The project that the open source belongs to, and its sessions of every client."""

    changed = Signal()

    def __init__(self, source: SourceLoader, watching: FileWatching) -> None:
        super().__init__(source)
        self.project: str | None = None
        self.sessions: tuple[RecordedSession, ...] = ()
        self.ready = False  # the sessions have been looked for
        self._source, self._watching, self._env = source, watching, source.env
        self._finder: SessionFinder | None = None
        self._job = Job(self, "Listing sessions")
        source.opened.connect(self._follow)
        source.read.connect(self._refresh)

    @property
    def open_session(self) -> RecordedSession | None:
        timeline = self._source.timeline
        return find_session(self.sessions, timeline.path) if timeline else None

    @property
    def own_sessions(self) -> tuple[RecordedSession, ...]:
        """Those of the client whose session or rules are shown."""
        shown = client_by_id(self._source.options.client)
        return tuple(one for one in self.sessions if client_by_id(one.client) is shown)

    def _follow(self) -> None:
        timeline, env = self._source.timeline, self._source.env
        assert timeline
        project = project_of(timeline, self.project if env == self._env else None, self.sessions)
        if (project, env) == (self.project, self._env):
            self._watching.keep_only("sessions")
        else:
            self._job.cancel()
            self._watching.keep_only()
            self.project, self._env, self.sessions, self.ready = project, env, (), False
            self._finder = CombinedSessions(all_clients(), project, env) if project else None
        self.changed.emit()

    def _refresh(self) -> None:
        if self._finder:
            self._job.queue(partial(_list, self._finder), self._listed)

    def _listed(self, found: tuple[tuple[RecordedSession, ...], Watched]) -> None:
        sessions, watched = found
        self._watching.follow("sessions", watched)
        if sessions != self.sessions or not self.ready:
            self.sessions, self.ready = sessions, True
            self.changed.emit()


def _list(finder: SessionFinder, progress: Progress) -> tuple[tuple[RecordedSession, ...], Watched]:
    sessions = tuple(finder.sessions(progress))
    return sessions, finder.watched(sessions)
