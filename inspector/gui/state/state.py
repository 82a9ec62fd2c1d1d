"""The one owner of what is open and selected."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from inspector.features.layers.turn_view import TurnView
from inspector.features.sessions.project_sessions import (
    Accounts,
    Measured,
    find_session,
    measured,
    project_of,
    same_requests,
)
from inspector.gui.jobs import Job, after_paint
from inspector.gui.state.sessions import SessionList
from inspector.gui.state.watching import FileWatching
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.layers import CountedRequest, CountMethod
from inspector.model.request import Request
from inspector.model.timeline import Progress, Session, Timeline
from inspector.model.watched import Watched
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from inspector.tokens.worker import TokenizerProcess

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
    turn_view_changed = Signal()
    cache_changed = Signal()
    sessions_changed = Signal()
    problem_changed = Signal()
    disk_changed = Signal()
    counter_changed = Signal()
    view_changed = Signal()
    layer_requested = Signal(object)
    search_requested = Signal(str)
    badge_changed = Signal(str, int)
    notified = Signal(str)
    reported = Signal(object)

    def __init__(self, env: Environment, count_method: CountMethod | None = None) -> None:
        super().__init__()
        self.env = env
        self.options = self._read_with = Options()
        self.open_source: OpenSource | None = None
        self.timeline: Timeline | None = None
        self.previous: Timeline | None = None  # before the last edit on disk
        self.problem: InputError | None = None  # why `timeline` is out of date
        self.turn = 0
        self.turn_view: TurnView | None = None
        self.previous_counted: CountedRequest | None = None  # the picture's turn before that edit
        self.cache_report: CacheReport | None = None
        self.view = "layers"
        self.tokenizer = TokenizerProcess()
        self.counter = TokenCounter(count_method, self.tokenizer)
        self.watching = FileWatching(self)
        self.watching.changed.connect(self.refresh)
        self.listing = SessionList(self, self.watching)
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
    def request(self) -> Request | None:
        return self.timeline.requests[self.turn - 1] if self.timeline and self.turn else None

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
        env: Environment | None = None,
        options: Options | None = None,
        turn: int | None = None,
    ) -> None:
        """What is open stays open until this has been read, and if it cannot be."""
        open_source = OpenSource(path, env or self.env, options or Options())

        def read(progress: Progress) -> Timeline:
            timeline = open_source.read(progress)
            if turn:
                timeline.turn(turn)
            return timeline

        self._opening.label = f"Opening {os.path.basename(open_source.path)}"
        self._opening.start(read, partial(self._adopt, open_source, turn), self.report)

    def open_timeline(self, timeline: Timeline) -> None:
        """Show what has no file to be read from again, such as a dry run."""
        self._opening.cancel()
        self._adopt(None, None, timeline)

    def set_options(self, options: Options) -> None:
        """Read the open source in another way. The selection stays."""
        if self.open_source and options != self.options:
            self.options, self._accounts = options, None
            self.open_source = OpenSource(self.open_source.path, self.env, options)
            self._reading.start(self.open_source.read, self._update, self._after_reading)

    def refresh(self) -> None:
        if self._closed:
            return
        self._reread()
        self.disk_changed.emit()

    def select_turn(self, turn: int) -> None:
        if self.timeline and turn != self.turn and 1 <= turn <= len(self.timeline.requests):
            self.turn = turn
            self._measure()
            self.turn_changed.emit()

    def set_counter(self, counter: TokenCounter) -> None:
        self.counter, self._accounts = counter, None
        if self.timeline:
            self._measure()
            self._account()
        self.counter_changed.emit()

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
        self.tokenizer.close()

    def _adopt(self, open_source: OpenSource | None, turn: int | None, timeline: Timeline) -> None:
        self._reading.cancel()
        env = open_source.env if open_source else self.env
        project = project_of(timeline, self.project if env == self.env else None, self.sessions)
        self.watching.keep_only("sessions")
        if (project, env) != (self.project, self.env):
            self.listing.turn_to(project, env)
        self.open_source, self.env = open_source, env
        self.options = self._read_with = open_source.options if open_source else self.options
        self.timeline, self.turn = timeline, turn or len(timeline.requests)
        self.previous = self.turn_view = self.problem = self.cache_report = self._accounts = None
        self._accounting.cancel()
        self._just_opened = self._just_read = True
        self._measure()
        self.opened.emit()
        self.timeline_changed.emit()
        self.turn_changed.emit()
        self.turn_view_changed.emit()
        self.cache_changed.emit()
        self.sessions_changed.emit()
        self.problem_changed.emit()

    def _reread(self) -> None:
        # A transcript that never stops growing would starve work that each change restarted.
        self._read_again = self._reading.running or self._estimating.running
        if self.open_source is None:
            self.listing.refresh()
        elif not self._read_again:
            self._reading.start(self.open_source.read, self._update, self._after_reading)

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
            count = len(timeline.requests)
            self.timeline = timeline
            self.turn = count if turn == len(before.requests) else min(turn, count)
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
        return partial(measured, self.timeline, self.previous, self.turn, self.counter)

    def _estimated(self, result: Measured) -> None:
        self._show(result)
        shown = self.turn_view
        self._uncounted = bool(
            shown and (not shown.counted.settled or self.counter.count_method == "api")
        )
        after_paint(self, self._go_on)

    def _not_estimated(self, error: InputError) -> None:
        if self.problem is None:
            self.report(error)
        self._go_on()

    def _show(self, result: Measured) -> None:
        self.turn_view, self.previous_counted = result
        self.turn_view_changed.emit()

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
            if self.open_source:
                self.watching.follow("source", self.open_source.watched)
            self._account()  # The prices may have changed, if nothing else has.
            self.listing.refresh()
        if self._read_again:
            self._reread()

    def _account(self) -> None:
        assert self.timeline
        self._accounts = self._accounts or Accounts(self.counter)
        self._accounting.start(partial(self._accounts.update, self.timeline), self._accounted)

    def _accounted(self, report: CacheReport) -> None:
        self.cache_report = report
        self.cache_changed.emit()
