"""Running cost over the turns to come: cached, uncached and a what-if."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.features.cost import forecast_text as wording
from inspector.features.cost.forecast import Forecast
from inspector.gui import theme
from inspector.gui.turns.strip_geometry import round_step
from inspector.gui.widgets.painting import draw_pill, draw_text, fill_rounded, pill_width
from inspector.util.formatting import usd

_LEGEND, _TOP, _BOTTOM = 20, 34, 22
_MICRO = 1_000_000


class _Line(NamedTuple):
    name: str
    totals: Sequence[Decimal]
    color: QColor
    style: Qt.PenStyle


@dataclass(frozen=True)
class Scale:
    """Turn 0, before anything is paid, lies at the left edge."""

    plot: QRect
    turns: int
    highest: Decimal

    @property
    def ticks(self) -> list[Decimal]:
        lines = max(self.plot.height() // 22, 2)
        step = Decimal(round_step(float(self.highest) * _MICRO / lines)) / _MICRO
        return [step * n for n in range(int(self.highest / step) + 1)]

    def x(self, turn: int) -> float:
        return self.plot.left() + self.plot.width() * turn / self.turns

    def y(self, dollars: Decimal) -> float:
        return self.plot.bottom() - self.plot.height() * float(dollars / (self.highest or 1))

    def turn_at(self, x: float) -> int:
        turn = round((x - self.plot.left()) / max(self.plot.width(), 1) * self.turns)
        return min(max(turn, 1), self.turns)


class Chart(QWidget):
    """Pointing at a turn, or the arrow keys, put its totals in the legend."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Running cost by turn")
        self.setMinimumSize(280, 130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.forecast: Forecast | None = None
        self.varied: Forecast | None = None
        self.pointed: int | None = None

    def show_forecast(self, forecast: Forecast | None, varied: Forecast | None) -> None:
        self.forecast, self.varied = forecast, varied
        self._point_at(None)

    def _lines(self) -> list[_Line]:
        if self.forecast is None:
            return []
        colors, styles = theme.colors(), Qt.PenStyle
        lines = [
            _Line("Cached", self.forecast.cached, colors.accent, styles.SolidLine),
            _Line("No caching", self.forecast.uncached, colors.muted, styles.DashLine),
        ]
        if self.varied:
            lines.append(_Line("What if", self.varied.cached, colors.write, styles.DotLine))
        return lines

    def _scale(self, lines: list[_Line]) -> Scale:
        highest = max(line.totals[-1] for line in lines)
        left = QFontMetrics(theme.font(11)).horizontalAdvance(usd(highest)) + 10
        plot = self.rect().adjusted(left, _TOP, -14, -_BOTTOM)
        return Scale(plot, len(lines[0].totals), highest)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (lines := self._lines()):
            return
        scale = self._scale(lines)
        with QPainter(self) as painter:
            self._axes(painter, scale)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            curves = [_curve(line.totals, scale) for line in lines]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.mix(theme.colors().surface, theme.colors().accent, 0.07))
            painter.drawPolygon(QPolygonF([*curves[0], *reversed(curves[1])]))
            turn = self.pointed or scale.turns
            if self.pointed:
                guide = QRectF(scale.x(turn) - 0.5, _TOP, 1, scale.plot.height())
                painter.fillRect(guide, theme.colors().faint)
            for line, curve in zip(lines, curves, strict=True):
                painter.setPen(_pen(line))
                painter.drawPolyline(QPolygonF(curve))
                _dot(painter, QPointF(scale.x(turn), scale.y(line.totals[turn - 1])), line.color)
            self._break_even(painter, scale)
            self._legend(painter, lines, turn)

    def _axes(self, painter: QPainter, scale: Scale) -> None:
        colors, plot, font, ticks = theme.colors(), scale.plot, theme.font(11), scale.ticks
        for dollars, label in zip(ticks, wording.axis_labels(ticks), strict=True):
            y = round(scale.y(dollars))
            painter.fillRect(
                plot.left(), y, plot.width(), 1, colors.grid if dollars else colors.border
            )
            draw_text(
                painter, QRect(0, y - 8, plot.left() - 7, 16), label, font, colors.muted, True
            )
        step = round_step(scale.turns * 44 / max(plot.width(), 1))
        painter.setFont(font)
        painter.setPen(colors.muted)
        below = plot.bottom() + 5
        painter.drawText(QRect(0, below, plot.left() - 7, 16), Qt.AlignmentFlag.AlignRight, "turn")
        for turn in range(step, scale.turns + 1, step):
            room = QRectF(
                min(scale.x(turn), self.width() - 2 - 4 * len(str(turn))) - 30, below, 60, 16
            )
            painter.drawText(room, Qt.AlignmentFlag.AlignHCenter, f"{turn:,}")

    def _break_even(self, painter: QPainter, scale: Scale) -> None:
        if not self.forecast or not (turn := self.forecast.break_even):
            return
        point = QPointF(scale.x(turn), scale.y(self.forecast.cached[turn - 1]))
        text, color, middle = wording.break_even(turn), theme.tone("success").line, _TOP + 14
        painter.setPen(QPen(color, 1))
        painter.drawLine(point, QPointF(point.x(), middle))
        _dot(painter, point, color)
        x = min(max(point.x() - 14, scale.plot.left() + 2), self.width() - pill_width(text))
        draw_pill(painter, x, middle, text, "success")

    def _legend(self, painter: QPainter, lines: list[_Line], turn: int) -> None:
        colors, x = theme.colors(), 0

        def write(text: str, color: QColor, weight: int, gap: int) -> int:
            room = QRect(x, 0, max(self.width() - x, 0), _LEGEND)
            return x + draw_text(painter, room, text, theme.font(12, weight), color) + gap

        for line in lines:
            painter.setPen(_pen(line))
            painter.drawLine(QPointF(x + 1, _LEGEND / 2), QPointF(x + 17, _LEGEND / 2))
            x += 23
            x = write(line.name, colors.muted, 400, 5)
            x = write(usd(line.totals[turn - 1]), colors.text, 600, 14)
        if self.pointed:
            write(f"by turn {turn:,}", colors.muted, 400, 0)
        if self.hasFocus():
            fill_rounded(painter, self.rect(), QColor(Qt.GlobalColor.transparent), 6, colors.accent)

    def _point_at(self, turn: int | None) -> None:
        self.pointed = turn
        said = (f"{one.name} {usd(one.totals[(turn or 0) - 1])}" for one in self._lines())
        self.setAccessibleDescription(", ".join(said))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if lines := self._lines():
            self._point_at(self._scale(lines).turn_at(event.position().x()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        last = len(self.forecast.cached) if self.forecast else 0
        at, keys = self.pointed or last, Qt.Key
        moves = {
            keys.Key_Left: at - 1,
            keys.Key_Right: at + 1,
            keys.Key_Home: 1,
            keys.Key_End: last,
        }
        turn = next((turn for key, turn in moves.items() if key == event.key()), None)
        if turn is None or not last:
            super().keyPressEvent(event)
        else:
            self._point_at(min(max(turn, 1), last))


def _curve(totals: Sequence[Decimal], scale: Scale) -> list[QPointF]:
    """With no more points than pixels."""
    stride = ceil(len(totals) / max(scale.plot.width(), 1))
    turns = (*range(1, len(totals), stride), len(totals))
    points = (QPointF(scale.x(turn), scale.y(totals[turn - 1])) for turn in turns)
    return [QPointF(scale.x(0), scale.y(Decimal(0))), *points]


def _pen(line: _Line) -> QPen:
    width = 1.6 if line.style == Qt.PenStyle.DashLine else 2.2
    return QPen(line.color, width, line.style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _dot(painter: QPainter, point: QPointF, color: QColor) -> None:
    painter.setPen(QPen(theme.colors().surface, 1.5))
    painter.setBrush(color)
    painter.drawEllipse(point, 4, 4)
