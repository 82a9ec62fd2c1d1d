"""Stacked bars of spending: upright for days, and lying down for sessions and models."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from inspector.features.usage.bars import Bar
from inspector.features.usage.text import PARTS
from inspector.gui import theme
from inspector.gui.widgets.labels import tooltip
from inspector.gui.widgets.painting import draw_text, fill_rounded

_LABEL = 20  # the height of a line of labels
_WIDEST_BAR = 48
_ROW = 26
_WEEK = 7
_FIGURE_WIDTH = 58
_UPRIGHT_HEIGHT = 150
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


def part_color(part: str) -> QColor:
    colors = theme.colors()
    tones = {"uncached": "violet", "search": "teal", "lost": "danger"}
    plain = {"read": colors.read, "write": colors.write, "output": colors.uncached}
    return plain.get(part) or theme.tone(tones[part]).line


class _Slot(NamedTuple):
    """The room of one bar, and the rectangle that the bar itself fills."""

    room: QRect
    bar: QRectF


class SpendingChart(QWidget):
    """The bars. A click or an arrow key chooses one, and choosing it again chooses none."""

    chosen = Signal(object)  # a bar's key, or None

    def __init__(self) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = ()
        self.selected: str | None = None
        self._upright = True
        self.setAccessibleName("Spending chart")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.MinimumExpanding)

    def show_bars(self, bars: Sequence[Bar], selected: str | None, upright: bool) -> None:
        self.bars, self.selected, self._upright = bars, selected, upright
        described = [bar for bar in bars if selected in (None, bar.key) and bar.size]
        self.setAccessibleDescription(". ".join(f"{bar.name}: {bar.figure}" for bar in described))
        self.setMaximumHeight(300 if upright else self.sizeHint().height())
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, _UPRIGHT_HEIGHT if self._upright else _ROW * len(self.bars))

    def slots(self) -> list[_Slot]:
        largest = max((bar.size for bar in self.bars), default=0) or 1
        width, height, slots = self.width(), self.height(), []
        for index, bar in enumerate(self.bars):
            if self._upright:
                step = width / len(self.bars)
                room = QRect(round(index * step), 0, round(step), height)
                thickness = min(step * 0.68, _WIDEST_BAR)
                length = (height - 2 * _LABEL - 6) * bar.size / largest
                left, bottom = (index + 0.5) * step - thickness / 2, height - _LABEL - 4
                slots.append(_Slot(room, QRectF(left, bottom - length, thickness, length)))
            else:
                room, left = QRect(0, index * _ROW, width, _ROW), width * 0.42
                length = (width - left - _FIGURE_WIDTH - 10) * bar.size / largest
                slots.append(_Slot(room, QRectF(left, room.top() + 6, length, _ROW - 12)))
        return slots

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, slots = theme.colors(), self.slots()
        with QPainter(self) as painter:
            for bar, slot in zip(self.bars, slots, strict=True):
                if bar.key == self.selected:
                    ring = colors.accent if self.hasFocus() else None
                    fill_rounded(painter, slot.room, colors.selection, 6, ring)
                self._paint_parts(painter, bar, slot.bar)
            if self.hasFocus() and self.selected is None:
                fill_rounded(painter, self.rect(), QColor(0, 0, 0, 0), 6, colors.accent)
            (self._paint_day_labels if self._upright else self._paint_names)(painter, slots)

    def _paint_parts(self, painter: QPainter, bar: Bar, rect: QRectF) -> None:
        if not bar.size and self._upright:
            painter.fillRect(rect.adjusted(0, -1, 0, 0), theme.colors().border)
        start = 0.0
        for part, size in bar.parts.items():
            length = (rect.height() if self._upright else rect.width()) * size / (bar.size or 1)
            drawn = length - (1 if length > 3 else 0)  # A gap keeps neighbouring colours apart.
            if self._upright:
                piece = QRectF(rect.left(), rect.bottom() - start - drawn, rect.width(), drawn)
            else:
                piece = QRectF(rect.left() + start, rect.top(), drawn, rect.height())
            if drawn > 0.2:
                fill_rounded(painter, piece, part_color(part), 2)
            start += length

    def _paint_day_labels(self, painter: QPainter, slots: list[_Slot]) -> None:
        """Where labels would collide, the chosen day, the latest and the largest keep theirs."""
        colors, pairs = theme.colors(), list(zip(self.bars, slots, strict=True))
        taken: list[QRect] = []

        def label(text: str, slot: _Slot, top: float, strong: bool, color: QColor) -> None:
            font = theme.prose_font(12, 600 if strong else 400)
            width = QFontMetrics(font).horizontalAdvance(text) + 2
            left = min(max(slot.room.center().x() - width // 2, 0), self.width() - width)
            rect = QRect(left, round(top), width, _LABEL - 4)
            inked = QRectF(rect).adjusted(1, 2, -1, -2)
            covers_bar = any(one.bar.intersects(inked) for one in slots)
            gap = 3 if len(slots) <= _WEEK else 12
            if not covers_bar and not any(map(rect.adjusted(-gap, 0, gap, 0).intersects, taken)):
                taken.append(rect)
                draw_text(painter, rect, text, font, colors.text if strong else color)

        for bar, slot in sorted(pairs, key=lambda pair: pair[0].key == self.selected)[::-1]:
            label(bar.label, slot, self.height() - _LABEL, bar.key == self.selected, colors.muted)
        for bar, slot in sorted(pairs, key=lambda p: (p[0].key != self.selected, -p[0].size)):
            top = slot.bar.top() - _LABEL + 2
            label(bar.figure, slot, top, bar.key == self.selected, colors.text)

    def _paint_names(self, painter: QPainter, slots: list[_Slot]) -> None:
        text = theme.colors().text
        for bar, slot in zip(self.bars, slots, strict=True):
            line = slot.room.adjusted(6, 0, -6, 0)
            draw_text(painter, line, bar.figure, theme.font(13), text, right=True)
            line.setRight(round(slot.bar.left()) - 10)
            font = theme.prose_font(13, 600 if bar.key == self.selected else 400)
            draw_text(painter, line, bar.label, font, text)

    def _bar_at(self, point: QPoint) -> Bar | None:
        pairs = zip(self.bars, self.slots(), strict=True)
        return next((bar for bar, slot in pairs if slot.room.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (bar := self._bar_at(event.position().toPoint())) and bar.has_replies:
            self.chosen.emit(None if bar.key == self.selected else bar.key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = [bar.key for bar in self.bars if bar.has_replies]
        if event.key() == Qt.Key.Key_Escape and self.selected:
            self.chosen.emit(None)
        elif keys and (step := _STEPS.get(Qt.Key(event.key()))):
            at = keys.index(self.selected) + step if self.selected in keys else min(step, 0)
            self.chosen.emit(keys[at % len(keys)])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            bar = self._bar_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(bar.details if bar else ""), self)
            return True
        return super().event(event)


class Legend(QWidget):
    """The colours of the parts, in as many lines as the width needs."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: Sequence[str] = ()
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_parts(self, parts: Sequence[str]) -> None:
        self.parts = parts
        self.setAccessibleName("Legend: " + ", ".join(PARTS[part] for part in parts))
        self.updateGeometry()
        self.update()

    def _places(self, width: int) -> list[QRect]:
        metrics, x, y, places = QFontMetrics(theme.prose_font(12)), 0, 0, []
        for part in self.parts:
            needed = metrics.horizontalAdvance(PARTS[part]) + 18
            if x and x + needed > width:
                x, y = 0, y + _LABEL
            places.append(QRect(x, y, needed, _LABEL))
            x += needed + 12
        return places

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for part, place in zip(self.parts, self._places(self.width()), strict=True):
                fill_rounded(painter, QRect(place.x(), place.y() + 5, 10, 10), part_color(part), 2)
                words = place.adjusted(15, 0, 0, 0)
                draw_text(painter, words, PARTS[part], theme.prose_font(12), theme.colors().muted)
