"""The one owner of what is open and selected."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from inspector.gui.jobs import Job
from inspector.gui.watching import Watching
from inspector.model.errors import InputError
from inspector.model.host import Host, Options
from inspector.model.layers import Counter
from inspector.model.snapshot import Snapshot
from inspector.model.timeline import Progress, Session, Timeline
from inspector.model.watched import Watched
from inspector.tokens.meter import Meter
from inspector.tokens.worker import Worker
from inspector.workspace.browsing import SessionList, find_session, project_of, same_requests
from inspector.workspace.counting import Picture, picture
from inspector.workspace.opened import Workspace

if TYPE_CHECKING:
    from inspector.analysis.cache.report import CacheReport


class LayerRequest(Struct, frozen=True):
    """A layer to select, by whichever of these is known, and some text to mark in it."""

    index: int | None
    file: str | None
    name: str | None
    text: str | None


class State(QObject):
    opened = Signal()  # another source; `timeline_changed` follows
    timeline_changed = Signal()
    turn_changed = Signal()
    picture_changed = Signal()
    cache_changed = Signal()
    sessions_changed = Signal()
    problem_changed = Signal()
    disk_changed = Signal()
    meter_changed = Signal()
    view_changed = Signal()
    layer_requested = Signal(object)
    search_requested = Signal(str)
    badge_changed = Signal(str, int)
    notified = Signal(str)
    reported = Signal(object)

    def __init__(self, host: Host, counter: Counter | None = None) -> None:
        super().__init__()
        self.host = host
        self.options = Options()
        self.workspace: Workspace | None = None
        self.timeline: Timeline | None = None
        self.previous: Timeline | None = None  # before the last edit on disk
        self.problem: InputError | None = None  # why `timeline` is out of date
        self.turn = 0
        self.picture: Picture | None = None
        self.cache_report: CacheReport | None = None
        self.project: str | None = None
        self.sessions: tuple[Session, ...] = ()
        self.view = "layers"
        self.engine = Worker()
        self.meter = Meter(counter, self.engine)
        self.watching = Watching(self)
        self.watching.changed.connect(self.refresh)
        self._list: SessionList | None = None
        self._opening = Job(self, "Opening")
        self._reading = Job(self, "Reading")
        self._estimating = Job(self, "Loading the turn")
        self._counting = Job(self, "Counting tokens")
        self._listing = Job(self, "Listing sessions")
        self._read_again = self._list_again = False

    @property
    def snapshot(self) -> Snapshot | None:
        return self.timeline.snapshots[self.turn - 1] if self.timeline and self.turn else None

    @property
    def session(self) -> Session | None:
        return find_session(self.sessions, self.timeline.path) if self.timeline else None

    def open(
        self,
        path: str,
        host: Host | None = None,
        options: Options | None = None,
        turn: int | None = None,
    ) -> None:
        """What is open stays open until this has been read, and if it cannot be."""
        workspace = Workspace(path, host or self.host, options or Options())

        def read(progress: Progress) -> Timeline:
            timeline = workspace.read(progress)
            if turn:
                timeline.turn(turn)
            return timeline

        self._opening.label = f"Opening {os.path.basename(workspace.path)}"
        self._opening.start(read, partial(self._adopt, workspace, turn), self.report)

    def open_timeline(self, timeline: Timeline) -> None:
        """Show what has no file to be read from again, such as a dry run."""
        self._opening.cancel()
        self._adopt(None, None, timeline)

    def set_options(self, options: Options) -> None:
        """Read the open source in another way. The selection stays."""
        if self.workspace and options != self.options:
            self.options = options
            self.workspace = Workspace(self.workspace.path, self.host, options)
            self._reading.start(self.workspace.read, self._update, self._fail)

    def refresh(self) -> None:
        self._reread()
        self._list_sessions()
        self.disk_changed.emit()

    def select_turn(self, turn: int) -> None:
        if self.timeline and turn != self.turn and 1 <= turn <= len(self.timeline.snapshots):
            self.turn = turn
            self._measure()
            self.turn_changed.emit()

    def set_meter(self, meter: Meter) -> None:
        self.meter = meter
        self._measure()
        self.meter_changed.emit()

    def watch_also(self, owner: str, watched: Watched) -> None:
        """Follow these paths too, in place of the owner's earlier ones, until another is opened."""
        self.watching.follow(owner, watched)

    def show_view(self, view: str) -> None:
        if view != self.view:
            self.view = view
            self.view_changed.emit()

    def show_layer(
        self,
        index: int | None = None,
        file: str | None = None,
        name: str | None = None,
        text: str | None = None,
    ) -> None:
        self.show_view("layers")
        self.layer_requested.emit(LayerRequest(index, file, name, text))

    def search(self, sentence: str) -> None:
        self.search_requested.emit(sentence)

    def set_badge(self, view: str, count: int) -> None:
        self.badge_changed.emit(view, count)

    def notify(self, message: str) -> None:
        self.notified.emit(message)

    def report(self, error: InputError) -> None:
        self.reported.emit(error)

    def close(self) -> None:
        for job in self.findChildren(Job):
            job.cancel()
        self.watching.close()
        self.engine.close()

    def _adopt(self, workspace: Workspace | None, turn: int | None, timeline: Timeline) -> None:
        self._reading.cancel()
        host = workspace.host if workspace else self.host
        project = project_of(timeline, self.project if host == self.host else None, self.sessions)
        self.watching.keep_only("sessions")
        if (project, host) != (self.project, self.host):
            self._listing.cancel()
            self.project, self.sessions = project, ()
            self._list = SessionList(project, host) if project else None
            self.watching.keep_only()
        self.workspace, self.host = workspace, host
        self.options = workspace.options if workspace else Options()
        self.timeline, self.turn = timeline, turn or len(timeline.snapshots)
        self.previous = self.picture = self.problem = None
        self._measure()
        self.opened.emit()
        self.timeline_changed.emit()
        self.turn_changed.emit()
        self.picture_changed.emit()
        self.sessions_changed.emit()
        self.problem_changed.emit()

    def _reread(self) -> None:
        # A transcript that never stops growing would starve a reading that each change restarted.
        self._read_again = self._reading.running
        if self.workspace and not self._read_again:
            self._reading.start(self.workspace.read, self._update, self._fail)

    def _update(self, timeline: Timeline) -> None:
        before = self.timeline
        assert before
        same = same_requests(before, timeline)
        if not (same and timeline.kind == "transcript" and timeline.title == before.title):
            count, turn = len(timeline.snapshots), self.turn
            self.previous = self.previous if same else before
            self.timeline = timeline
            self.turn = count if turn == len(before.snapshots) else min(turn, count)
            self._measure()
            self.timeline_changed.emit()
            if self.turn != turn:
                self.turn_changed.emit()
        self._after_reading(None)

    def _fail(self, error: InputError) -> None:
        self._after_reading(error)

    def _after_reading(self, problem: InputError | None) -> None:
        if problem or self.problem:
            self.problem = problem
            self.problem_changed.emit()
        self._follow_source()
        if self._read_again:
            self._reread()

    def _follow_source(self) -> None:
        if self.workspace:
            self.watching.follow("source", self.workspace.watched)

    def _measure(self) -> None:
        """An estimate at once, then the counts."""
        self._counting.cancel()
        timeline, turn, meter = self.timeline, self.turn, self.meter
        if timeline is None or not turn:
            self._estimating.cancel()
            self._show(None)
            return

        def estimated(estimate: Picture) -> None:
            self._show(estimate)
            if not estimate.sandwich.settled or meter.counter == "api":
                self._counting.start(partial(picture, timeline, turn, meter), self._show)

        self._estimating.start(lambda _: picture(timeline, turn, meter, None), estimated)

    def _show(self, shown: Picture | None) -> None:
        first = self.picture is None
        self.picture = shown
        self.picture_changed.emit()
        if first:  # These would hold up the first picture.
            self._follow_source()
            self._list_sessions()

    def _list_sessions(self) -> None:
        self._list_again = self._listing.running
        if self._list and not self._list_again:
            self._listing.start(self._list.read, self._listed)

    def _listed(self, found: tuple[tuple[Session, ...], Watched]) -> None:
        sessions, watched = found
        self.watching.follow("sessions", watched)
        if sessions != self.sessions:
            self.sessions = sessions
            self.sessions_changed.emit()
        if self._list_again:
            self._list_sessions()
