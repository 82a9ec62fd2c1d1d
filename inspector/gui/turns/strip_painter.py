"""Draws the strip of turns."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from inspector.gui import theme
from inspector.gui.turns import strip_text as wording
from inspector.gui.turns.strip_geometry import EVENTS, StripGeometry, TurnBar, TurnEvent, axis_top
from inspector.gui.widgets.painting import draw_text, fill_rounded

_MARGIN = 20
_AXIS_WIDTH = 34
_HEADER = QRect(_MARGIN, 8, 0, 24)
_TOP, _BOTTOM = 48, 24  # of the plot, from the widget's edges
_LINE = 18  # of the legend
_BUTTON_ROOM = 40
_CALLOUT_ROOM = 290
_ROOMY = 700  # a header that fits the whole title beside a callout
_TONES: dict[TurnEvent, str] = {
    "miss": "danger",
    "compaction": "violet",
    "model": "info",
    "resume": "teal",
}
_OUTLINES: dict[TurnEvent, tuple[tuple[float, float], ...]] = {
    "compaction": ((0, -4.5), (4.5, 0), (0, 4.5), (-4.5, 0)),
    "model": ((-3.2, -3.2), (3.2, -3.2), (3.2, 3.2), (-3.2, 3.2)),
    "resume": ((-3, -4), (4, 0), (-3, 4)),
}


class StripPainter:
    """Paints the strip for one set of bars at one size."""

    def __init__(self, bars: Sequence[TurnBar], size: QSize) -> None:
        left = _MARGIN + _AXIS_WIDTH
        self.size = size
        self.geometry = StripGeometry(len(bars), left, size.width() - left - _MARGIN)
        self.spokesmen = [self.geometry.spokesman(n, bars) for n in range(self.geometry.columns)]
        self._bars = bars
        self._events = {event for bar in bars for event in bar.events}
        self._most = axis_top(max((bar.total for bar in bars), default=0))
        self._floor = size.height() - _BOTTOM
        self._title, self.keys = self._place_legend()
        boxes = [box for _, _, box in self.keys]
        self._legend_end = max((b.right() for b in boxes if b.y() == _HEADER.y()), default=0) + 16
        self._top = _TOP + boxes[-1].y() - _HEADER.y()

    def covers(self, point: QPoint) -> bool:
        """Whether this lies among the bars."""
        geometry = self.geometry
        end = geometry.left + geometry.columns * geometry.pitch
        return point.y() > _HEADER.bottom() and geometry.left - 8 <= point.x() <= end + 8

    def highlight(self, painter: QPainter, turn: int, fill: QColor, line: QColor | None) -> None:
        geometry = self.geometry
        half = max(geometry.pitch / 2, 3.5)
        middle = geometry.middle(geometry.column_of(turn))
        bottom = self.size.height() - 4 if geometry.pitch >= 22 else self._floor + 3
        box = QRect(round(middle - half), self._top - 13, round(half * 2), bottom - self._top + 13)
        fill_rounded(painter, box, fill, min(half, 5), line)

    def chart(self, painter: QPainter) -> None:
        """All that stays as the selection moves."""
        self._legend(painter)
        colors = theme.colors()
        steps = 2 if self._floor - self._top > 36 else 1
        ticks = [self._most * step // steps for step in range(steps + 1)]
        for tokens in ticks if any(bar.total for bar in self._bars) else ():
            y = self._y(tokens)
            painter.fillRect(
                round(self.geometry.left), y, round(self.geometry.width), 1, colors.grid
            )
            room = QRect(_MARGIN - 8, y - 8, _AXIS_WIDTH + 2, 16)
            draw_text(painter, room, wording.tokens(tokens), theme.font(11), colors.muted, True)
        for column, turn in enumerate(self.spokesmen):
            self._bar(painter, column, self._bars[turn - 1])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for column, turn in enumerate(self.spokesmen):
            held = {e for n in self.geometry.turns_in(column) for e in self._bars[n - 1].events}
            y = self._y(self._bars[turn - 1].total) - 7
            events = sorted(held, key=EVENTS.index)
            for step, event in enumerate(events):
                x = self.geometry.middle(column)
                if self.geometry.pitch >= 9 * len(events):
                    _symbol(painter, event, QPointF(x + 9 * step - 4.5 * (len(events) - 1), y))
                else:
                    _symbol(painter, event, QPointF(x, y - 9 * step))

    def numbers(self, painter: QPainter, selected: int) -> None:
        geometry, colors = self.geometry, theme.colors()
        room = QFontMetrics(theme.font(11, 600)).horizontalAdvance(f"{geometry.turns:,}") + 8
        chosen = geometry.middle(geometry.column_of(selected))
        for turn in (*geometry.numbered(room if geometry.turns < 100 else room * 2), selected):
            x = geometry.middle(geometry.column_of(turn))
            if turn != selected and abs(x - chosen) < room:
                continue
            missed = "miss" in self._bars[turn - 1].events
            ink = theme.tone("danger").text if missed else colors.muted
            painter.setPen(colors.accent if turn == selected else ink)
            painter.setFont(theme.font(11, 600 if missed or turn == selected else 400))
            box = QRectF(x - room, self._floor + 3, room * 2, 16)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{turn:,}")

    def callout(self, painter: QPainter, turn: int, title: str, detail: str) -> QRect:
        """A note above a turn with an event. Returns where it was drawn."""
        bar = self._bars[turn - 1]
        ink, fill, line = theme.tone(_TONES[bar.events[0]])
        strong, plain = theme.prose_font(12, 600), theme.prose_font(12)
        lead = QFontMetrics(strong).horizontalAdvance(title) + 8 * bool(detail)
        right = self.size.width() - _BUTTON_ROOM
        wanted = lead + QFontMetrics(plain).horizontalAdvance(detail) + 22
        width = min(wanted, right - self._legend_end)
        if width < lead + 12:
            return QRect()
        x = round(self.geometry.middle(self.geometry.column_of(turn)))
        box = QRect(max(min(x - 48, right - width), self._legend_end), _HEADER.y(), width, 24)
        fill_rounded(painter, box, fill, 6, theme.mix(fill, line, 0.4))
        if box.left() + 6 < x < box.right() - 6:
            length = self._y(bar.total) - 11 - box.bottom()
            painter.fillRect(x, box.bottom() + 1, 1, max(length, 0), line)
        draw_text(painter, box.adjusted(10, 0, 0, 0), title, strong, ink)
        draw_text(painter, box.adjusted(10 + lead, 0, -8, 0), detail, plain, ink)
        return box

    def _y(self, tokens: int) -> int:
        return round(self._floor - (self._floor - self._top) * tokens / self._most)

    def _bar(self, painter: QPainter, column: int, bar: TurnBar) -> None:
        left, right = self.geometry.edges(column)
        colors, floor, below = theme.colors(), self._floor, 0
        if not bar.total:
            painter.fillRect(left, floor - 2, right - left, 2, colors.border)
        shares = (bar.read, colors.read), (bar.write, colors.write), (bar.uncached, colors.uncached)
        for tokens, color in shares:
            if tokens:
                below += tokens
                # A sliver still shows, unless the bars are too thin for it to mean anything.
                top = min(self._y(below), floor - (self.geometry.pitch >= 8))
                painter.fillRect(left, top, right - left, floor - top, color)
                floor = top

    def _place_legend(self) -> tuple[str, list[tuple[QColor | TurnEvent, str, QRect]]]:
        """The title, and the keys: beside it, and on a second line those that do not fit."""
        right = self.size.width() - _BUTTON_ROOM
        narrow = self._events and right - _MARGIN < _ROOMY
        title = wording.SHORT_TITLE if narrow else wording.TITLE
        x = _MARGIN + QFontMetrics(theme.prose_font(13, 600)).horizontalAdvance(title)
        y, keys = _HEADER.y(), []
        for index, (key, name) in enumerate(self._keys()):
            width = 14 + 15 + QFontMetrics(theme.prose_font(12)).horizontalAdvance(name)
            if y == _HEADER.y() and x + width > right - _CALLOUT_ROOM * (index > 2):
                if key == "miss":
                    break  # The callout names it.
                x, y = _MARGIN - 14, y + _LINE
            keys.append((key, name, QRect(x, y, width, _HEADER.height())))
            x += width
        return title, keys

    def _legend(self, painter: QPainter) -> None:
        colors, font = theme.colors(), theme.prose_font(12)
        room = _HEADER.adjusted(0, 0, self.size.width(), 0)
        draw_text(painter, room, self._title, theme.prose_font(13, 600), colors.text)
        for key, name, box in self.keys:
            middle = QPointF(box.x() + 19, box.y() + box.height() / 2)
            if isinstance(key, QColor):
                fill_rounded(painter, QRectF(middle.x() - 5, middle.y() - 5, 10, 10), key, 2)
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                _symbol(painter, key, middle)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            draw_text(painter, box.adjusted(29, 0, 29, 0), name, font, colors.muted)

    def _keys(self) -> Iterator[tuple[QColor | TurnEvent, str]]:
        colors = theme.colors()
        yield from zip((colors.read, colors.write, colors.uncached), wording.SHARES, strict=True)
        yield from ((e, wording.EVENTS[e]) for e in (*EVENTS[1:], "miss") if e in self._events)


def _symbol(painter: QPainter, event: TurnEvent, middle: QPointF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.tone(_TONES[event]).line)
    if event in _OUTLINES:
        painter.drawPolygon([middle + QPointF(*corner) for corner in _OUTLINES[event]])
    else:
        painter.drawEllipse(middle, 3.5, 3.5)
