"""Shapes that painted widgets and delegates share."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from inspector.gui import theme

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
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.setFont(font)
    painter.setPen(color)
    painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, shown)
    return metrics.horizontalAdvance(shown)
