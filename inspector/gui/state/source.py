"""Opening a source, and reading it again when it changes."""

import os
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from inspector.clients import for_client
from inspector.gui.jobs import Job
from inspector.gui.state.notifications import Notifications
from inspector.model.environment import Environment, Options
from inspector.model.errors import AppError
from inspector.model.timeline import Progress, Timeline
from inspector.providers.catalogue import catalogue
from inspector.sources.open_source import OpenSource, same_requests


class SourceLoader(QObject):
    """What is open, and its latest timeline."""

    replaced = Signal(bool)  # for `Selection`, which must be right before the others are told
    opened = Signal()  # another source; `changed` follows
    changed = Signal()  # another timeline
    read = Signal()  # after each reading, even one that failed or changed nothing
    problem_changed = Signal()
    disk_changed = Signal()

    def __init__(self, parent: QObject, env: Environment, notifications: Notifications) -> None:
        super().__init__(parent)
        self.env = env
        self.options = self._read_with = Options()
        self.current: OpenSource | None = None  # None also for what cannot be read again
        self.timeline: Timeline | None = None
        self.previous: Timeline | None = None  # before the last edit on disk
        self.problem: AppError | None = None  # why `timeline` is out of date
        self.first_turn: int | None = None  # the turn that it was opened at
        self._notifications = notifications
        self._opening = Job(self, "Opening")
        self._reading = Job(self, "Reading")

    def open(
        self,
        path: str,
        env: Environment | None = None,
        options: Options | None = None,
        turn: int | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Open a source, and `then` go on. What is open stays so until this one has been read."""
        source = OpenSource(path, env or self.env, options or Options())

        def read(progress: Progress) -> Timeline:
            timeline = source.read(progress)
            catalogue()  # Else the GUI thread would load it, for the model's name.
            if turn:
                timeline.turn(turn)
            return timeline

        def opened(timeline: Timeline) -> None:
            self._adopt(source, turn, timeline)
            then()

        self._opening.label = f"Opening {os.path.basename(source.path)}"
        self._opening.start(read, opened, self._notifications.report)

    def open_timeline(self, timeline: Timeline) -> None:
        """Show what has no file to be read from again, such as a dry run."""
        self._opening.cancel()
        self._adopt(None, None, timeline)

    def set_options(self, options: Options) -> None:
        """Read the open source in another way. The selection stays."""
        if self.current and options != self.options:
            self.options = options
            self.current = OpenSource(self.current.path, self.env, options)
            self._reading.start(self.current.read, self._update, self._after_reading)

    def refresh(self) -> None:
        if self.current:
            self._reading.queue(self.current.read, self._update, self._after_reading)
        elif self.timeline:
            self.read.emit()
        self.disk_changed.emit()

    def _adopt(self, source: OpenSource | None, turn: int | None, timeline: Timeline) -> None:
        self._reading.cancel()
        if source:
            self.env, self.options = source.env, source.options
        if timeline.kind.in_project and timeline.client:
            self.options = for_client(self.options, timeline.client)
        self.current, self.timeline, self.first_turn = source, timeline, turn
        self._read_with = self.options
        self.previous = self.problem = None
        self.replaced.emit(True)
        for signal in (self.opened, self.changed, self.problem_changed, self.read):
            signal.emit()

    def _update(self, timeline: Timeline) -> None:
        before = self.timeline
        assert before
        same = same_requests(before, timeline)
        if self._read_with != self.options:
            self._read_with, self.previous = self.options, None  # That is no edit.
        elif not same:
            self.previous = before
        idle = same and timeline.kind.append_only and timeline.title == before.title
        if self.problem or not idle:
            self.timeline = timeline
            self.replaced.emit(False)
            self.changed.emit()
        self._after_reading(None)

    def _after_reading(self, problem: AppError | None) -> None:
        if problem or self.problem:
            self.problem = problem
            self.problem_changed.emit()
        self.read.emit()
