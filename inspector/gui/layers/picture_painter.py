"""How the sandwich is drawn, on screen and in a saved picture."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from inspector.features.layers import text as wording
from inspector.features.layers.cache_use import CacheStretch
from inspector.features.layers.outline import Outline
from inspector.features.layers.rows import OutlineRow
from inspector.gui import theme
from inspector.gui.layers.geometry import THINNEST, Band, SandwichGeometry
from inspector.gui.widgets.painting import draw_text, fill_rounded, pill_width

_GUTTER = 46  # for its labels and its bar
_NO_GUTTER = 18
_BAR = 7
_BADGE = 16
_LABELLED = 11  # the height from which a slab has room for its name
_TWO_LINES = 42
_NEGLIGIBLE = 0.001  # of the request; a few tokens at its end are never cached
_WHITE = QColor("#ffffff")
_PALE = QColor(255, 255, 255, 230)


def draw_badge(painter: QPainter, x: float, middle: float, row: OutlineRow) -> None:
    """A breakpoint's number in a disc, whose left edge is at `x`."""
    now = theme.colors()
    disc = QRectF(x, middle - _BADGE / 2, _BADGE, _BADGE)
    fill = theme.tone("warning").text if row.too_short else now.text
    fill_rounded(painter, disc, fill, _BADGE / 2)
    painter.setFont(theme.font(10, 700))
    painter.setPen(now.surface)
    painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(row.number))


