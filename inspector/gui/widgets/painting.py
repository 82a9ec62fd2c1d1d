"""Shapes that painted widgets and delegates share."""

from functools import lru_cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QStaticText

from inspector.gui import theme

ModelIndex = QModelIndex | QPersistentModelIndex  # what Qt hands to a delegate
PILL_HEIGHT = 20


def fill_rounded(
    painter: QPainter,
    rect: QRect | QRectF,
    color: QColor,
    radius: float = 6,
    outline: QColor | None = None,
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(outline or Qt.PenStyle.NoPen)
    painter.setBrush(color)
    inset = 0.5 if outline else 0
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)
    painter.restore()


def pill_width(text: str) -> int:
    return QFontMetrics(theme.prose_font(11, 600)).horizontalAdvance(text) + 16


def draw_pill(painter: QPainter, x: float, middle: float, text: str, tone: str) -> int:
    """Returns its width."""
    rect = QRectF(x, middle - PILL_HEIGHT / 2, pill_width(text), PILL_HEIGHT)
    ink, fill, line = theme.tone(tone)
    fill_rounded(painter, rect, theme.mix(fill, line, 0.08), PILL_HEIGHT / 2)
    painter.save()
    painter.setFont(theme.prose_font(11, 600))
    painter.setPen(ink)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
    return int(rect.width())


def draw_text(
    painter: QPainter, rect: QRect, text: str, font: QFont, color: QColor, right: bool = False
) -> int:
    """One line, shortened to fit. Returns the width that it took."""
    line, width, height = _shaped(text, font, rect.width())
    painter.setFont(font)
    painter.setPen(color)
    x = rect.left() + (rect.width() - width if right else 0)
    painter.drawStaticText(x, rect.top() + (rect.height() - height + 1) // 2, line)
    return width


@lru_cache(maxsize=1024)
def _shaped(text: str, font: QFont, room: int) -> tuple[QStaticText, int, int]:
    """Shaping is most of what a row costs to paint."""
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    line = QStaticText(shown)
    line.setTextFormat(Qt.TextFormat.PlainText)
    return line, metrics.horizontalAdvance(shown), metrics.height()
