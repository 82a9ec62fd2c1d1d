"""The drawing of the client's search: folders on a line, with what each place held."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPainterPath, QPen

from inspector.features.files.search_order import WalkRow
from inspector.gui import theme
from inspector.gui.instructions.rows import RowList, draw_status, status_tone
from inspector.gui.widgets.painting import draw_pill, draw_text, pill_width
from inspector.util.formatting import one_line

_HEIGHTS = {"folder": 30, "file": 24, "absent": 22}
_SPINE = 16
_INDENT = 22


class _Drawn(NamedTuple):
    row: WalkRow
    above: bool  # the line between folders comes in from above …
    below: bool  # … and goes on below
    rails: tuple[bool, ...]  # for each level down to its own: whether a later row hangs there


class WalkView(RowList):
    """The drawing of the search order."""

    def __init__(self) -> None:
        super().__init__("Search order", _paint)

    def show_walk(self, rows: tuple[WalkRow, ...]) -> None:
        last = max((n for n, row in enumerate(rows) if row.climbing), default=0)
        rails: list[tuple[bool, ...]] = []
        later: set[int] = set()
        for row in reversed(rows):
            rails.append(tuple(level in later for level in range(row.depth + 1)))
            later = {level for level in later if level < row.depth} | {row.depth}
            later = set() if row.kind == "folder" else later
        for n, (row, own) in enumerate(zip(rows, reversed(rails), strict=True)):
            drawn = _Drawn(row, 0 < n <= last, n < last, own)
            words = f"{row.note}: {row.text}" if row.kind == "absent" else f"{row.text}: {row.note}"
            self.add(drawn, _HEIGHTS[row.kind], words, row.kind == "file")
        self.commit()

    def select_path(self, path: str | None, reveal: bool = True) -> None:
        self.select(lambda drawn: path is not None and drawn.row.path == path, reveal)


def _paint(painter: QPainter, rect: QRect, drawn: _Drawn) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    x, middle = rect.x() + _SPINE, rect.y() + rect.height() / 2
    painter.setPen(QPen(theme.mix(theme.colors().surface, theme.colors().accent, 0.45), 2))
    if drawn.above:
        painter.drawLine(QPointF(x, rect.y()), QPointF(x, middle))
    if drawn.below:
        painter.drawLine(QPointF(x, middle), QPointF(x, rect.y() + rect.height()))
    if drawn.row.kind == "folder":
        _paint_folder(painter, rect, drawn.row)
    else:
        _paint_place(painter, rect, drawn)


def _paint_folder(painter: QPainter, rect: QRect, row: WalkRow) -> None:
    colors, middle = theme.colors(), rect.y() + rect.height() / 2
    ink = colors.accent if row.climbing else colors.faint
    painter.setPen(QPen(ink, 2))
    painter.setBrush(ink if row.status else colors.surface)
    painter.drawEllipse(QPointF(rect.x() + _SPINE, middle), 4.5, 4.5)
    line = rect.adjusted(_SPINE + 14, 0, -pill_width(row.note) - 16, 0)
    font = theme.prose_font(13, 600)
    name = QFontMetrics(font).elidedText(
        one_line(row.text), Qt.TextElideMode.ElideLeft, line.width()
    )
    used = draw_text(painter, line, name, font, colors.text if row.status else colors.muted)
    draw_pill(painter, line.x() + used + 10, middle, row.note, "neutral")


def _paint_place(painter: QPainter, rect: QRect, drawn: _Drawn) -> None:
    colors, row = theme.colors(), drawn.row
    middle, bottom = rect.y() + rect.height() / 2 + 0.5, rect.y() + rect.height()
    lines, x = QPainterPath(), 0.0
    for level, goes_on in enumerate(drawn.rails):
        x = rect.x() + _SPINE + 19.5 + level * _INDENT
        if goes_on:
            lines.moveTo(x, rect.y())
            lines.lineTo(x, bottom)
    lines.moveTo(x, rect.y())
    lines.lineTo(x, middle - 5)
    lines.quadTo(x, middle, x + 5, middle)
    lines.lineTo(x + 11, middle)
    painter.strokePath(lines, QPen(theme.mix(colors.border, colors.faint, 0.3), 1))
    left = int(x) + 15
    line = QRect(left + 22, rect.y(), rect.right() - left - 30, rect.height())
    if row.kind == "absent":
        painter.setPen(QPen(colors.faint, 1.2, Qt.PenStyle.DotLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(left + 7.5, middle), 5.5, 5.5)
        draw_text(painter, line, one_line(f"No {row.text}"), theme.prose_font(11), colors.muted)
        return
    tone = status_tone(row.status, row.attention)
    draw_status(painter, left, int(middle), tone)
    ink = colors.muted if tone == "success" else theme.tone(tone).text
    line.adjust(0, 0, -12 - draw_text(painter, line, row.note, theme.prose_font(12), ink, True), 0)
    name = one_line(("@" if row.depth else "") + row.text)
    draw_text(painter, line, name, theme.prose_font(13), colors.text)
