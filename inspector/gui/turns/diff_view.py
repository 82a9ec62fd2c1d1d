"""Shows one page of a text diff, side by side or unified."""

from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QFontMetricsF,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
    QStandardItem,
    QStandardItemModel,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.diff import changed_lines as wording
from inspector.gui import theme
from inspector.gui.turns.diff_rows import DiffCell, Page
from inspector.gui.widgets.desktop import copy_text
from inspector.gui.widgets.painting import ModelIndex, draw_text
from inspector.gui.widgets.text_rows import utf16_length
from inspector.model.difference import Fold

_LINE, _LINK = 19, 24  # heights
_SIGN, _SCROLL_BAR = 18, 12  # widths
_TONES = {"-": "removed", "+": "added"}


class _PageLink(NamedTuple):
    later: bool


_Row = tuple[DiffCell | None, ...] | Fold | _PageLink


class DiffView(QListView):
    """Shows a page of a text diff."""

    unfold_requested = Signal(int)  # a fold's `first`
    page_requested = Signal(bool)  # whether the later one

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[_Row] = []
        self.digits = 2
        self._fitted = 0  # the width that the rows were wrapped for
        self._items: list[QStandardItem] = []
        self._model = QStandardItemModel(self)
        self.setModel(self._model)
        self._delegate = _RowDelegate(self)
        self.setItemDelegate(self._delegate)
        self.setAccessibleName("Text of the layer, before and after")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ContiguousSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.clicked.connect(self._follow)

    def show_page(self, page: Page, keep_place: bool = False) -> None:
        place, current = self.verticalScrollBar().value(), self.currentIndex().row()
        self.rows = [
            *[_PageLink(False)] * (page.start > 0),
            *page.rows,
            *[_PageLink(True)] * (page.end is not None),
        ]
        numbers = (n or 0 for row in self.rows for cell in _cells(row) for n in cell.numbers)
        self.digits = max(len(str(max(numbers, default=0))), 2)
        self._model.clear()
        self._items = [QStandardItem(_spoken(row)) for row in self.rows]
        self._fit()
        self._model.invisibleRootItem().appendRows(self._items)
        self.doItemsLayout()
        if keep_place and current >= 0:
            self.setCurrentIndex(self._model.index(current, 0))
            self.clearSelection()
        self.verticalScrollBar().setValue(place if keep_place else 0)
        self.verticalScrollBar().setSingleStep(_LINE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted:
            self._fit()

    def _fit(self) -> None:
        """The items hold their heights: a call from Qt for each would wait for the GIL."""
        self._fitted = self.width()
        for item, row in zip(self._items, self.rows, strict=True):
            item.setSizeHint(QSize(1, self._delegate.height(row)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = (self.rows[row] for row in sorted(i.row() for i in self.selectedIndexes()))
            copy_text("\n".join(line for row in rows for line in _exact_lines(row)))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._follow(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _follow(self, index: QModelIndex) -> None:
        row = self.rows[index.row()] if index.isValid() else None
        if isinstance(row, Fold):
            self.unfold_requested.emit(row.first)
        elif isinstance(row, _PageLink):
            self.page_requested.emit(row.later)


def _cells(row: _Row) -> list[DiffCell]:
    return [] if isinstance(row, Fold | _PageLink) else [cell for cell in row if cell]


def _exact_lines(row: _Row) -> list[str]:
    return list(dict.fromkeys(cell.sign + cell.text for cell in _cells(row)))


def _shown(cell: DiffCell) -> str:
    return "".join(piece.text for piece in cell.pieces)


def _spoken(row: _Row) -> str:
    if isinstance(row, Fold):
        return f"Show {wording.folded(row)}"
    if isinstance(row, _PageLink):
        return "Show the next lines" if row.later else "Show the lines before"
    return "\n".join(dict.fromkeys(cell.sign + _shown(cell) for cell in _cells(row)))


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, view: DiffView) -> None:
        super().__init__(view)
        self._view = view
        self._font = theme.mono()
        self._letter = QFontMetricsF(self._font).horizontalAdvance("0")

    def height(self, row: _Row) -> int:
        if isinstance(row, Fold | _PageLink):
            return _LINK
        return _LINE * max(self._lines(cell, self._room(cell, len(row))) for cell in row if cell)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        row, rect, colors = self._view.rows[index.row()], option.rect, theme.colors()
        painter.save()
        if isinstance(row, Fold | _PageLink):
            painter.fillRect(rect, colors.grid)
            words = f"⋯   {_spoken(row)}"
            draw_text(
                painter, rect.adjusted(12, 0, 0, 0), words, theme.prose_font(12), colors.accent
            )
        else:
            width = rect.width() // len(row)
            for side, cell in enumerate(row):
                box = QRect(rect.x() + side * width, rect.y(), width, rect.height())
                if cell:
                    self._paint_cell(painter, box, cell, len(row))
                else:
                    painter.fillRect(box, theme.mix(colors.sunken, colors.grid, 0.6))
                if side:
                    painter.fillRect(box.x(), box.y(), 1, box.height(), colors.border)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(rect.x(), rect.y(), 3, rect.height(), colors.accent)
        painter.restore()

    def _gutter(self, cell: DiffCell) -> int:
        return round(self._letter * self._view.digits + 8) * len(cell.numbers) + 4

    def _room(self, cell: DiffCell, sides: int) -> int:
        """The same with and without the scroll bar, whose coming depends on the wrapping."""
        width = (self._view.width() - _SCROLL_BAR) // sides
        return max(width - self._gutter(cell) - _SIGN - 4, 40)

    def _lines(self, cell: DiffCell, room: int) -> int:
        text = _shown(cell)
        if text.isascii() and "\t" not in text and len(text) * self._letter < room:
            return 1
        return max(self._layout(cell, room, marked=False).lineCount(), 1)

    def _paint_cell(self, painter: QPainter, box: QRect, cell: DiffCell, sides: int) -> None:
        colors, gutter = theme.colors(), self._gutter(cell)
        if tone := _TONES.get(cell.sign):
            ink, fill, _ = theme.tone(tone)
            painter.fillRect(box, fill)
            sign = QRect(box.x() + gutter + 3, box.y(), _SIGN, _LINE)
            draw_text(painter, sign, cell.sign.replace("-", "−"), self._font, ink)
        step = (gutter - 4) // len(cell.numbers)
        for column, number in enumerate(cell.numbers):
            room = QRect(box.x() + column * step, box.y(), step, _LINE)
            ink = colors.muted if tone else colors.faint
            draw_text(painter, room, str(number or ""), theme.mono(11), ink, right=True)
        painter.setPen(colors.text)
        layout = self._layout(cell, self._room(cell, sides))
        layout.draw(painter, QPointF(box.x() + gutter + _SIGN, box.y()))

    def _layout(self, cell: DiffCell, width: int, marked: bool = True) -> QTextLayout:
        layout = QTextLayout(_shown(cell), self._font)
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        wrapping.setTabStopDistance(self._letter * 4)
        layout.setTextOption(wrapping)
        layout.setFormats(_formats(cell) if marked else [])
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, line.lineNumber() * _LINE + (_LINE - line.height()) // 2))
        layout.endLayout()
        return layout


def _formats(cell: DiffCell) -> list[QTextLayout.FormatRange]:
    ranges, at = [], 0
    for piece in cell.pieces:
        length = utf16_length(piece.text)
        if piece.style != "plain":
            style = QTextCharFormat()
            if piece.style == "marked":
                _, fill, line = theme.tone(_TONES[cell.sign])
                style.setBackground(theme.mix(fill, line, 0.3))
            else:
                style.setForeground(theme.colors().muted)
            stretch = QTextLayout.FormatRange()
            stretch.start, stretch.length, stretch.format = at, length, style
            ranges.append(stretch)
        at += length
    return ranges
