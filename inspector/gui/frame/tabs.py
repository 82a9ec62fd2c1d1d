"""The row of tabs with the turn stepper, and the pages below it."""

from functools import partial

from PySide6.QtWidgets import QSpinBox, QStackedWidget, QTabBar, QWidget

from inspector.gui import lazy
from inspector.gui.panel import Deferred, Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import row, wrap_layout
from inspector.gui.widgets.controls import icon_button
from inspector.gui.widgets.labels import Pill, TextLabel, tooltip

VIEWS = {
    "layers": ("Layers", "What is in my prompt?"),
    "instructions": ("Instructions", "Why didn't my CLAUDE.md apply?"),
    "turns": ("Turns", "What changed, and what broke the cache?"),
    "cost": ("Cost", "What do a hit and a miss cost?"),
}
_BADGE_MEANING = (
    "The files and extensions that need a look in what is open. The Overview counts problems "
    "instead, including those of recent sessions."
)


class TurnStepper(Panel):
    """The field and arrows that select a turn."""

    def __init__(self, state: State) -> None:
        super().__init__(state, state.source.changed, state.selection.turn_changed)
        self.number = QSpinBox(minimum=1)
        self.number.setKeyboardTracking(False)
        self.number.setObjectName("turn")
        self.number.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.number.setAccessibleName("Turn")
        self.number.valueChanged.connect(state.selection.select_turn)
        self.count = TextLabel(role="muted")
        self.back = icon_button(
            "left", "Previous turn", lambda: state.selection.select_turn(state.selection.turn - 1)
        )
        self.on = icon_button(
            "right", "Next turn", lambda: state.selection.select_turn(state.selection.turn + 1)
        )
        line = row(
            TextLabel("Turn", "muted"), self.number, self.count, self.back, self.on, spacing=5
        )
        self._controls = wrap_layout(line)
        self.setLayout(row(self._controls))

    def refresh(self) -> None:
        state = self.state
        count = len(state.source.timeline.requests) if state.source.timeline else 0
        self._controls.setVisible(count > 1)
        self.number.blockSignals(True)
        self.number.setMaximum(max(count, 1))
        if self.number.value() != state.selection.turn:
            self.number.setValue(state.selection.turn)
        self.number.blockSignals(False)
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * len(str(count))) + 20)
        self.count.setText(f"of {count:,}")
        self.back.setEnabled(state.selection.turn > 1)
        self.on.setEnabled(state.selection.turn < count)


class Tabs(QWidget):
    """The bar. `pages` is to be placed below it."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._badges: dict[str, int] = {}
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Views")
        self.bar.setFixedHeight(36)
        self.pages = QStackedWidget()
        self.pages.setObjectName("page")
        for view, (title, question) in VIEWS.items():
            self.bar.setTabToolTip(self.bar.addTab(title), tooltip(question))
            self.pages.addWidget(Deferred(partial(lazy.call, view, state)))
        self.search = Deferred(partial(lazy.call, "search", state))
        self.pages.addWidget(self.search)
        state.selection.query_changed.connect(self._show_view)
        self.stepper = TurnStepper(state)
        self.setLayout(row(self.bar, None, self.stepper, margins=(8, 0, 12, 0)))
        self.bar.currentChanged.connect(lambda index: state.selection.show_view(list(VIEWS)[index]))
        state.selection.view_changed.connect(self._show_view)
        state.notifications.badge_changed.connect(self._show_badge)
        self._show_view()

    def page(self, view: str) -> Deferred[QWidget]:
        page = self.pages.widget(list(VIEWS).index(view))
        assert isinstance(page, Deferred)
        return page

    def _show_view(self) -> None:
        self.bar.setCurrentIndex(list(VIEWS).index(self._state.selection.view))
        view, query = self._state.selection.view, self._state.selection.query
        self.pages.setCurrentWidget(
            self.search if query and view == "instructions" else self.page(view)
        )

    def _show_badge(self, view: str, count: int) -> None:
        index, side = list(VIEWS).index(view), QTabBar.ButtonPosition.RightSide
        if self._badges.get(view, 0) == count:
            return
        self._badges[view] = count
        if old := self.bar.tabButton(index, side):
            old.deleteLater()
        badge = (
            wrap_layout(row(Pill(f"{count:,}", "warning"), margins=(0, 0, 10, 0)))
            if count
            else None
        )
        if badge:
            badge.setToolTip(tooltip(_BADGE_MEANING))
        self.bar.setTabButton(index, side, badge)
        note = f", {count} to look at" if count else ""
        self.bar.setAccessibleTabName(index, VIEWS[view][0] + note)
