"""The one owner of what is open and selected."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from inspector.features.layers.turn_view import Picture
from inspector.features.sessions.project_sessions import (
    Accounts,
    Measured,
    find_session,
    measured,
    project_of,
    same_requests,
)
from inspector.gui.jobs import Job, after_paint
from inspector.gui.state.sessions import Listing
from inspector.gui.state.watching import Watching
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.model.layers import Counter, Sandwich
from inspector.model.request import Snapshot
from inspector.model.timeline import Progress, Session, Timeline
from inspector.model.watched import Watched
from inspector.sources.open_source import Workspace
from inspector.tokens.counter import Meter
from inspector.tokens.worker import Worker

if TYPE_CHECKING:
    from inspector.model.cache_report import CacheReport


class LayerRequest(Struct, frozen=True):
    """A layer to select, by whichever of these is known, and some text to mark in it."""

    index: int | None
    file: str | None
    name: str | None
    text: str | None


class State(QObject):
    opened = Signal()  # another source; `timeline_changed` follows
    drawn = Signal()  # its first picture is on screen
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
        self.options = self._read_with = Options()
        self.workspace: Workspace | None = None
        self.timeline: Timeline | None = None
        self.previous: Timeline | None = None  # before the last edit on disk
        self.problem: InputError | None = None  # why `timeline` is out of date
        self.turn = 0
        self.picture: Picture | None = None
        self.previous_sandwich: Sandwich | None = None  # the picture's turn before that edit
        self.cache_report: CacheReport | None = None
        self.view = "layers"
        self.engine = Worker()
        self.meter = Meter(counter, self.engine)
        self.watching = Watching(self)
        self.watching.changed.connect(self.refresh)
        self.listing = Listing(self, self.watching)
        self.listing.changed.connect(self.sessions_changed)
        self._opening = Job(self, "Opening")
        self._reading = Job(self, "Reading")
        self._estimating = Job(self, "Loading the turn")
        self._counting = Job(self, "Counting tokens")
        self._accounting = Job(self, "Following the cache")
        self._accounts: Accounts | None = None
        self._read_again = self._just_opened = self._just_read = self._uncounted = self._closed = (
            False
        )

    @property
    def snapshot(self) -> Snapshot | None:
        return self.timeline.snapshots[self.turn - 1] if self.timeline and self.turn else None

    @property
    def project(self) -> str | None:
        return self.listing.project

    @property
    def sessions(self) -> tuple[Session, ...]:
        return self.listing.sessions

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
            self.options, self._accounts = options, None
            self.workspace = Workspace(self.workspace.path, self.host, options)
            self._reading.start(self.workspace.read, self._update, self._after_reading)

    def refresh(self) -> None:
        if self._closed:
            return
        self._reread()
        self.disk_changed.emit()

    def select_turn(self, turn: int) -> None:
        if self.timeline and turn != self.turn and 1 <= turn <= len(self.timeline.snapshots):
            self.turn = turn
            self._measure()
            self.turn_changed.emit()

    def set_meter(self, meter: Meter) -> None:
        self.meter, self._accounts = meter, None
        if self.timeline:
            self._measure()
            self._account()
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
        self._closed = True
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
            self.listing.turn_to(project, host)
        self.workspace, self.host = workspace, host
        self.options = self._read_with = workspace.options if workspace else self.options
        self.timeline, self.turn = timeline, turn or len(timeline.snapshots)
        self.previous = self.picture = self.problem = self.cache_report = self._accounts = None
        self._accounting.cancel()
        self._just_opened = self._just_read = True
        self._measure()
        self.opened.emit()
        self.timeline_changed.emit()
        self.turn_changed.emit()
        self.picture_changed.emit()
        self.cache_changed.emit()
        self.sessions_changed.emit()
        self.problem_changed.emit()

    def _reread(self) -> None:
        # A transcript that never stops growing would starve work that each change restarted.
        self._read_again = self._reading.running or self._estimating.running
        if self.workspace is None:
            self.listing.refresh()
        elif not self._read_again:
            self._reading.start(self.workspace.read, self._update, self._after_reading)

    def _update(self, timeline: Timeline) -> None:
        before, turn = self.timeline, self.turn
        assert before
        same = same_requests(before, timeline)
        if self._read_with != self.options:
            self._read_with, self.previous = self.options, None  # That is no edit.
        elif not same:
            self.previous = before
        idle = same and timeline.kind == "transcript" and timeline.title == before.title
        if self.problem or not idle:
            count = len(timeline.snapshots)
            self.timeline = timeline
            self.turn = count if turn == len(before.snapshots) else min(turn, count)
            self._measure()
            self.timeline_changed.emit()
            if self.turn != turn:
                self.turn_changed.emit()
        self._after_reading(None)

    def _after_reading(self, problem: InputError | None) -> None:
        if problem or self.problem:
            self.problem = problem
            self.problem_changed.emit()
        self._just_read = True
        if not self._estimating.running:
            self._go_on()

    def _measure(self) -> None:
        """An estimate at once, and the counts when that has been drawn."""
        self._counting.cancel()
        self._uncounted = False
        if not self.turn:
            self._estimating.cancel()
            self._estimated((None, None))
            return
        measure = self._measuring()
        self._estimating.start(lambda _: measure(None), self._estimated, self._not_estimated)

    def _measuring(self) -> Callable[[Progress | None], Measured]:
        assert self.timeline
        return partial(measured, self.timeline, self.previous, self.turn, self.meter)

    def _estimated(self, result: Measured) -> None:
        self._show(result)
        shown = self.picture
        self._uncounted = bool(
            shown and (not shown.sandwich.settled or self.meter.counter == "api")
        )
        after_paint(self, self._go_on)

    def _not_estimated(self, error: InputError) -> None:
        if self.problem is None:
            self.report(error)
        self._go_on()

    def _show(self, result: Measured) -> None:
        self.picture, self.previous_sandwich = result
        self.picture_changed.emit()

    def _go_on(self) -> None:
        """Start the work that would have held up the picture."""
        if self._closed or self._estimating.running:
            return
        if self._just_opened:
            # What this builds is drawn sooner while the jobs below do not compete with it.
            self._just_opened = False
            self.drawn.emit()
            after_paint(self, self._go_on)
            return
        if self._uncounted:
            self._uncounted = False
            self._counting.start(self._measuring(), self._show)
        if self._just_read:
            self._just_read = False
            if self.workspace:
                self.watching.follow("source", self.workspace.watched)
            self._account()  # The prices may have changed, if nothing else has.
            self.listing.refresh()
        if self._read_again:
            self._reread()

    def _account(self) -> None:
        assert self.timeline
        self._accounts = self._accounts or Accounts(self.meter)
        self._accounting.start(partial(self._accounts.update, self.timeline), self._accounted)

    def _accounted(self, report: CacheReport) -> None:
        self.cache_report = report
        self.cache_changed.emit()
