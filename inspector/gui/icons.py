"""Line icons on a 16-unit grid, drawn in the theme's colours at any scale."""

from functools import cache

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from inspector.gui import theme

_RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5z"
_PATHS = {
    "agent": "M4 2.5v4a3 3 0 0 0 3 3h6M10.5 7l2.5 2.5-2.5 2.5",
    "chart": "M2.5 13.5h11M4.5 11V7.5M8 11V2.5M11.5 11V5.5",
    "check": "M3 8.5l3.2 3.2L13 4.8",
    "clock": _RING + "M8 4.5V8l2.3 1.5",
    "close": "M4 4l8 8M12 4l-8 8",
    "copy": "M6 5.5h7.5v8.5H6zM3 10.5V2.5h7",
    "danger": _RING + "M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4",
    "down": "M4 6l4 4 4-4",
    "export": "M8 10V2.5M5 5.2l3-3 3 3M2.75 9.5v4h10.5v-4",
    "external": "M7 3.5H3v9.5h9.5V9M9.5 2.5h4v4M13.5 2.5L7.5 8.5",
    "file": "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
    "folder": "M1.75 3.25h4.3l1.5 1.75h6.7v8H1.75z",
    "image": "M2 3h12v10H2zM2 11l3.5-3.5 3 3 2-2L14 12",
    "info": _RING + "M8 7.4V11M8 5.1v.1",
    "layers": "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
    "left": "M10 4L6 8l4 4",
    "play": "M4.5 2.75l8.5 5.25-8.5 5.25z",
    "refresh": "M13.3 9a5.4 5.4 0 1 1-1.2-4.5L13.5 6M13.5 2.5V6H10",
    "right": "M6 4l4 4-4 4",
    "search": "M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 1 0 0-9.5zM10.5 10.5L14 14",
    "sidebar": "M2 3h12v10H2zM6 3v10",
    "success": _RING + "M5.3 8.2l1.9 1.9 3.5-3.9",
    "up": "M4 10l4-4 4 4",
    "warning": "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
}


def draw_icon(painter: QPainter, name: str, rect: QRect | QRectF, color: QColor) -> None:
    _renderer(name, color.name()).render(painter, QRectF(rect))


@cache
def _renderer(name: str, color: str) -> QSvgRenderer:
    svg = (
        f'<svg viewBox="0 0 16 16"><path d="{_PATHS[name]}" fill="none" stroke="{color}"'
        ' stroke-width="1.4" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    return QSvgRenderer(svg.encode())


class _Engine(QIconEngine):
    def __init__(self, name: str, tone: str | None) -> None:
        super().__init__()
        self._name, self._tone = name, tone

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._tone)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        color = theme.tone(self._tone).text if self._tone else theme.colors().muted
        disabled = mode == QIcon.Mode.Disabled
        draw_icon(painter, self._name, rect, theme.colors().border if disabled else color)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap


@cache
def icon(name: str, tone: str | None = None) -> QIcon:
    return QIcon(_Engine(name, tone))
