"""Containers, messages and layout shorthands."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from inspector.gui import theme
from inspector.gui.icons import draw_icon
from inspector.gui.ui_settings import remember_splitter
from inspector.gui.widgets.controls import button, icon_button
from inspector.gui.widgets.labels import TextLabel, restyle

# None is a stretch, and a number beside an item is its share of the spare room.
LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Margins = int | tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)


def row(*items: LayoutItem, margins: Margins = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing)


def column(*items: LayoutItem, margins: Margins = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing)


def _filled(box: Box, items: Sequence[LayoutItem], margins: Margins, spacing: int) -> Box:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def wrap_layout(layout: QLayout, name: str = "") -> QWidget:
    """A widget around a layout. The style sheet colours those named `bar` and `page`."""
    widget = QWidget()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def divider(vertical: bool = False) -> QFrame:
    line = QFrame()
    line.setObjectName("divider")
    (line.setFixedWidth if vertical else line.setFixedHeight)(1)
    return line


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    widget.setAutoFillBackground(False)
    return area


class _StackingSplitter(QSplitter):
    """Two panes side by side, or one above the other where the width is under `least`."""

    def __init__(self, least: int, sizes: Sequence[int], stacked_sizes: Sequence[int]) -> None:
        super().__init__()
        self._least, self._sizes = least, (sizes, stacked_sizes)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)  # Else it could never become narrow enough to stack.

    def resizeEvent(self, event: QResizeEvent) -> None:
        stacked = self.width() < self._least
        if stacked != (self.orientation() == Qt.Orientation.Vertical):
            self.setOrientation(Qt.Orientation.Vertical if stacked else Qt.Orientation.Horizontal)
            self.setSizes([size * 100 for size in self._sizes[stacked]])
        super().resizeEvent(event)


def splitter(
    name: str,
    first: QWidget,
    second: QWidget,
    sizes: Sequence[int],
    vertical: bool = False,
    stack_below: int = 860,
    stacked_sizes: Sequence[int] = (),
) -> QSplitter:
    """The window remembers its position by `name`. In too little width, the panes are stacked."""
    made = (
        QSplitter(Qt.Orientation.Vertical)
        if vertical
        else _StackingSplitter(stack_below, sizes, stacked_sizes or sizes)
    )
    made.setObjectName(name)
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    made.addWidget(first)
    made.addWidget(second)
    made.setSizes([size * 10 for size in sizes])
    remember_splitter(made)
    return made


class Card(QFrame):
    """A box with rounded corners."""

    def __init__(self, tone: str | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setProperty("tone", tone)
        self.body = column(margins=(14, 12, 14, 12), spacing=6)
        self.setLayout(self.body)

    def set_tone(self, tone: str | None) -> None:
        restyle(self, "tone", tone)


class Symbol(QWidget):
    """The shape that goes with a tone, so that colour is never the only signal."""

    def __init__(self, tone: str) -> None:
        super().__init__()
        self.tone = tone
        self.setFixedSize(16, 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        name = self.tone if self.tone in ("success", "warning", "danger") else "info"
        with QPainter(self) as painter:
            draw_icon(painter, name, self.rect(), theme.tone(self.tone).text)


class Banner(Card):
    """Hidden until it has a message."""

    dismissed = Signal()

    def __init__(self, tone: str = "warning", closable: bool = False) -> None:
        super().__init__(tone)
        self.title = TextLabel(role="strong", wrap=True, selectable=True)
        self.detail = TextLabel(wrap=True, selectable=True)
        self._symbol = Symbol(tone)
        self._actions = row()
        words = column(self.title, self.detail, spacing=2)
        line = row(self._symbol, (words, 1), self._actions, spacing=10)
        line.setAlignment(self._symbol, Qt.AlignmentFlag.AlignTop)
        if closable:
            close = icon_button("close", "Dismiss", self._dismiss)
            close.setFixedSize(18, 16)
            line.addWidget(close, alignment=Qt.AlignmentFlag.AlignTop)
        self.body.setContentsMargins(12, 9, 12, 9)
        self.body.addLayout(line)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def show_message(self, title: str, detail: str = "", tone: str | None = None) -> None:
        for label, text in ((self.title, title), (self.detail, detail)):
            label.setText(text)
            label.setVisible(bool(text))
        if tone:
            self._symbol.tone = tone
            self.set_tone(tone)
        self.setAccessibleName(f"{title} {detail}".strip())
        self.show()

    def show_or_hide(self, detail: str) -> None:
        """Show this message, or hide the banner if it is empty."""
        if detail:
            self.show_message("", detail)
        else:
            self.hide()

    def add_action(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        self._actions.addWidget(made := button(text, on_click, "link"))
        return made

    def _dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()


class EmptyState(QWidget):
    """Says why there is nothing to show, and what to do about it."""

    def __init__(self, title: str = "", detail: str = "") -> None:
        super().__init__()
        self.title = TextLabel(title, "heading", wrap=True)
        self.detail = TextLabel(detail, "muted", wrap=True)
        for label in (self.title, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._actions = row(None, None, margins=(0, 6, 0, 0))
        middle = column(None, self.title, self.detail, self._actions, None, spacing=6)
        self.setLayout(row(None, (middle, 4), None, margins=20))

    def set(self, title: str, detail: str = "") -> None:
        self.title.setText(title)
        self.detail.setText(detail)

    def add_action(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        self._actions.insertWidget(self._actions.count() - 1, made := button(text, on_click))
        return made
