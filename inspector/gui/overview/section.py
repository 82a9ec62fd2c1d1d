"""The card that each part of the Overview is drawn in, and the lines inside one."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLayout, QSizePolicy, QVBoxLayout, QWidget

from inspector.gui import theme
from inspector.gui.widgets.cards import Card, LayoutItem, column, divider, row, wrap_layout
from inspector.gui.widgets.labels import TextLabel, tooltip
from inspector.gui.widgets.painting import draw_text, fill_rounded
from inspector.util.formatting import one_line

PADDING = 18
BUTTON_WIDTH = 88
_LINK_HEIGHT = 27


class SectionCard(Card):
    """A card with a heading, whose dividers reach from edge to edge."""

    def __init__(self, title: str, *beside: LayoutItem) -> None:
        super().__init__()
        self.heading = TextLabel(title, "heading", wrap=True)
        top = wrap_layout(row((self.heading, 1), *beside, margins=(PADDING, 6, 12, 6)))
        top.setMinimumHeight(44)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(0)
        self.body.addWidget(top)

    def add_column(self) -> QVBoxLayout:
        self.body.addLayout(made := column(spacing=0))
        return made


def add_line(lines: QVBoxLayout, layout: QLayout) -> QWidget:
    """Add a row below a divider."""
    lines.addWidget(divider())
    lines.addWidget(line := wrap_layout(layout))
    return line


class LinkLine(QAbstractButton):
    """A line of text with a figure at its right end. With an action, it is a link."""

    def __init__(
        self, text: str, figure: str, action: Callable[[], object] | None, strong: bool = False
    ) -> None:
        super().__init__()
        self.words, self.figure, self._strong = one_line(text), figure, strong
        self.setAccessibleName(f"{self.words}, {figure}" if figure else self.words)
        self.setToolTip(tooltip(self.words))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setEnabled(action is not None)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        if action:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.clicked.connect(lambda: action())

    def sizeHint(self) -> QSize:
        return QSize(0, _LINK_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, rect, active = theme.colors(), self.rect().adjusted(6, 0, -6, 0), self.isEnabled()
        with QPainter(self) as painter:
            if active and (self.underMouse() or self.hasFocus()):
                ring = colors.accent if self.hasFocus() else None
                fill_rounded(painter, self.rect(), colors.hover, 5, ring)
            used = draw_text(painter, rect, self.figure, theme.font(13), colors.text, right=True)
            ink = colors.text if self._strong else colors.accent if active else colors.muted
            font = theme.prose_font(13, 600 if self._strong else 400)
            draw_text(
                painter, rect.adjusted(0, 0, -used - 12 * bool(used), 0), self.words, font, ink
            )
