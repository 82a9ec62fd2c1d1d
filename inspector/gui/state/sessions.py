"""The sessions of the open project, kept fresh."""

from PySide6.QtCore import QObject, Signal

from inspector.features.sessions.project_sessions import SessionLister
from inspector.gui.jobs import Job
from inspector.gui.state.watching import FileWatching
from inspector.model.environment import Environment
from inspector.model.timeline import Session
from inspector.model.watched import Watched


class SessionList(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, watching: FileWatching) -> None:
        super().__init__(parent)
        self.project: str | None = None
        self.sessions: tuple[Session, ...] = ()
        self.ready = False  # the sessions have been looked for
        self._watching = watching
        self._list: SessionLister | None = None
        self._job = Job(self, "Listing sessions")
        self._again = False

    def turn_to(self, project: str | None, env: Environment) -> None:
        self._job.cancel()
        self.project, self.sessions, self.ready = project, (), False
        self._list = SessionLister(project, env) if project else None
        self._watching.keep_only()

    def refresh(self) -> None:
        self._again = self._job.running
        if self._list and not self._again:
            self._job.start(self._list.read, self._listed)

    def _listed(self, found: tuple[tuple[Session, ...], Watched]) -> None:
        sessions, watched = found
        self._watching.follow("sessions", watched)
        if sessions != self.sessions or not self.ready:
            self.sessions, self.ready = sessions, True
            self.changed.emit()
        if self._again:
            self.refresh()
