"""How the table's rows are drawn, on screen and in a saved picture."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPen

from inspector.features.layers import text as wording
from inspector.features.layers.outline import Outline
from inspector.features.layers.rows import OutlineRow
from inspector.gui import theme
from inspector.gui.icons import draw_icon
from inspector.gui.widgets.painting import draw_pill, draw_text, fill_rounded, pill_width
from inspector.util.formatting import number, signed

ROW_HEIGHTS = (20, 27)  # the least and the most
SIDE = 12
INDENT = 16


class Columns(NamedTuple):
    """The cells of a row. A column that is not shown has no width."""

    name: QRect
    changes: QRect
    tokens: QRect
    share: QRect


class RowPainter:
    """Paints the rows of one outline."""

    def __init__(self, outline: Outline) -> None:
        self._counted = outline.turn_view.counted
        self._by_size = outline.order == "size"
        # How often a section changes decides where a registry's author should put it.
        self._with_changes = outline.turn_view.timeline.kind.has_variables

    def paint_headings(self, painter: QPainter, rect: QRect) -> None:
        first = "Layer, largest first" if self._by_size else "Layer, in the order sent"
        font, color = theme.prose_font(11, 500), theme.colors().muted
        titles = (first, "Changes", "Tokens", "Share")
        for title, cell in zip(titles, self._columns(rect), strict=True):
            if cell.width() > 0:
                draw_text(painter, cell, title, font, color, right=title != first)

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
        if row.is_line:
            self._line(painter, rect, row)
            return
        cells, now, tone = self._columns(rect), theme.colors(), theme.tone(row.tone)
        heading = row.kind == "group"
        weight = 600 if heading or highlight in ("selected", "focused") else 400
        ink, quiet = (tone.text, tone.text) if heading else (now.text, now.muted)
        name = cells.name.adjusted(depth * INDENT, 0, -4, 0)
        if row.children:
            box = QRectF(name.left() - 2, rect.top() + (rect.height() - 12) / 2, 12, 12)
            draw_icon(
                painter, "down" if unfolded else "right", box, quiet if heading else now.faint
            )
        name.adjust(INDENT - 2, 0, 0, 0)
        if not row.layers:
            name.setRight(cells.share.right())
        elif heading or not row.changes:
            name.setRight(cells.tokens.left() - 4)
        if row.delta is not None and not (unfolded and row.children):
            exact = self._counted.settled and row.tokens is not None and row.delta
            text = signed(row.delta) if exact else "edited"
            name.adjust(0, 0, -pill_width(text) - 4, 0)
            draw_pill(painter, name.right() + 4, rect.top() + rect.height() / 2, text, "match")
        small = theme.prose_font(12)
        notes = " · ".join(filter(None, (wording.provenance(row, self._counted), row.detail)))
        for text, font, color in (
            (row.name, theme.prose_font(13, weight), ink if row.layers else quiet),
            (row.warning, small, theme.tone("warning").text),
            (notes if not row.warning or name.width() > 270 else "", small, quiet),
        ):
            if text and name.width() > 30:
                name.adjust(draw_text(painter, name, text, font, color) + 8, 0, 0, 0)
        if row.tokens is None:
            return
        figure, wide = number(row.tokens, row.estimated), cells.tokens.adjusted(-30, 0, 0, 0)
        # SVG cannot ask for digits of one width, so they would not end where they were measured.
        is_svg = painter.paintEngine().type() == QPaintEngine.Type.SVG
        digits = theme.prose_font if is_svg else theme.font
        draw_text(painter, wide, figure, digits(13, weight), ink, right=True)
        part = wording.percent(row.tokens, self._counted.total or 0)
        draw_text(painter, cells.share, part, digits(12, weight), quiet, right=True)
        if cells.changes.width() and not heading:
            draw_text(painter, cells.changes, row.changes, theme.prose_font(11), quiet, right=True)

    def _columns(self, rect: QRect) -> Columns:
        room = rect.width() - 2 * SIDE - 8
        widths = (84 if self._with_changes and room > 340 else 0, 62, 44)
        cells, x = [], rect.left() + SIDE
        for width in (room - sum(widths), *widths):
            cells.append(QRect(x, rect.top(), width, rect.height()))
            x += width
        return Columns(*cells)

    def _background(
        self, painter: QPainter, rect: QRect, row: OutlineRow, highlight: str | None
    ) -> None:
        now = theme.colors()
        fill = outline = None
        if highlight in ("selected", "focused"):
            fill = now.selection
            outline = theme.mix(fill, now.accent, 1 if highlight == "focused" else 0.35)
        elif row.kind in ("group", "miss"):
            fill = theme.tone("danger" if row.is_line else row.tone).fill
        elif highlight:
            fill = now.hover
        elif row.delta is not None:
            fill = theme.mix(now.surface, theme.tone("match").fill, 0.4)
        if fill:
            fill_rounded(painter, rect.adjusted(SIDE - 8, 1, -SIDE, -1), fill, 6, outline)

    def _line(self, painter: QPainter, rect: QRect, row: OutlineRow) -> None:
        now, words = theme.colors(), rect.adjusted(SIDE, 0, -SIDE - 8, 0)
        tone = "danger" if row.kind == "miss" else "warning" if row.too_short else None
        ink, size = theme.tone(tone).text if tone else now.muted, 12 if row.kind == "miss" else 11
        for text, weight in ((row.name, 600), (row.detail, 400)):
            font = theme.prose_font(size, weight)
            words.adjust(draw_text(painter, words, text, font, ink) + 8, 0, 0, 0)
        if words.width() > 12 and row.kind == "breakpoint":
            middle = rect.top() + rect.height() // 2
            painter.setPen(QPen(now.faint, 1, Qt.PenStyle.DashLine))
            painter.drawLine(words.left(), middle, words.right(), middle)
