"""The Turns tab: what changed between two requests, and what that did to the cache."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from inspector.diff import text as differences
from inspector.features.compare import text as wording
from inspector.features.compare.comparison import Comparison, Side
from inspector.features.compare.sides import compare
from inspector.features.export.markdown_miss import miss_markdown
from inspector.gui.jobs import Job
from inspector.gui.panel import Deferred, Panel
from inspector.gui.state.state import State
from inspector.gui.turns.baseline import BaselinePicker
from inspector.gui.turns.change_list import ChangeList
from inspector.gui.turns.change_pane import ChangePane
from inspector.gui.turns.lead_card import LeadCard
from inspector.gui.turns.turn_list import TurnList
from inspector.gui.widgets.cards import (
    Banner,
    EmptyState,
    column,
    divider,
    row,
    splitter,
    wrap_layout,
)
from inspector.gui.widgets.controls import CopyButton, icon_button
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.model.cache_report import TurnReport, neighbouring_miss
from inspector.model.difference import LayerChange
from inspector.model.errors import AppError
from inspector.model.timeline import Progress
from inspector.util.formatting import short_path


class TurnsTab(Panel):
    """The Turns tab."""

    def __init__(self, state: State) -> None:
        super().__init__(
            state,
            state.source.changed,
            state.selection.turn_changed,
            state.results.cache_changed,
            state.results.counter_changed,
            state.listing.changed,
        )
        self.shown: Comparison | None = None
        self._asked: tuple[object, ...] = ()
        self._job = Job(self, "Comparing")
        self.picker = BaselinePicker(state)
        self.picker.changed.connect(self.invalidate)
        self.title = ElidedLabel(role="strong")
        self.misses = TextLabel(role="muted")
        self.earlier_miss = icon_button("left", "Previous miss", partial(self._go_to_miss, False))
        self.later_miss = icon_button("right", "Next miss", partial(self._go_to_miss, True))
        self._stepper = wrap_layout(row(self.misses, self.earlier_miss, self.later_miss, spacing=2))
        self.copy = CopyButton(self._markdown, "Copy as Markdown")
        self.refusal = Banner("danger")
        self.lead = LeadCard()
        self.list = ChangeList()
        self._pane = Deferred(ChangePane)
        self.list.chosen.connect(self._show_layer)
        self.empty = EmptyState()
        self._with_commit = self.empty.add_action(
            "Compare with the last commit", self.picker.choose_revision
        )
        self._with_session = self.empty.add_action(
            "Compare with the latest session", self._choose_latest_session
        )
        self.empty.add_action("Compare with a file…", self.picker.choose_file)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(splitter("turns", self.list, self._pane, (36, 64), stack_below=640))
        bar = row(self.picker, (self.title, 1), self._stepper, self.copy, spacing=14)
        top = column(bar, self.refusal, self.lead, margins=(20, 10, 20, 10), spacing=10)
        self.turns = TurnList(state)
        compared = wrap_layout(column(top, divider(), (self._pages, 1), spacing=0))
        self.setLayout(column(splitter("turn-list", self.turns, compared, (30, 70))))
        self.lead.hide()

    @property
    def pane(self) -> ChangePane:
        return self._pane.build()

    def refresh(self) -> None:
        self._show_misses()
        timeline = self.state.source.timeline
        self.refusal.show_or_hide(timeline.refusal if timeline else "")
        self.turns.setVisible(timeline is not None and len(timeline.requests) > 1)
        pair, report, counter = (
            self.picker.sides(),
            self.state.results.turn_report,
            self.state.results.counter,
        )
        if pair is None:
            self._show_nothing(report)
            return
        asked = (*(part for side in pair for part in (side.timeline, side.turn)), report, counter)
        if asked != self._asked:
            self._asked = asked
            self._compare(pair, report, counting=False)

    @property
    def _reports(self) -> tuple[TurnReport, ...]:
        return self.state.results.cache_report.turns if self.state.results.cache_report else ()

    def _compare(self, pair: tuple[Side, Side], report: TurnReport | None, counting: bool) -> None:
        counter = self.state.results.counter

        def work(progress: Progress) -> Comparison:
            return compare(*pair, counter, report, progress if counting else None)

        def done(shown: Comparison) -> None:
            self._show(shown)
            if not counting and (shown.estimated or counter.count_method == "api"):
                self._compare(pair, report, counting=True)

        self._job.start(work, done, self._fail)

    def _show(self, shown: Comparison) -> None:
        selected = self._still_selected(shown) or shown.leading_change
        self.shown = shown
        self.title.setText(wording.title(shown))
        usage = wording.usage_rows(shown.report) if shown.report else ()
        self.lead.show_lead(wording.lead(shown, self.state.source.env.home), usage)
        self.lead.show()
        self.copy.setEnabled(True)
        self._pages.setCurrentIndex(1)
        self.list.show_changes(shown.changes, selected)

    def _still_selected(self, shown: Comparison) -> LayerChange | None:
        """The user's choice of a layer outlasts better counts and a growing session."""
        known, current = self.shown, self.list.current
        if known is None or len(current) != 1 or current[0] is known.leading_change:
            return None
        pairs = (known.before, shown.before), (known.after, shown.after)
        if any(old.request is not new.request for old, new in pairs):
            return None
        index = known.changes.index(current[0])
        return shown.changes[index] if index < len(shown.changes) else None

    def _show_layer(self) -> None:
        match self.list.current:
            case [change]:
                cwd = self.state.source.timeline.cwd if self.state.source.timeline else None
                file = short_path(change.layer.file or "", self.state.source.env.home, cwd)
                self.pane.show_change(change, file)
            case []:
                self.pane.show_nothing("No layer differs", "Choose any layer to read it.")
            case several:
                title = ": ".join(differences.row_words(several))
                self.pane.show_nothing(title, "Open this row, and choose a layer to read it.")

    def _show_nothing(self, report: TurnReport | None) -> None:
        picker, timeline = self.picker, self.state.source.timeline
        if picker.problem:
            self._fail(picker.problem)
            return
        words = wording.nothing_to_compare(picker.baseline, timeline)
        self._show_empty(*(("Opening…", "") if picker.loading else words))
        if report and timeline and picker.baseline == "before":
            lead = wording.turn_lead(report, timeline, self.state.source.env.home)
            self.lead.show_lead(lead, wording.usage_rows(report))
            self.lead.show()

    def _fail(self, problem: AppError) -> None:
        self._show_empty("These cannot be compared", str(problem))

    def _show_empty(self, title: str, detail: str) -> None:
        self._job.cancel()
        self.shown, self._asked = None, ()
        self.title.setText("")
        self.lead.hide()
        self.copy.setEnabled(False)
        self.empty.set(title, detail)
        is_project = (
            self.state.source.timeline is not None and self.state.source.timeline.kind.is_prediction
        )
        self._with_commit.setVisible(is_project and self.picker.baseline != "revision")
        self._with_session.setVisible(is_project and bool(self.state.listing.own_sessions))
        self._pages.setCurrentIndex(0)

    def _choose_latest_session(self) -> None:
        self.picker.choose_source(self.state.listing.own_sessions[0].transcript)

    def _show_misses(self) -> None:
        missed = [report.turn for report in self._reports if report.miss]
        self._stepper.setVisible(bool(missed))
        if missed:
            self.misses.setText(wording.among_misses(missed, self.state.selection.turn))
            self.earlier_miss.setEnabled(missed[0] < self.state.selection.turn)
            self.later_miss.setEnabled(missed[-1] > self.state.selection.turn)

    def _go_to_miss(self, later: bool) -> None:
        if turn := neighbouring_miss(self._reports, self.state.selection.turn, later):
            self.picker.choose(None)
            self.state.selection.select_turn(turn)

    def _markdown(self) -> str:
        return miss_markdown(self.shown, self.state.source.env.home) if self.shown else ""
