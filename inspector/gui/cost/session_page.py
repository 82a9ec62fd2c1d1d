"""What the open session has cost, what it might have, and where the money went."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QWidget

from inspector.features.cache import text as of_cache
from inspector.features.cost import session_text as wording
from inspector.gui.cost.bars import Price, PriceBars
from inspector.gui.cost.clock import WarmthClock
from inspector.gui.cost.tables import cells, figure_table, set_header
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Banner, Card, EmptyState, column, row, splitter, wrap_layout
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel
from inspector.model.cache_report import CacheReport, TurnReport
from inspector.providers.pricing import SessionCost
from inspector.util.formatting import number, usd

_TARGET = Qt.ItemDataRole.UserRole
_MOST_MISSES = 500


class SessionPage(QWidget):
    """The Cost tab's page for the whole session."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._report: CacheReport | None = None
        self._cost: SessionCost | None = None
        self._login = False
        self._filling = False
        self._clock = WarmthClock(self, self._show_warmth)
        self.bars, self.warmth = PriceBars(3), Banner("info")
        self.ttl = TextLabel(role="muted", wrap=True)
        self.spenders, self._spenders = figure_table("Cost of the conversation and its subagents")
        self.misses, self._misses = figure_table("Cache misses, most expensive first")
        for view in (self.spenders, self.misses):
            view.setRootIsDecorated(False)
        set_header(self.spenders, self._spenders, wording.SPENDER_COLUMNS)
        set_header(self.misses, self._misses, wording.MISS_COLUMNS)
        self.spenders.activated.connect(self._open_subagent)
        self.misses.selectionModel().currentRowChanged.connect(self._select_miss)
        self.misses.activated.connect(self._show_diff)
        self.heading = TextLabel(role="heading")
        self.no_miss = EmptyState(
            "No cache miss",
            "Each turn of this conversation read everything that the previous turn had cached.",
        )
        self.cause = TextLabel(role="strong")
        self.explanation = TextLabel(wrap=True, selectable=True)
        self.fix = TextLabel(role="muted", wrap=True, selectable=True)
        self.card = Card()
        self.card.body.addLayout(
            row(self.cause, None, button("See the turn →", self._show_diff, "link"))
        )
        self.card.body.addWidget(self.explanation)
        self.card.body.addWidget(self.fix)

        top = wrap_layout(
            column(self.bars, self.ttl, self.warmth, margins=(12, 0, 12, 4), spacing=10)
        )
        left = column(top, (self.spenders, 1), margins=(8, 10, 8, 0), spacing=4)
        right = column(
            self.heading, (self.misses, 1), (self.no_miss, 1), self.card, margins=(16, 12, 16, 10)
        )
        self.setLayout(
            column(
                splitter(
                    "session-cost",
                    wrap_layout(left),
                    wrap_layout(right),
                    (54, 50),
                    stacked_sizes=(58, 42),
                )
            )
        )

    def show_session(
        self, report: CacheReport, cost: SessionCost, subscription: bool, other_ttl: str
    ) -> None:
        self.ttl.setText(other_ttl)
        self.ttl.setVisible(bool(other_ttl))
        if (report, cost) == (self._report, self._cost):
            return
        self._report, self._cost, self._login = report, cost, subscription
        self._show_totals(report, cost)
        self._show_spenders(cost)
        self._show_misses(report)
        self._show_warmth()

    def _show_totals(self, report: CacheReport, cost: SessionCost) -> None:
        total, no_miss = cost.total, cost.no_miss_usd
        self.bars.setVisible(total.usd is not None)
        paid, kept, plain = (
            float(amount or 0) for amount in (total.usd, no_miss, total.no_cache_usd)
        )
        captions = wording.session_captions(report, cost)
        self.bars.show_prices(
            [
                Price(captions[0], usd(total.usd), (kept, paid - kept, 0)),
                Price(captions[1], usd(no_miss), (kept, 0, 0), faint=True),
                Price(captions[2], usd(total.no_cache_usd), (0, 0, plain), faint=True),
            ]
        )

    def _show_spenders(self, cost: SessionCost) -> None:
        scrolled = self.spenders.verticalScrollBar().value()
        self._spenders.removeRows(0, self._spenders.rowCount())
        files = {row: agent.transcript for row, (agent, _) in enumerate(cost.subagents, 1)}
        for count, (title, spend, lost) in enumerate(wording.spenders(cost)):
            figures = [*wording.spender_figures(spend), lost]
            items = cells(title, figures, strong=count > len(files))
            items[0].setData(files.get(count), _TARGET)
            self._spenders.appendRow(items)
        self.spenders.doItemsLayout()
        self.spenders.verticalScrollBar().setValue(scrolled)

    def _show_misses(self, report: CacheReport) -> None:
        missed, wanted = report.misses, (self._selected(), self._state.selection.turn)
        self._filling = True
        self._misses.removeRows(0, self._misses.rowCount())
        for turn in missed[:_MOST_MISSES]:
            assert turn.miss
            figures = (number(turn.turn), number(turn.miss.lost_tokens), usd(turn.miss.lost_usd))
            brief = of_cache.in_brief(turn)
            items = cells(brief[0].upper() + brief[1:], figures)
            items[0].setData(turn.turn, _TARGET)
            self._misses.appendRow(items)
        self.heading.setText(wording.misses_heading(len(missed), _MOST_MISSES))
        for widget in (self.heading, self.misses, self.card):
            widget.setVisible(bool(missed))
        self.no_miss.setVisible(not missed)
        if missed:
            rows = {turn.turn: count for count, turn in enumerate(missed[:_MOST_MISSES])}
            current = next((rows[turn] for turn in wanted if turn in rows), 0)
            self.misses.setCurrentIndex(self._misses.index(current, 0))
            self._explain(missed[current])
        self._filling = False

    def _selected(self) -> int:
        return self.misses.currentIndex().siblingAtColumn(0).data(_TARGET) or 0

    def _select_miss(self, index: QModelIndex) -> None:
        if self._report and index.isValid() and not self._filling:
            turn = self._report.turns[index.siblingAtColumn(0).data(_TARGET) - 1]
            self._explain(turn)
            self._state.selection.select_turn(turn.turn)

    def _explain(self, turn: TurnReport) -> None:
        assert turn.miss
        state, fix = self._state, of_cache.fix(turn)
        self.cause.setText(f"Turn {turn.turn:,}: {of_cache.cause_title(turn.miss)}")
        cwd = state.source.timeline.cwd if state.source.timeline else None
        self.explanation.setText(of_cache.explanation(turn, state.source.env.home, cwd))
        self.fix.setText(f"Fix: {fix}")
        self.fix.setVisible(bool(fix))

    def _show_warmth(self) -> None:
        if self._report is None:
            return
        last = self._report.turns[-1]
        now = self._clock.now_for(last)
        if warmth := wording.warmth(last, now):
            tone = "success" if wording.is_warm(last, now) else "neutral"
            self.warmth.show_message(warmth, wording.resuming(last, now, self._login), tone)
        else:
            self.warmth.hide()

    def _show_diff(self) -> None:
        self._state.selection.select_turn(self._selected())
        self._state.selection.show_view("turns")

    def _open_subagent(self, index: QModelIndex) -> None:
        if transcript := index.siblingAtColumn(0).data(_TARGET):
            self._state.source.open(transcript)
