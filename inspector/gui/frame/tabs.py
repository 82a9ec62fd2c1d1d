"""The row of tabs with the turn stepper, and the pages below it."""

from PySide6.QtWidgets import QSpinBox, QStackedWidget, QTabBar, QWidget

from inspector.gui import lazy as parts
from inspector.gui.panel import Deferred, Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import row, wrap_layout
from inspector.gui.widgets.controls import icon_button
from inspector.gui.widgets.labels import Pill, TextLabel, tooltip

VIEWS = {
    "layers": ("Layers", "What is in my prompt?", parts.layers_tab),
    "instructions": ("Instructions", "Why didn't my CLAUDE.md apply?", parts.instructions_tab),
    "turns": ("Turns", "What changed, and what broke the cache?", parts.turns_tab),
    "cost": ("Cost", "What do a hit and a miss cost?", parts.cost_tab),
}


class TurnStepper(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state, state.timeline_changed, state.turn_changed)
        self.number = QSpinBox(minimum=1)
        self.number.setKeyboardTracking(False)
        self.number.setObjectName("turn")
        self.number.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.number.setAccessibleName("Turn")
        self.number.valueChanged.connect(state.select_turn)
        self.count = TextLabel(role="muted")
        self.back = icon_button("left", "Previous turn", lambda: state.select_turn(state.turn - 1))
        self.on = icon_button("right", "Next turn", lambda: state.select_turn(state.turn + 1))
        line = row(
            TextLabel("Turn", "muted"), self.number, self.count, self.back, self.on, spacing=5
        )
        self._controls = wrap_layout(line)
        self.setLayout(row(self._controls))

    def refresh(self) -> None:
        state = self.state
        count = len(state.timeline.requests) if state.timeline else 0
        self._controls.setVisible(count > 1)
        self.number.blockSignals(True)
        self.number.setMaximum(max(count, 1))
        if self.number.value() != state.turn:
            self.number.setValue(state.turn)
        self.number.blockSignals(False)
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * len(str(count))) + 20)
        self.count.setText(f"of {count:,}")
        self.back.setEnabled(state.turn > 1)
        self.on.setEnabled(state.turn < count)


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
        for title, question, build in VIEWS.values():
            self.bar.setTabToolTip(self.bar.addTab(title), tooltip(question))
            self.pages.addWidget(Deferred(lambda build=build: build(state)))  # type: ignore[misc]
        self.stepper = TurnStepper(state)
        self.setLayout(row(self.bar, None, self.stepper, margins=(8, 0, 12, 0)))
        self.bar.currentChanged.connect(lambda index: state.show_view(list(VIEWS)[index]))
        state.view_changed.connect(self._show_view)
        state.badge_changed.connect(self._show_badge)
        self._show_view()

    def page(self, view: str) -> Deferred:
        page = self.pages.widget(list(VIEWS).index(view))
        assert isinstance(page, Deferred)
        return page

    def _show_view(self) -> None:
        self.bar.setCurrentIndex(list(VIEWS).index(self._state.view))
        self.pages.setCurrentWidget(self.page(self._state.view))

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
        self.bar.setTabButton(index, side, badge)
        note = f", {count} to look at" if count else ""
        self.bar.setAccessibleTabName(index, VIEWS[view][0] + note)
