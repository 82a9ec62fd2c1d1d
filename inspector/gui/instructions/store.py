"""The verdicts on what is open, kept fresh for the tab, its badge and the notice."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.model.errors import InputError
from inspector.model.timeline import Progress

if TYPE_CHECKING:
    from inspector.features.files.review import FileReport, FileReview
    from inspector.features.why.session_history import LayerCache

# The sandwich is drawn first: this work would hold up the threads that make it.
_YIELD_SECONDS = 0.06


class VerdictStore(QObject):
    changed = Signal()
    file_requested = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.review: FileReview | None = None
        self.report: FileReport | None = None
        self.problem: InputError | None = None
        self.wanted: tuple[str, int | None] | None = None  # a file and line for the tab to show
        self._state = state
        self._cache: LayerCache = {}
        self._again = False
        self._judging = Job(self)
        self._counting = Job(self)
        self._due = QTimer(self, singleShot=True, interval=0)
        self._due.timeout.connect(self._start)
        state.opened.connect(self._forget)
        for signal in (state.timeline_changed, state.turn_changed, state.disk_changed):
            signal.connect(self._invalidate)
        state.counter_changed.connect(self._invalidate)
        state.turn_view_changed.connect(self._begin)
        self._invalidate()

    @staticmethod
    def of(state: State) -> VerdictStore:
        return state.findChild(VerdictStore) or VerdictStore(state)

    def show_file(self, path: str, line: int | None = None) -> None:
        self.wanted = path, line
        self._state.show_view("instructions")
        self.file_requested.emit()

    def _forget(self) -> None:
        self._judging.cancel()
        self._counting.cancel()
        self._cache = {}
        self._publish(None, None)

    def _invalidate(self) -> None:
        self._due.start()

    def _begin(self) -> None:
        if not (self.review or self.problem or self._judging.running):
            self._invalidate()

    def _start(self) -> None:
        state, cache = self._state, self._cache
        timeline, turn = state.timeline, state.turn
        env, counter, options = state.env, state.counter, state.options
        # A transcript that never stops growing would starve work that each change restarted.
        self._again = self._judging.running
        if self._again or timeline is None or not turn or state.turn_view is None:
            return

        def judge(progress: Progress) -> FileReview:
            time.sleep(_YIELD_SECONDS)
            from inspector.features.files.review import FileReview
            from inspector.features.why.query import WhyQuery

            # Only a transcript's parts keep their meaning from one reading to the next.
            kept = cache if timeline.kind == "transcript" else None
            return FileReview(WhyQuery(timeline, env, counter, options, turn, progress, kept))

        self._judging.start(judge, self._judged, self._failed)

    def _judged(self, review: FileReview) -> None:
        self._state.watch_also("instructions", review.watched)
        if self.report is None:
            self._publish(review, review.report)
        self._counting.start(
            lambda _: review.count(), lambda report: self._publish(review, report), self._failed
        )
        if self._again:
            self._start()

    def _failed(self, problem: InputError) -> None:
        self._publish(None, None, problem)
        if self._again:
            self._start()

    def _publish(
        self,
        review: FileReview | None,
        report: FileReport | None,
        problem: InputError | None = None,
    ) -> None:
        self.review, self.report, self.problem = review, report, problem
        rows = report.rows if report else ()
        self._state.set_badge("instructions", sum(row.attention for row in rows))
        self.changed.emit()
