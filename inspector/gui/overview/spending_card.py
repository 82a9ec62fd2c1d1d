"""The Overview's chart of spending, and where the chosen part of it went."""

from functools import partial

from inspector.features.usage import cause_text
from inspector.features.usage import text as wording
from inspector.features.usage.bars import Bar, bars_of, legend
from inspector.features.usage.causes import CauseFinder, CostCause
from inspector.features.usage.spending import Spending
from inspector.gui.jobs import Job
from inspector.gui.overview.chart import Legend, SpendingChart
from inspector.gui.overview.navigation import Navigator
from inspector.gui.overview.section import PADDING, LinkLine, SectionCard
from inspector.gui.widgets.cards import clear, column, divider, wrap_layout
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import ElidedLabel, TextLabel, tooltip

_CAUSES = 4
_GROUPINGS = {"day": "Day", "session": "Session", "model": "Model"}


class SpendingCard(SectionCard):
    """The chart with its causes. The most expensive bar is chosen until the user chooses."""

    def __init__(self, navigator: Navigator) -> None:
        self.grouping = Segmented("Spending by", _GROUPINGS)
        super().__init__("Spending by day", self.grouping)
        self._navigator, self._finder = navigator, CauseFinder()
        self._spending: Spending | None = None
        self._user_chose = False
        self._drawing, self._explaining = Job(self), Job(self, "Breaking down the cost")
        self.chart, self._legend = SpendingChart(), Legend()
        self.empty = TextLabel(role="muted", wrap=True)
        self.scope = ElidedLabel(role="strong")
        self.scope.setContentsMargins(6, 0, 6, 4)
        self._legend.setContentsMargins(6, 0, 0, 0)
        self._causes = column(spacing=0)
        inset = (PADDING - 6, 10, PADDING - 6, 10)
        self._below = wrap_layout(
            column(divider(), column(self.scope, self._causes, margins=inset, spacing=0), spacing=0)
        )
        key = column(self.empty, self._legend, margins=(PADDING, 0, PADDING, 4))
        self.body.addLayout(key)
        self.body.addLayout(column(self.chart, margins=(PADDING - 6, 0, PADDING - 6, 8)), 100)
        self.body.addWidget(self._below)
        self.body.addStretch(1)
        self.grouping.changed.connect(self._regroup)
        self.chart.chosen.connect(self._choose)
        self.start_over("day")

    def start_over(self, grouping: str) -> None:
        """Empty the card, for another project or period."""
        self._spending, self._user_chose = None, False
        self._drawing.cancel()
        self.grouping.set_value(grouping)
        self._show_bars(grouping, [])

    def show_spending(self, spending: Spending) -> None:
        self._spending, grouping = spending, self.grouping.value
        self._drawing.start(
            lambda _: bars_of(spending, grouping) if spending.items else [],
            partial(self._show_bars, grouping),
        )

    def _regroup(self) -> None:
        self._user_chose = False
        if self._spending:
            self.show_spending(self._spending)

    def _show_bars(self, grouping: str, bars: list[Bar]) -> None:
        spending, selected = self._spending, self.chart.selected
        self.heading.setText(f"Spending by {grouping}")
        is_read = spending is not None and not spending.pending
        self.empty.setText(wording.nothing_spent(spending.period) if spending and is_read else "…")
        self.empty.setVisible(not bars)
        for part in (self.chart, self._legend, self._below, self.grouping):
            part.setVisible(bool(bars))
        if not (self._user_chose and selected in (None, *(bar.key for bar in bars))):
            selected = max(bars, key=lambda bar: bar.size).key if bars else None
        self._legend.show_parts(legend(bars))
        self._select(bars, selected, upright=grouping == "day")

    def _choose(self, key: str | None) -> None:
        self._user_chose = True
        self._select(list(self.chart.bars), key, upright=self.grouping.value == "day")

    def _select(self, bars: list[Bar], key: str | None, upright: bool) -> None:
        is_another = key != self.chart.selected or not bars
        self.chart.show_bars(bars, key, upright)
        if is_another:
            self._explaining.cancel()
            clear(self._causes)
        if not (bars and (whole := self._spending)):
            return
        bar = next((bar for bar in bars if bar.key == key), None)
        part = bar.spending if bar else whole
        name = bar.name if bar else wording.period_name(whole.period).capitalize()
        self.scope.setText(
            f"{name}: {wording.amount(part.total, whole.subscription)}. Where it went"
        )
        self.scope.setToolTip(tooltip(cause_text.METHOD))
        if not whole.pending:
            work = partial(self._finder.causes, part, _CAUSES)
            self._explaining.queue(work, partial(self._show_causes, part))

    def _show_causes(self, part: Spending, causes: list[CostCause]) -> None:
        clear(self._causes)
        named = part.session_count > 1 or self.grouping.value != "session"
        for cause in causes:
            amount = wording.money(cause.usd)
            show = partial(self._navigator.show_cause, cause) if cause.transcript else None
            self._causes.addWidget(LinkLine(cause_text.describe(cause, named), amount, show))
        if not causes:
            self._causes.addWidget(LinkLine(cause_text.NO_PRICE, "", None))
