"""The Cost tab: what a hit and a miss cost, in one request and over a session."""

from datetime import UTC, datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from inspector.features.cache import text as of_cache
from inspector.features.cost import forecast_text as wording
from inspector.features.cost import session_text as of_cost
from inspector.features.cost.request_cost import (
    RequestCost,
    edit_on_disk,
    instruction_layers,
    request_cost,
    whole_session,
)
from inspector.features.cost.what_if import PendingEdit
from inspector.gui.cost.request_page import RequestPage
from inspector.gui.cost.session_page import SessionPage
from inspector.gui.jobs import Job
from inspector.gui.panel import Deferred, Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Banner, EmptyState, column, divider, row, wrap_layout
from inspector.gui.widgets.controls import Segmented, button
from inspector.gui.widgets.desktop import open_in_editor
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.model.errors import InputError
from inspector.model.timeline import Progress
from inspector.model.watched import Watched
from inspector.providers.catalogue import catalogue, ensure_prices_file
from inspector.providers.pricing import SessionCost

_Costs = tuple[RequestCost, SessionCost | None, PendingEdit | None, list[str], str]


class CostTab(Panel):
    """The Cost tab."""

    def __init__(self, state: State) -> None:
        signals = (
            state.results.cache_changed,
            state.results.turn_view_changed,
            state.listing.changed,
        )
        super().__init__(state, *signals, state.source.disk_changed)
        self._job = Job(self, "Pricing")
        self._costs: _Costs | None = None
        self._told = ""  # of an edit; once dismissed, it is not told again
        self.title, self.detail = TextLabel(role="title"), ElidedLabel(role="muted")
        self.scope = Segmented(
            "What to price", {"session": "This session", "request": "This request"}
        )
        self.problem, self.edit = Banner("danger"), Banner("info", closable=True)
        self.refusal = Banner("danger")
        self.request, self._session = RequestPage(state), Deferred(lambda: SessionPage(state))
        self.empty = EmptyState()
        self.notices = ElidedLabel(role="small")
        self._pages = QStackedWidget()
        for page in (self.empty, self.request, self._session):
            self._pages.addWidget(page)

        self.scope.changed.connect(self._show_page)
        self.request.changed.connect(self._show_page)
        self.request.recount_needed.connect(self.invalidate)
        state.source.opened.connect(self._forget)

        self.detail.setContentsMargins(0, 3, 0, 0)
        words = row(self.title, (self.detail, 1), self.scope, spacing=12)
        banners = self.refusal, self.problem, self.edit
        self._head = wrap_layout(column(words, *banners, margins=(20, 8, 16, 8)))
        foot = row(
            (self.notices, 1),
            button("Edit prices…", self._edit_prices, "link"),
            margins=(20, 3, 16, 3),
        )
        self.setLayout(column(self._head, divider(), (self._pages, 1), divider(), foot, spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._show_page()

    @property
    def session(self) -> SessionPage:
        return self._session.build()

    def _forget(self) -> None:
        self._job.cancel()
        self._costs = None
        self.request.controls.chosen.clear()
        self._show_page()

    def refresh(self) -> None:
        state = self.state
        report, turn_view = state.results.cache_report, state.results.turn_view
        if not (report and turn_view and report.timeline is turn_view.timeline):
            self._show_page()
            return
        timeline = turn_view.timeline
        counted, before, listed = (
            turn_view.counted,
            state.results.previous_counted,
            state.listing.open_session,
        )
        counter, model, priced_as = (
            state.results.counter,
            self.request.controls.chosen_model,
            state.source.options.model,
        )
        if timeline.kind.append_only:
            state.watching.follow("cost", Watched(frozenset(instruction_layers(counted))))

        def work(progress: Progress) -> _Costs:
            return (
                request_cost(report, turn_view.turn, counted, counter, model, progress),
                whole_session(report, listed, priced_as, progress),
                edit_on_disk(timeline, before, counted, datetime.now(UTC)),
                of_cache.notices(timeline, report),
                wording.other_ttl(report),
            )

        self._job.start(work, self._show)

    def _show(self, costs: _Costs) -> None:
        if self._costs is None:  # What was really paid comes first, where that is known.
            report = self.state.results.cache_report
            recorded = report and len(report.turns) > 1 and any(t.usage for t in report.turns)
            self.scope.set_value("session" if recorded else "request")
        self._costs = costs
        self.request.show_cost(costs[0])
        self._show_page()

    def _show_page(self) -> None:
        state, page = self.state, self.request
        timeline, report = state.source.timeline, state.results.cache_report
        cost, session, edit, caveats, other_ttl = self._costs or (None, None, None, [], "")
        scenario = page.scenario if cost and cost.scenario else None
        self._head.setVisible(scenario is not None)
        if not (timeline and report and scenario):
            self.empty.set(*wording.nothing_to_price(timeline, counted=cost is not None))
            self.notices.setText(of_cost.prices_date(()))
            self._pages.setCurrentWidget(self.empty)
            return
        self.scope.setVisible(session is not None)
        if session and self.scope.value == "session":
            headline = of_cost.session_headline(report, session, timeline.subscription)
            models = {turn.request.model for turn in report.turns} | session.total.unpriced
            self.session.show_session(report, session, timeline.subscription, other_ttl)
            self._pages.setCurrentWidget(self._session)
        else:
            headline = wording.headline(scenario, page.ahead, timeline.subscription)
            models = {scenario.model}
            self._pages.setCurrentWidget(page)
        self.title.setText(headline.title)
        self.detail.setText(headline.detail)
        self.refusal.show_or_hide(timeline.refusal)
        notices = (
            *of_cost.price_notices(models, state.source.env.home),
            *caveats,
        )
        self.notices.setText(" ".join(notices))
        if edit is None:
            self.edit.hide()
            self._told = ""
        else:
            said = wording.edit_effect(
                edit, scenario, page.ahead, state.source.env.home, timeline.cwd
            )
            if said != self._told:
                self.edit.show_message("", said)
                self._told = said
        self.problem.setVisible((problem := catalogue().problem) is not None)
        if problem:
            self.problem.show_message(of_cost.PRICES_UNUSED, str(problem))

    def _edit_prices(self) -> None:
        try:
            open_in_editor(str(ensure_prices_file()))
        except InputError as error:
            self.state.notifications.report(error)
