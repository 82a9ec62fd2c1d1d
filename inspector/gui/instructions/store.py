"""The verdicts on what is open, kept fresh for the tab, its badge and the notice."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.model.errors import AppError
from inspector.model.timeline import Progress

if TYPE_CHECKING:
    from inspector.features.files.review import FileReport, FileReview
    from inspector.features.why.session_history import LayerCache


class VerdictStore(QObject):
    """Keeps the verdicts on the open source current."""

    changed = Signal()
    file_requested = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.review: FileReview | None = None
        self.report: FileReport | None = None
        self.problem: AppError | None = None
        self.wanted: tuple[str, int | None] | None = None  # a file and line for the tab to show
        self._state = state
        self._cache: LayerCache = {}

        self._reviewing = Job(self)
        self._counting = Job(self)
        self._due = QTimer(self, singleShot=True, interval=0)
        self._due.timeout.connect(self._start)
        state.source.opened.connect(self._forget)
        for signal in (
            state.results.turn_loaded,  # and no sooner, so that the sandwich is drawn first
            state.source.disk_changed,
            state.dismissals.changed,
        ):
            signal.connect(self._invalidate)
        self._invalidate()

    @staticmethod
    def of(state: State) -> VerdictStore:
        return state.findChild(VerdictStore) or VerdictStore(state)

    def show_file(self, path: str, line: int | None = None) -> None:
        self.wanted = path, line
        self._state.selection.search("")
        self._state.selection.show_view("instructions")
        self.file_requested.emit()

    def _forget(self) -> None:
        self._reviewing.cancel()
        self._counting.cancel()
        self._cache = {}
        self._publish(None, None)

    def _invalidate(self) -> None:
        self._due.start()

    def _start(self) -> None:
        state, cache = self._state, self._cache
        timeline, turn = state.source.timeline, state.selection.turn
        env, counter, options = state.source.env, state.results.counter, state.source.options
        if timeline is None or not turn:
            return

        def review(progress: Progress) -> FileReview:
            from inspector.features.files.review import FileReview
            from inspector.features.why.query import WhyQuery

            # Only a transcript's parts keep their meaning from one reading to the next.
            kept = cache if timeline.kind.append_only else None
            return FileReview(WhyQuery(timeline, env, counter, options, turn, progress, kept))

        self._reviewing.queue(review, self._reviewed, self._failed)

    def _reviewed(self, review: FileReview) -> None:
        self._state.watching.follow("instructions", review.watched)
        if self.report is None:
            self._publish(review, review.report)
        self._counting.start(
            lambda _: review.count(), lambda report: self._publish(review, report), self._failed
        )

    def _failed(self, problem: AppError) -> None:
        self._publish(None, None, problem)

    def _publish(
        self,
        review: FileReview | None,
        report: FileReport | None,
        problem: AppError | None = None,
    ) -> None:
        report = report and report.with_dismissed(self._state.dismissals.keys)
        self.review, self.report, self.problem = review, report, problem
        rows = report.all_rows if report else ()
        self._state.notifications.set_badge("instructions", sum(row.attention for row in rows))
        self.changed.emit()
