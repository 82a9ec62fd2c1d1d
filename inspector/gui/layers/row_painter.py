"""How the sandwich's rows are drawn, on screen and in a saved picture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from inspector.features.layers.outline import Outline, OutlineRow
from inspector.gui import theme
from inspector.gui.icons import draw_icon
from inspector.gui.widgets.painting import draw_pill, draw_text, fill_rounded, pill_width
from inspector.util.formatting import number, share, signed

ROW_HEIGHT = 24
MARGIN = 20
INDENT = 16
PROVENANCE_TONES = {
    "recorded": "success",
    "reconstructed": "warning",
    "predicted": "info",
    "borrowed": "violet",
}


class Columns(NamedTuple):
    """A column that does not fit has no width."""

    name: QRect
    bar: QRect
    tokens: QRect
    share: QRect
    changes: QRect
    provenance: QRect


def _columns(rect: QRect, mixed: bool) -> Columns:
    """Where only one more column fits, provenance gets it if that differs between layers."""
    room = rect.width() - 2 * MARGIN
    provenance = 76 if room > (430 if mixed else 540) else 0
    changes = 100 if room > (540 if mixed else 430) else 0
    bar = round(min(max((room - provenance - changes - 350) * 0.5, 0) + 48, 300))
    widths = [bar, 66, 52, changes, provenance]
    rects, x = [], rect.left() + MARGIN
    for width in (room - sum(widths), *widths):
        rects.append(QRect(x, rect.top(), width, rect.height()))
        x += width
    rects[4].adjust(16, 0, 0, 0)
    rects[5].adjust(8 if changes else 12, 0, 10, 0)
    return Columns(*rects)


def _bars(rows: Sequence[OutlineRow]) -> Iterator[int]:
    for row in rows:
        yield from _bars(row.children) if row.kind == "group" else (row.tokens or 0,)


class RowPainter:
    """Paints the rows of one outline."""

    def __init__(self, outline: Outline) -> None:
        counted = outline.turn_view.counted
        self._total = counted.total or 0
        self._counted = counted.settled and counted.tokens is not None
        self._mixed = len({layer.provenance for layer in counted.layers}) > 1
        self._ranked = outline.ranked
        self._largest = max(_bars(outline.rows), default=0) or 1

    def paint_headings(self, painter: QPainter, rect: QRect) -> None:
        first = "Layer, largest first" if self._ranked else "Layer, in the order sent"
        titles = (first, "Size", "Tokens", "Share", "Changes", "Provenance")
        font, color = theme.prose_font(11, 500), theme.colors().muted
        for title, cell in zip(titles, _columns(rect, self._mixed), strict=True):
            if cell.width() > 0:
                draw_text(painter, cell, title, font, color, right=title in ("Tokens", "Share"))

    def paint(
        self,
        painter: QPainter,
        rect: QRect,
        row: OutlineRow,
        depth: int,
        unfolded: bool,
        highlight: str | None = None,
    ) -> None:
        """Paint a row. `highlight` is "hover", "selected" or "focused"."""
        self._background(painter, rect, row, highlight)
        if row.kind == "breakpoint":
            self._breakpoint(painter, rect, row)
            return
        cells, now, tone = _columns(rect, self._mixed), theme.colors(), theme.group_tone(row.group)
        heading = row.kind == "group"
        weight = 600 if heading or highlight in ("selected", "focused") else 400
        ink, quiet = (tone.text, tone.text) if heading else (now.text, now.muted)
        name = cells.name.adjusted(depth * INDENT, 0, -8, 0)
        if row.children:
            box = QRectF(name.left() - 3, rect.top() + (rect.height() - 14) / 2, 14, 14)
            draw_icon(painter, "down" if unfolded else "right", box, quiet)
        name.adjust(INDENT, 0, 0, 0)
        if row.delta is not None and not (unfolded and row.children):
            text = signed(row.delta) if self._counted and row.delta else "edited"
            name.adjust(0, 0, -pill_width(text) - 4, 0)
            draw_pill(painter, name.right() + 4, rect.top() + rect.height() / 2, text, "match")
        name.adjust(
            draw_text(painter, name, row.name, theme.prose_font(13, weight), ink) + 8, 0, 0, 0
        )
        small = theme.prose_font(12)
        if name.width() > 36:
            draw_text(painter, name, row.detail, small, now.muted)
        figure = number(row.tokens, row.estimated)
        wide = cells.tokens.adjusted(-30, 0, 0, 0)
        draw_text(painter, wide, figure, theme.font(13, weight), ink, right=True)
        if row.tokens is not None:
            part = share(row.tokens, self._total)
            draw_text(painter, cells.share, part, theme.font(12, weight), quiet, right=True)
        if heading:
            return
        if row.tokens:
            length = max((cells.bar.width() - 8) * row.tokens / self._largest, 2)
            bar = QRectF(cells.bar.left(), rect.top() + rect.height() / 2 - 4.5, length, 9)
            fill_rounded(painter, bar, tone.line, 2)
        for cell, text in ((cells.changes, row.changes), (cells.provenance, row.provenance)):
            if cell.width() > 0:
                draw_text(painter, cell, text, theme.prose_font(11), now.muted)

    def _background(
        self, painter: QPainter, rect: QRect, row: OutlineRow, highlight: str | None
    ) -> None:
        now = theme.colors()
        fill = outline = None
        if highlight in ("selected", "focused"):
            fill = now.selection
            outline = theme.mix(fill, now.accent, 1 if highlight == "focused" else 0.35)
        elif row.kind == "group":
            fill = theme.group_tone(row.group).fill
        elif highlight:
            fill = now.hover
        elif row.delta is not None:
            fill = theme.mix(now.surface, theme.tone("match").fill, 0.4)
        if fill:
            fill_rounded(painter, rect.adjusted(MARGIN - 8, 1, 10 - MARGIN, -1), fill, 5, outline)

    def _breakpoint(self, painter: QPainter, rect: QRect, row: OutlineRow) -> None:
        ink = theme.tone("warning").text if row.too_short else theme.colors().muted
        bold, plain = theme.prose_font(11, 600), theme.prose_font(11)
        line = rect.adjusted(MARGIN, 0, -MARGIN, 0)
        width = QFontMetrics(bold).horizontalAdvance(row.name) + 10
        width += QFontMetrics(plain).horizontalAdvance(row.detail) + 2
        words = line.adjusted(max((line.width() - width) // 2, 0), 0, 0, 0)
        start = words.left()
        words.adjust(draw_text(painter, words, row.name, bold, ink) + 10, 0, 0, 0)
        end = words.left() + draw_text(painter, words, row.detail, plain, ink)
        painter.setPen(QPen(theme.colors().faint, 1, Qt.PenStyle.DashLine))
        middle = rect.top() + rect.height() // 2
        for left, right in ((line.left(), start - 10), (end + 10, line.right())):
            if right > left:
                painter.drawLine(left, middle, right, middle)
