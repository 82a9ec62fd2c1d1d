"""The search box. Its results fill the Instructions tab."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QListView

from inspector.gui import theme
from inspector.gui.icons import icon
from inspector.gui.state.state import State
from inspector.gui.widgets.painting import draw_text

_PAUSE_MS = 350
_SHORTEST_UNASKED = 3  # bytes; fewer are searched for only on Enter
_PROMPT = "Search for a word or a sentence"


class SearchBox(QLineEdit):
    """The field in the top bar that searches for a sentence."""

    def __init__(self, state: State) -> None:
        super().__init__(placeholderText=_PROMPT)
        self._state = state
        self.setAccessibleName("Search for a sentence in the prompt")
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.setClearButtonEnabled(True)
        self.setMinimumWidth(180)
        self.setMaximumWidth(420)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        self.textEdited.connect(self._typed)
        self.returnPressed.connect(self._ask)
        state.selection.query_changed.connect(self._show_query)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        matches = self.window().findChild(QListView, "matches")
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
            self._ask()
        elif event.key() == Qt.Key.Key_Down and matches and matches.isVisible():
            matches.setFocus()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.text() and self.width() > 350:
            keys = QKeySequence(QKeySequence.StandardKey.Find)
            hint = keys.toString(QKeySequence.SequenceFormat.NativeText)
            with QPainter(self) as painter:
                room = self.rect().adjusted(0, 0, -10, 0)
                draw_text(painter, room, hint, theme.prose_font(11), theme.colors().muted, True)

    def _typed(self, text: str) -> None:
        self._pause.stop()
        if not text.strip():
            self._ask()
        # In scripts without spaces, one character may be a word.
        elif len(text.strip().encode()) >= _SHORTEST_UNASKED:
            self._pause.start()

    def _show_query(self) -> None:
        if self.text().strip() != self._state.selection.query:
            self.setText(self._state.selection.query)

    def _ask(self) -> None:
        self._pause.stop()
        self._state.selection.search(self.text().strip())
