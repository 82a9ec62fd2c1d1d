"""The Layers tab's pointer to the files that are not in the prompt."""

from PySide6.QtWidgets import QGridLayout

from inspector.features.files.text import notice_title
from inspector.gui.instructions.store import VerdictStore
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Card, Symbol, clear, column, row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import ElidedLabel, tooltip

_MOST_LISTED = 2


class NotLoadedNotice(Panel):
    """The Layers tab's card that names the files which are not sent."""

    def __init__(self, state: State) -> None:
        store = VerdictStore.of(state)
        super().__init__(state, store.changed)
        self._store = store
        self._first = ""
        self.card = Card("warning")
        self._symbol = Symbol("warning")
        self.title = ElidedLabel(role="strong")
        self.link = button("See why →", lambda: store.show_file(self._first), "link")
        self._files = QGridLayout()
        self._files.setContentsMargins(24, 0, 0, 0)
        self._files.setHorizontalSpacing(14)
        self._files.setVerticalSpacing(3)
        self._files.setColumnStretch(1, 1)
        self.card.body.setContentsMargins(12, 9, 12, 10)
        self.card.body.addLayout(row(self._symbol, (self.title, 1), self.link))
        self.card.body.addLayout(self._files)
        self.setLayout(column(self.card))
        self.card.hide()

    def refresh(self) -> None:
        report = self._store.report
        flawed = [one for one in report.rows if one.attention] if report else []
        waiting = [one for one in report.rows if one.verdict.status == "waiting"] if report else []
        rows = sorted(flawed, key=lambda one: one.verdict.status == "sent") or waiting
        self.card.setVisible(bool(rows))
        if not rows:
            return

        self._first = rows[0].verdict.path
        self.title.setText(notice_title(len(flawed), len(waiting)))
        self._symbol.tone = "warning" if flawed else "neutral"
        self.card.set_tone(self._symbol.tone)
        clear(self._files)
        for line, one in enumerate(rows[:_MOST_LISTED]):
            cause = ElidedLabel(one.title, "small")
            cause.setToolTip(tooltip(one.cause))
            self._files.addWidget(ElidedLabel(one.name, "mono"), line, 0)
            self._files.addWidget(cause, line, 1)