class PicturePainter:
    """Paints some rows of an outline into a rectangle, with the cache's gutter if they are all."""

    def __init__(
        self, outline: Outline, rows: Sequence[OutlineRow], rect: QRect, whole: bool
    ) -> None:
        self._outline, self._rect = outline, rect
        self._stretches = outline.cache if whole else ()
        self.geometry = SandwichGeometry(rows, rect.top(), rect.height())
        # Its room is kept while the report is on its way, so that the slabs do not jump.
        has_gutter = whole and outline.order != "size"
        self.left = rect.left() + (_GUTTER if has_gutter else _NO_GUTTER)
        self._right = rect.right() - _BADGE - 4

    def paint(
        self,
        painter: QPainter,
        selected: str | None = None,
        pointed: str | None = None,
        focused: bool = False,
    ) -> None:
        """`selected` and `pointed` are the keys of rows."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        now = theme.colors()
        for band in self.geometry.bands:
            if band.row.layers:
                self._slab(painter, band, band.row.key == pointed)
            elif not band.row.is_line:
                self._left_out(painter, band)
        self._gutter(painter)
        for band in self.geometry.bands:
            if band.row.kind == "breakpoint":
                self._breakpoint(painter, band, band.row.key in (selected, pointed))
            elif band.row.kind == "miss":
                self._miss(painter, band, band.row.key in (selected, pointed))
            elif band.row.key == selected:
                self._ring(painter, band, now.accent if focused else now.text, 2)
            elif band.row.key == pointed:
                self._ring(painter, band, now.faint, 1.5)

    def stretch_at(self, y: float) -> CacheStretch | None:
        return next((one for one, bar in self._bars() if bar.top() <= y <= bar.bottom()), None)

    def _box(self, band: Band) -> QRectF:
        top, bottom = band.top, band.bottom
        if band.height >= THINNEST:  # Whole pixels keep the edges sharp.
            top, bottom = round(top), round(bottom)
        return QRectF(self.left, top, self._right - self.left, bottom - top)

    def _slab(self, painter: QPainter, band: Band, pointed: bool) -> None:
        row, box = band.row, self._box(band)
        color = theme.mix(theme.slab_color(row.tone), _WHITE, 0.1 * pointed)
        if band.height < THINNEST:
            painter.fillRect(box, color)
            return
        fill_rounded(painter, box, color, min(5, box.height() / 2))
        if band.height < _LABELLED:
            return
        size = 12 if band.height >= 17 else 11 if band.height >= 14 else 10
        line = box.toRect().adjusted(9, 0, -9, 0)
        if band.height >= _TWO_LINES:
            line = QRect(line.left(), round(band.middle) - 17, line.width(), 18)
            below, small = line.translated(0, 16), theme.prose_font(11)
            part = wording.percent(row.tokens or 0, self._outline.turn_view.counted.total or 0)
            taken = draw_text(painter, below, part * bool(row.tokens), small, _PALE, right=True)
            second = row.warning or row.detail.partition(" · ")[0]
            draw_text(painter, below.adjusted(0, 0, -taken - 8, 0), second, small, _PALE)
        if row.tokens is not None:
            figure, font = wording.rounded(row.tokens), theme.prose_font(size, 500)
            line.adjust(0, 0, -draw_text(painter, line, figure, font, _WHITE, right=True) - 6, 0)
        draw_text(painter, line, row.name, theme.prose_font(size, 600), _WHITE)

    def _left_out(self, painter: QPainter, band: Band) -> None:
        now, box = theme.colors(), self._box(band).adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setPen(QPen(now.faint, 1, Qt.PenStyle.DotLine))
        painter.setBrush(now.window)
        painter.drawRoundedRect(box, 4, 4)
        if band.height >= _LABELLED:
            line, font = box.toRect().adjusted(8, 0, -8, 0), theme.prose_font(11)
            line.adjust(0, 0, -draw_text(painter, line, "left out", font, now.muted, True) - 6, 0)
            names = ", ".join(row.name for row in band.row.children or (band.row,))
            draw_text(painter, line, names, font, now.muted)

    def _ring(self, painter: QPainter, band: Band, color: QColor, width: float) -> None:
        box = self._box(band).adjusted(-1.5, -1, 1.5, 1)
        painter.setPen(QPen(color, width))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, min(6, box.height() / 2), min(6, box.height() / 2))

    def _breakpoint(self, painter: QPainter, band: Band, marked: bool) -> None:
        now, y = theme.colors(), round(band.middle) - 0.5
        ink = theme.tone("warning").text if band.row.too_short else now.text
        painter.setPen(QPen(now.accent if marked else ink, 1 + marked, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(self.left - 4, y, self._right + 4, y))
        draw_badge(painter, self._right + 4, y, band.row)

    def _miss(self, painter: QPainter, band: Band, marked: bool) -> None:
        color, y = theme.slab_color("danger"), round(band.middle)
        painter.setPen(QPen(color, 2))
        painter.drawLine(QLineF(self.left - 4, y, self._right + 4, y))
        width = pill_width(band.row.name)
        pill = QRectF((self.left + self._right - width) / 2, y - 9, width, 18)
        fill_rounded(painter, pill, color, 9, theme.colors().text if marked else None)
        painter.setFont(theme.prose_font(11, 600))
        painter.setPen(_WHITE)
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, band.row.name)

    def _bars(self) -> Iterator[tuple[CacheStretch, QRectF]]:
        total = sum(one.tokens for one in self._stretches)
        shown = [
            one
            for one in self._stretches
            if one.state != "uncached" or one.tokens > total * _NEGLIGIBLE
        ]
        floor = self.geometry.span(0, float("inf"))[1]
        for one in reversed(shown):  # From below, so that a thin stretch can push into the next.
            top, bottom = self.geometry.span(one.start, one.end)
            bottom = min(bottom, floor)
            top = min(top, bottom - THINNEST - 1)
            yield one, QRectF(self.left - _BAR - 9, top, _BAR, bottom - top)
            floor = top - 2

    def _gutter(self, painter: QPainter) -> None:
        now, danger, warning = theme.colors(), theme.tone("danger"), theme.tone("warning")
        colors = {
            "read": (now.read, now.muted),
            "lost": (danger.line, danger.text),
            "written": (now.write, warning.text),
            "uncached": (now.uncached, now.muted),
        }
        font, taken = theme.prose_font(11, 500), list[QRect]()
        for one, bar in sorted(self._bars(), key=lambda pair: -pair[1].height()):
            color, ink = colors[one.state]
            fill_rounded(painter, bar, color, min(_BAR, bar.height()) / 2)
            *long, word = wording.cache_labels(one, self._outline.report)
            sized = ((text, QFontMetrics(font).horizontalAdvance(text) + 2) for text in long)
            text, length = next((pair for pair in sized if pair[1] < bar.height()), ("", 14))
            edge, middle = round(bar.left()) - 3, round(bar.center().y())
            box = QRect(self._rect.left(), middle - length // 2, edge - self._rect.left(), length)
            if any(box.intersects(other) for other in taken):
                continue
            taken.append(box)
            if not text:
                draw_text(painter, box, word, font, ink, right=True)
                continue
            painter.save()
            painter.translate(edge - 16, box.bottom())
            painter.rotate(-90)
            draw_text(painter, QRect(0, 0, length, 16), text, font, ink)
            painter.restore()
