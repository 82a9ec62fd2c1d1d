"""The parts of the window's state, put together."""

from PySide6.QtCore import QObject

from inspector.gui.jobs import Job
from inspector.gui.state.dismissals import Dismissals
from inspector.gui.state.fixing import Fixing
from inspector.gui.state.notifications import Notifications
from inspector.gui.state.results import Results
from inspector.gui.state.selection import Selection
from inspector.gui.state.sessions import SessionList
from inspector.gui.state.source import SourceLoader
from inspector.gui.state.watching import FileWatching
from inspector.model.environment import Environment
from inspector.model.layers import CountMethod


class State(QObject):
    """What every panel is handed. Each part has one job, and signals of its own."""

    def __init__(self, env: Environment, count_method: CountMethod | None = None) -> None:
        super().__init__()
        self.notifications = Notifications(self)
        self.watching = FileWatching(self)
        self.source = SourceLoader(self, env, self.notifications)
        self.selection = Selection(self.source)
        self.results = Results(self.source, self.selection, self.notifications, count_method)
        self.listing = SessionList(self.source, self.watching)
        self.fixing = Fixing(self.source, self.notifications)
        self.dismissals = Dismissals(self, self.notifications)
        self.watching.changed.connect(self.source.refresh)
        self.source.read.connect(self._watch_source)

    def close(self) -> None:
        self.watching.close()
        self.watching.blockSignals(True)
        for job in self.findChildren(Job):
            job.cancel()
        self.results.tokenizer.close()

    def _watch_source(self) -> None:
        if self.source.current:
            self.watching.follow("source", self.source.current.watched)
