"""The answer that the Turns tab leads with, beside the turn's usage."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from inspector.features.compare.text import USAGE_COLUMNS, Lead
from inspector.gui import theme
from inspector.gui.widgets.cards import Card, Symbol, column, row, wrap_layout
from inspector.gui.widgets.labels import TextLabel

_USAGE_ROWS = 2


class LeadCard(Card):
    """The card with the Turns tab's answer."""

    def __init__(self) -> None:
        super().__init__("neutral")
        self.title = TextLabel(role="heading", wrap=True, selectable=True)
        self.sentence = TextLabel(wrap=True, selectable=True)
        self.small_print = TextLabel(role="small", wrap=True, selectable=True)
        self._symbol = Symbol("info")
        grid = QGridLayout()
        grid.setContentsMargins(14, 2, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(3)
        grid.setRowStretch(_USAGE_ROWS + 1, 1)
        self._cells = [
            [
                TextLabel(name, "body" if line and side else "small")
                for side, name in enumerate(USAGE_COLUMNS)
            ]
            for line in range(_USAGE_ROWS + 1)
        ]
        for line, cells in enumerate(self._cells):
            for side, cell in enumerate(cells):
                cell.setFont(theme.font(12))
                edge = Qt.AlignmentFlag.AlignRight if side else Qt.AlignmentFlag.AlignLeft
                grid.addWidget(cell, line, side, edge)
        self.usage = wrap_layout(grid)
        self.usage.setAccessibleName("Recorded and predicted tokens")
        words = column(self.title, self.sentence, self.small_print, None, spacing=3)
        symbol = column(self._symbol, None, margins=(0, 1, 0, 0))
        self.body.addLayout(row(symbol, (words, 1), self.usage, spacing=10))
        self.body.setContentsMargins(12, 10, 14, 10)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def show_lead(self, lead: Lead, usage: Sequence[Sequence[str]]) -> None:
        self.set_tone(lead.tone)
        self._symbol.tone = lead.tone
        self._symbol.update()
        self.title.set_tone(None if lead.tone == "neutral" else lead.tone)
        texts = lead.title, lead.sentence, " ".join(lead.notes)
        for label, text in zip((self.title, self.sentence, self.small_print), texts, strict=True):
            label.setText(text)
            label.setVisible(bool(text))
        self.usage.setVisible(bool(usage))
        for line, cells in enumerate(self._cells[1:]):
            for side, cell in enumerate(cells):
                cell.setText(usage[line][side] if line < len(usage) else "")
