"""The Overview page, and the work that fills it."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QProgressBar

from inspector.clients import all_clients, client_by_id
from inspector.features.fixes.project import Project
from inspector.features.overview.problem import Inspection, Problem
from inspector.features.overview.text import CHECKING
from inspector.features.savings.adviser import Adviser
from inspector.features.savings.evidence import EVIDENCE_DAYS
from inspector.features.usage import text as wording
from inspector.features.usage.period import Period
from inspector.features.usage.reader import SpendingReader
from inspector.features.usage.spending import Spending
from inspector.gui.jobs import Job
from inspector.gui.overview.navigation import Navigator
from inspector.gui.overview.problem_card import ProblemCard
from inspector.gui.overview.savings_card import WORKING, SavingsCard
from inspector.gui.overview.spending_card import SpendingCard
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.text import failure
from inspector.gui.ui_settings import ui_settings
from inspector.gui.widgets.cards import Banner, column, row, scrolling, wrap_layout
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.model.errors import AppError
from inspector.model.timeline import Progress
from inspector.util.formatting import pluralize

_PERIODS = {"1": "Today", "7": "7 days", "30": "30 days"}
_SECONDS_PER_STEP = 0.5  # of reading, after which the page shows what has been read
_SIDE_BY_SIDE = 900  # pixels
_PROBLEMS_NAMED = 3
_Found = tuple[list[Problem], Callable[[Progress], list[Problem]]]  # and what proves their fixes


class OverviewPage(Panel):
    """What is wrong in the open project, where its money went, and what could be cut."""

    def __init__(self, state: State) -> None:
        source = state.source
        super().__init__(state, state.listing.changed, source.disk_changed, source.changed)
        self._shown: tuple[object, ...] = ()  # what the cards are about
        self._reader: SpendingReader | None = None
        self._reading, self._checking = Job(self), Job(self, "Checking the project")
        self._proving, self._trimming = Job(self), Job(self, "Looking for what to cut")
        self._adviser: Adviser | None = None
        navigator = Navigator(state, self)
        self.title, self.headline = ElidedLabel(role="figure"), ElidedLabel(role="muted")
        self.title.setMaximumWidth(360)
        self.period = Segmented("Period", _PERIODS)
        saved = str(ui_settings().value("overview/days"))
        self.period.set_value(saved if saved in _PERIODS else "7")
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Reading sessions")
        self.progress.setFixedWidth(90)
        self.progress.hide()
        self.unread = Banner("warning")
        self.caveats = TextLabel(role="small", wrap=True, selectable=True)
        self.problems = ProblemCard(state, navigator)
        self.spending = SpendingCard(navigator)
        self.savings = SavingsCard(navigator)
        self._cards = row((self.spending, 1), (self.savings, 1), spacing=12)
        self.headline.setContentsMargins(0, 4, 0, 0)
        top = row(self.title, (self.headline, 1), self.progress, self.period, spacing=14)
        parts = top, self.unread, self.problems, (self._cards, 1), self.caveats
        content = wrap_layout(column(*parts, margins=(20, 16, 20, 10), spacing=12))
        area = scrolling(content)
        area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that the keys scroll it
        area.setAccessibleName("Overview")
        self.setLayout(column(wrap_layout(column(area), "page")))
        self.setFocusProxy(area)
        self.period.changed.connect(self._period_chosen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        directions = QBoxLayout.Direction
        wide = self.width() >= _SIDE_BY_SIDE
        self._cards.setDirection(directions.LeftToRight if wide else directions.TopToBottom)

    def refresh(self) -> None:
        state, folder = self.state, self.state.listing.project
        if folder is None:
            return
        env, options = state.source.env, state.source.options
        period = Period.last_days(int(self.period.value))
        about = (folder, env, options.client, period)
        if about[:3] != self._shown[:3]:
            self._reader = SpendingReader(all_clients(), env, folder)
            self._adviser = Adviser(client_by_id(options.client), env, folder)
            self.title.setText(os.path.basename(folder) or folder)
            self.problems.show_message(CHECKING)
            self._checking.cancel()
            self._proving.cancel()
        if about != self._shown:
            self._reading.cancel()
            self._trimming.cancel()
            self.savings.show_message(WORKING)
            self.headline.setText("")
            self.spending.start_over("session" if self.period.value == "1" else "day")
        self._shown = about
        self._read(period)
        self._check(partial(Project, folder, env, options), period)

    def _period_chosen(self, days: str) -> None:
        ui_settings().setValue("overview/days", days)
        self.invalidate()

    def _read(self, period: Period) -> None:
        assert self._reader
        work = partial(self._reader.read, period, seconds=_SECONDS_PER_STEP)
        self._reading.queue(work, self._show_spending)

    def _show_spending(self, spending: Spending) -> None:
        home, pending = self.state.source.env.home, spending.pending
        self.spending.show_spending(spending)
        self.headline.setText(wording.headline(spending) if spending.items else "")
        self.progress.setMaximum(max(self.progress.maximum() * self.progress.isVisible(), pending))
        self.progress.setValue(self.progress.maximum() - pending)
        self.progress.setVisible(bool(pending))
        self.caveats.setText(" ".join(wording.caveats(spending, home)) if spending.items else "")
        said = [wording.problem(error, home) for error in spending.problems]
        count = pluralize(len({error.path for error in spending.problems}), "transcript")
        self.unread.show_message(
            f"{count} could not be read in full", "\n".join(said[:_PROBLEMS_NAMED])
        )
        self.unread.setVisible(bool(said))
        if pending:
            self._read(spending.period)
        else:
            self._find_savings(spending.period)

    def _find_savings(self, period: Period) -> None:
        assert self._adviser
        state, evidence = self.state, Period.last_days(EVIDENCE_DAYS)
        options, counter = state.source.options, state.results.counter
        self._trimming.queue(
            partial(self._adviser.savings, options, evidence, period, counter),
            lambda found: self.savings.show_savings(found, evidence, _PERIODS[self.period.value]),
            lambda error: self.savings.show_message(failure(error, state.source.env.home)),
        )

    def _check(self, new_project: partial[Project], period: Period) -> None:
        start, counter = datetime.fromtimestamp(period.start, UTC), self.state.results.counter
        listed = self.state.listing.own_sessions
        sessions = tuple(one for one in listed if one.updated and one.updated >= start)

        def find(progress: Progress) -> _Found:
            # Importing every source of problems would stall the GUI thread.
            from inspector.features.overview.problems import find_problems, with_proved_fixes

            project = new_project()
            problems = find_problems(Inspection(project, sessions, counter, progress))
            return problems, partial(with_proved_fixes, project, problems)

        def found(result: _Found) -> None:
            problems, prove = result
            if not self.problems.has_list:
                self.problems.show_problems(problems, proved=False)
            self._proving.queue(prove, partial(self.problems.show_problems, proved=True))

        self._checking.queue(find, found, self._not_checked)

    def _not_checked(self, error: AppError) -> None:
        self.problems.show_message(failure(error, self.state.source.env.home))
