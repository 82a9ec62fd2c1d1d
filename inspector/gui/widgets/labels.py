"""Labels, tooltips and captions that never take their text for markup."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from inspector.gui import theme
from inspector.gui.widgets.painting import PILL_HEIGHT, draw_pill, pill_width
from inspector.util.formatting import escape_controls, one_line

_FONTS = {
    "body": (13, 400),
    "strong": (13, 600),
    "muted": (13, 400),
    "small": (12, 400),
    "caption": (11, 600),
    "heading": (14, 600),
    "title": (17, 600),
    "figure": (20, 600),
}
_LONGEST_TIP = 2000
_AS_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>"})


def tooltip(text: str) -> str:
    escaped = escape_controls(text[:_LONGEST_TIP]).translate(_AS_HTML)
    return f"<qt>{escaped}</qt>" if text else ""


def literal(text: str, limit: int = 80) -> str:
    """The text escaped for a button or menu, where `&` would mark a shortcut key."""
    return one_line(text, limit).replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


class TextLabel(QLabel):
    """A label that shows its text as plain text."""

    def __init__(
        self, text: str = "", role: str = "body", wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setFont(theme.mono() if role == "mono" else theme.prose_font(*_FONTS[role]))
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # Else one long word would widen the window.
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(escape_controls(text))

    def set_tone(self, tone: str | None) -> None:
        restyle(self, "tone", tone)


class ElidedLabel(TextLabel):
    """One line that gives way when space is short. Its tooltip holds the whole."""

    def __init__(self, text: str = "", role: str = "body") -> None:
        super().__init__(text, role)
        self._cut = Qt.TextElideMode.ElideMiddle if role == "mono" else Qt.TextElideMode.ElideRight

    def setText(self, text: str) -> None:
        super().setText(one_line(text[:_LONGEST_TIP]))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), self._cut, rect.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(rect, self.alignment(), shown)


class Pill(TextLabel):
    """A short label on a coloured background."""

    def __init__(self, text: str = "", tone: str = "neutral") -> None:
        super().__init__(text)
        self._tone = tone
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set(self, text: str, tone: str) -> None:
        self._tone = tone
        self.setText(text)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(pill_width(self.text()) if self.text() else 0, PILL_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_pill(painter, 0, self.height() / 2, self.text(), self._tone)
