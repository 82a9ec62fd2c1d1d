"""The selected turn's input price, against what the other outcome would have cost."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent

from inspector.features.cost import forecast_text as wording
from inspector.features.cost import session_text as of_cost
from inspector.features.cost.what_if import hit_and_miss
from inspector.gui.cost.bars import Price, PriceBars, parts_of
from inspector.gui.cost.clock import WarmthClock
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import column, row, wrap_layout
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.model.cache_report import TurnReport
from inspector.model.usage import Usage
from inspector.providers.pricing import priced_model, rates, terms_of, ttl_of
from inspector.util.formatting import number, usd

_WITH_HEADING = 120


class PriceSummary(Panel):
    """The card with the selected turn's price as a hit and as a miss."""

    def __init__(self, state: State) -> None:
        super().__init__(state, state.results.cache_changed, state.selection.turn_changed)
        self._clock = WarmthClock(self, self.invalidate)
        self.heading = TextLabel(role="strong")
        self.bars = PriceBars(2, spacing=4)
        self.remark = ElidedLabel(role="small")
        self.more = button("All costs →", lambda: state.selection.show_view("cost"), "link")
        self._top = wrap_layout(row(self.heading, None, self.more, margins=(0, 6, 0, 0)))
        parts = (self._top, None, self.bars, None, self.remark)
        body = column(*parts, margins=(20, 4, 20, 6), spacing=2)
        self._content = wrap_layout(body)
        self.setLayout(column(self._content))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._top.setVisible(self.height() >= _WITH_HEADING)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)  # In too little height, it drops its heading.

    def refresh(self) -> None:
        state, turns = (
            self.state,
            self.state.results.cache_report.turns if self.state.results.cache_report else (),
        )
        turn = turns[state.selection.turn - 1] if 0 < state.selection.turn <= len(turns) else None
        self._content.setVisible(bool(turn and turn.split))
        if turn and turn.split and state.source.timeline:
            self._show(turn, turn.split, len(turns), state.source.timeline.subscription)

    def _show(self, turn: TurnReport, split: Usage, turns: int, subscription: bool) -> None:
        price = rates(priced_model(turn.request), split.total, terms_of(turn.request))
        ttl, outcomes = turn.ttl or ttl_of(turn.request), hit_and_miss(turn, split)
        dollars = [price.of(usage, ttl) for usage in outcomes] if price else []
        in_dollars = bool(dollars) and not subscription
        figures = (
            [usd(amount) for amount in dollars]
            if in_dollars
            else [number(usage.write + usage.uncached) for usage in outcomes]
        )
        captions, actual = wording.turn_captions(turn, turns == 1), turn.outcome != "hit"
        self.bars.show_prices(
            [
                Price(captions[n], figures[n], parts_of(usage, price, ttl), faint=n != actual)
                for n, usage in enumerate(outcomes)
            ]
        )
        self.heading.setText(wording.turn_heading(in_dollars))
        said = wording.turn_remark(turn, dollars, subscription)
        if turn.turn == turns:
            now = self._clock.now_for(turn)
            said += f" {of_cost.warmth(turn, now)}" if of_cost.is_warm(turn, now) else ""
        self.remark.setText(said.strip())
