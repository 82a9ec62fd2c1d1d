"""A text viewer with marks and a find bar."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from inspector.gui.widgets.cards import column, row, wrap_layout
from inspector.gui.widgets.controls import icon_button
from inspector.gui.widgets.labels import TextLabel
from inspector.gui.widgets.text_area import TextArea
from inspector.gui.widgets.text_marks import Mark

__all__ = ["Mark", "TextView"]

_MOST_MATCHES = 2000


class TextView(QFrame):
    """A read-only text with marks and a find bar."""

    def __init__(self, name: str, numbers: bool = True) -> None:
        super().__init__()
        self.setObjectName("well")
        self.area = TextArea(numbers)
        self.area.setAccessibleName(name)
        self.setFocusProxy(self.area)
        self._shown: tuple[str, str | None, int] = ("", None, 1)
        self._marks: Sequence[Mark] = ()
        self._matches: list[Mark] = []
        self._current = 0
        self.query = QLineEdit(placeholderText="Find in this text")
        self.query.setAccessibleName("Find in this text")
        self.query.textChanged.connect(self._search)
        self.tally = TextLabel(role="small")
        tools = row(
            (self.query, 1),
            self.tally,
            icon_button("up", "Previous match (Shift+Enter)", lambda: self.step(-1)),
            icon_button("down", "Next match (Enter)", lambda: self.step(1)),
            icon_button("close", "Close the find bar (Esc)", self._close_find),
            margins=(6, 6, 6, 2),
            spacing=4,
        )
        self._bar = wrap_layout(tools)
        self.setLayout(column(self._bar, self.area, margins=2, spacing=0))
        self._bar.hide()

    @property
    def text(self) -> str:
        return self._shown[0]

    @property
    def offset(self) -> int:
        """Where the cursor is."""
        return self.area.offset_of(self.area.textCursor().selectionStart())

    @property
    def line(self) -> int:
        return self.area.rows.lines[self.area.rows.row_at(self.offset)]

    def set_text(
        self,
        text: str,
        marks: Sequence[Mark] = (),
        syntax: str | None = None,
        first_line: int = 1,
        keep_place: bool = False,
    ) -> None:
        """Show a text.

        `syntax` is "markdown" or "json". Setting the same text again leaves it in place.
        """
        if (text, syntax, first_line) != self._shown:
            self._shown = text, syntax, first_line
            self.area.load(text, syntax, first_line, keep_place)
            self._find_all()
        self.set_marks(marks)

    def set_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self.area.set_marks([*marks, *self._matches])

    def reveal(self, offset: int) -> None:
        self.area.select(offset, offset)

    def start_find(self) -> None:
        self._bar.show()
        self.query.setFocus()
        self.query.selectAll()

    def step(self, by: int) -> None:
        if self._matches:
            self._current = (self._current + by) % len(self._matches)
            self.area.select(*self._matches[self._current][:2])
        self._show_tally()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        backwards = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if self._bar.isHidden():
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape:
            self._close_find()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F3):
            self.step(-1 if backwards else 1)
        else:
            super().keyPressEvent(event)

    def _close_find(self) -> None:
        self.query.clear()
        self._bar.hide()
        self.area.setFocus()

    def _search(self) -> None:
        self._find_all()
        self.set_marks(self._marks)
        self._current = bisect_left([match.start for match in self._matches], self.offset)
        self.step(0)

    def _find_all(self) -> None:
        query = self.query.text()
        found = re.finditer(re.escape(query), self.text, re.IGNORECASE) if query else iter(())
        self._matches = [Mark(*one.span(), "match") for one in islice(found, _MOST_MATCHES)]
        self._current = 0
        self._show_tally()

    def _show_tally(self) -> None:
        count = len(self._matches)
        more = "+" if count == _MOST_MATCHES else ""
        missing = "No matches" if self.query.text() else ""
        self.tally.setText(f"{self._current + 1} of {count:,}{more}" if count else missing)
