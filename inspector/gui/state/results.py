"""What is worked out for the open source: the selected turn's counts, and the cache report."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.layers.turn_view import Measured, TurnView, measured
from inspector.gui.jobs import Job
from inspector.gui.state.notifications import Notifications
from inspector.gui.state.selection import Selection
from inspector.gui.state.source import SourceLoader
from inspector.model.cache_report import CacheReport, TurnReport
from inspector.model.errors import AppError
from inspector.model.layers import CountedRequest, CountMethod
from inspector.tokens.counter import TokenCounter
from inspector.tokens.worker import TokenizerPool


class Results(QObject):
    """The selected turn's counts and the cache report.

    Each result names the timeline that it is of, which may be older than the open one.
    """

    turn_view_changed = Signal()
    turn_loaded = Signal()  # after each change of the timeline or turn, even if loading failed
    cache_changed = Signal()
    counter_changed = Signal()

    def __init__(
        self,
        source: SourceLoader,
        selection: Selection,
        notifications: Notifications,
        count_method: CountMethod | None,
    ) -> None:
        super().__init__(source)
        self.tokenizer = TokenizerPool()
        self.counter = TokenCounter(
            count_method, self.tokenizer, workers=len(self.tokenizer.processes)
        )
        self.turn_view: TurnView | None = None
        self.previous_counted: CountedRequest | None = None  # that turn before the last edit
        self.cache_report: CacheReport | None = None
        self._source, self._selection, self._notifications = source, selection, notifications
        self._analyzer = CacheAnalyzer(self.counter)
        self._estimating = Job(self, "Loading the turn")
        self._counting = Job(self, "Counting tokens")
        self._analyzing = Job(self, "Checking the cache")
        source.opened.connect(self._forget)
        source.changed.connect(self._estimate)
        source.read.connect(self._analyze)  # The prices may have changed, if nothing else has.
        selection.turn_chosen.connect(self._estimate_instead)

    @property
    def turn_report(self) -> TurnReport | None:
        """The selected turn's use of the cache, once that is known for the open timeline."""
        report, turn = self.cache_report, self._selection.turn
        current = report is not None and report.timeline is self._source.timeline
        return report.turns[turn - 1] if report and current and turn else None

    def set_counter(self, counter: TokenCounter) -> None:
        self.counter, self._analyzer = counter, CacheAnalyzer(counter)
        self._estimate_instead()
        self._analyze()
        self.counter_changed.emit()

    def _forget(self) -> None:
        self._estimating.cancel()
        self._analyzing.cancel()
        self._analyzer = CacheAnalyzer(self.counter)
        self._show((None, None))
        self._analyzed(None)

    def _estimate_instead(self) -> None:
        self._estimating.cancel()
        self._estimate()

    def _estimate(self) -> None:
        """Show an estimate at once, and then the counts."""
        source, turn = self._source, self._selection.turn
        self._counting.cancel()
        if source.timeline is None or not turn:
            self._estimating.cancel()
            self._show((None, None))
            return
        measure = partial(measured, source.timeline, source.previous, turn, self.counter)

        def estimated(result: Measured) -> None:
            self._counting.cancel()
            self._show(result)
            self.turn_loaded.emit()
            shown = self.turn_view
            if shown and (not shown.counted.settled or self.counter.count_method == "api"):
                self._counting.start(measure, self._show)

        self._estimating.queue(lambda _: measure(None), estimated, self._not_estimated)

    def _not_estimated(self, error: AppError) -> None:
        if self._source.problem is None:
            self._notifications.report(error)
        self.turn_loaded.emit()

    def _show(self, result: Measured) -> None:
        self.turn_view, self.previous_counted = result
        self.turn_view_changed.emit()

    def _analyze(self) -> None:
        if timeline := self._source.timeline:
            self._analyzing.queue(partial(self._analyzer.update, timeline), self._analyzed)

    def _analyzed(self, report: CacheReport | None) -> None:
        self.cache_report = report
        self.cache_changed.emit()
