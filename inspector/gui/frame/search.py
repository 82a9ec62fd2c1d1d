"""The search box, and the sheet that its answer drops down in."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QGraphicsDropShadowEffect, QLineEdit, QWidget

from inspector.gui import lazy, theme
from inspector.gui.icons import icon
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Card, scrolling
from inspector.gui.widgets.painting import draw_text

if TYPE_CHECKING:
    from inspector.gui.instructions.answer import SearchAnswer

_PAUSE_MS = 350
_SHEET_WIDTH = 600
_SHORTEST_UNASKED = 8  # characters; fewer are searched for only on Enter
_PROMPT = "Paste a sentence: did it reach the model?"


class SearchBox(QLineEdit):
    """The field in the top bar that searches for a sentence."""

    def __init__(self, state: State) -> None:
        super().__init__(placeholderText=_PROMPT)
        self._state = state
        self.sheet: _Sheet | None = None
        self.setAccessibleName("Search for a sentence in the prompt")
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.setClearButtonEnabled(True)
        self.setMinimumWidth(180)
        self.setMaximumWidth(420)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        self.textEdited.connect(self._typed)
        self.returnPressed.connect(self._ask)
        state.selection.search_requested.connect(self._search_for)
        for signal in (
            state.selection.view_changed,
            state.source.opened,
            state.selection.layer_requested,
        ):
            signal.connect(self.close_sheet)

    def close_sheet(self) -> None:
        self._pause.stop()
        if self.sheet:
            self.sheet.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        showing = self.sheet is not None and self.sheet.isVisible()
        if event.key() == Qt.Key.Key_Escape:
            (self.close_sheet if showing else self.clear)()
        elif event.key() == Qt.Key.Key_Down and self.sheet and showing:
            self.sheet.enter()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setPlaceholderText(_PROMPT if self.width() > 220 else "Search")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.text() and self.width() > 350:
            keys = QKeySequence(QKeySequence.StandardKey.Find)
            hint = keys.toString(QKeySequence.SequenceFormat.NativeText)
            with QPainter(self) as painter:
                room = self.rect().adjusted(0, 0, -10, 0)
                draw_text(painter, room, hint, theme.prose_font(11), theme.colors().muted, True)

    def _typed(self, text: str) -> None:
        # In scripts without spaces, a few characters are a sentence.
        if len(text.strip().encode()) >= _SHORTEST_UNASKED:
            self._pause.start()
        else:
            self.close_sheet()

    def _search_for(self, sentence: str) -> None:
        self.setText(sentence)
        self.setFocus()
        self._ask()

    def _ask(self) -> None:
        self._pause.stop()
        if sentence := self.text().strip():
            self.sheet = self.sheet or _Sheet(self._state, self)
            self.sheet.show()
            self.sheet.answer.ask(sentence)
            self.sheet.place()


class _Sheet(Card):
    """The card that shows a search's answer.

    It lies over the page, as a popup window would take the keys from the box.
    """

    def __init__(self, state: State, box: SearchBox) -> None:
        super().__init__()
        self._box = box
        self.setParent(box.window())
        self.setAccessibleName("Search answer")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        shadow = QGraphicsDropShadowEffect(self, blurRadius=28, color=QColor(0, 0, 0, 70))
        shadow.setOffset(0, 6)
        self.setGraphicsEffect(shadow)
        self.answer: SearchAnswer = lazy.call("search answer", state)
        self.body.setContentsMargins(2, 2, 2, 2)
        self.body.addWidget(scrolling(self.answer))
        self.answer.installEventFilter(self)
        box.window().installEventFilter(self)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)

    def place(self) -> None:
        window = self._box.window()
        corner = self._box.mapTo(window, QPoint(self._box.width(), self._box.height() + 6))
        width = min(_SHEET_WIDTH, window.width() - 24)
        wanted = max(self.answer.heightForWidth(width - 6), self.answer.minimumSizeHint().height())
        height = min(wanted + 6, window.height() - corner.y() - 36)
        self.setGeometry(max(corner.x() - width, 12), corner.y(), width, height)
        self.raise_()

    def enter(self) -> None:
        for child in self.answer.findChildren(QWidget):
            if child.isVisible() and child.focusPolicy() & Qt.FocusPolicy.TabFocus:
                child.setFocus(Qt.FocusReason.TabFocusReason)
                return

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.isVisible() and event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            QTimer.singleShot(0, self, self.place)
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._box.setFocus()
            self.hide()
        else:
            super().keyPressEvent(event)

    def _focus_moved(self, _old: QWidget | None, new: QWidget | None) -> None:
        elsewhere = new and new.window() is self.window() and new not in (self, self._box)
        if new and elsewhere and not self.isAncestorOf(new):
            self.hide()
