"""The suggested order of the system sections, and what it saves."""

from PySide6.QtWidgets import QWidget

from inspector.features.registry import text as wording
from inspector.features.registry.results import Suggestion
from inspector.gui.registry.entries import heading
from inspector.gui.widgets.cards import Card, clear, column, divider, row
from inspector.gui.widgets.labels import ElidedLabel, TextLabel

_MOST_SHOWN = 100


class OrderView(QWidget):
    """Shows the suggested order of the system sections."""

    def __init__(self) -> None:
        super().__init__()
        self._box = column(spacing=6)
        self.setLayout(self._box)

    def show_suggestion(self, suggestion: Suggestion | None, counted: bool) -> None:
        clear(self._box)
        if suggestion is None:
            if counted:
                self._box.addLayout(heading("Order"))
                self._box.addWidget(TextLabel(wording.GOOD_ORDER, "small", wrap=True))
            return
        self._box.addLayout(heading(wording.suggestion_title(suggestion)))
        gains = Card("success")
        gains.body.setContentsMargins(10, 8, 10, 10)
        gains.body.setSpacing(2)
        for headline, detail in wording.savings(suggestion):
            gains.body.addSpacing(6 * bool(gains.body.count()))
            gains.body.addWidget(TextLabel(headline, "strong", wrap=True))
            if detail:
                gains.body.addWidget(TextLabel(detail, wrap=True))
        self._box.addWidget(gains)
        self._box.addLayout(
            row(TextLabel("Section", "caption"), None, TextLabel("Changes", "caption"))
        )
        for one in suggestion.order[:_MOST_SHOWN]:
            how_often = TextLabel(one.changes, "small")
            self._box.addLayout(row((ElidedLabel(one.name), 1), how_often))
            if one.marked:
                mark = TextLabel("Cache breakpoint", "caption")
                self._box.addLayout(row((divider(), 1), mark, (divider(), 1)))
        if more := len(suggestion.order[_MOST_SHOWN:]):
            self._box.addWidget(TextLabel(f"and {more:,} more", "small"))
