"""The sandwich as a tree that keeps its selection, folds and place from reading to reading."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import (
    QFrame,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QTreeView,
)

from inspector.features.layers.outline import Outline
from inspector.features.layers.rows import OutlineRow
from inspector.gui.layers.row_painter import INDENT, ROW_HEIGHTS, SIDE, RowPainter
from inspector.gui.widgets.labels import tooltip
from inspector.gui.widgets.painting import ModelIndex
from inspector.util.formatting import number

_KEY = Qt.ItemDataRole.UserRole


def describe(row: OutlineRow) -> str:
    size = f"{number(row.tokens, row.estimated)} tokens" if row.layers else ""
    return ", ".join(filter(None, (row.name, row.detail, row.warning, size)))


class _Delegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        tree = self.parent()
        assert isinstance(tree, SandwichTree)
        return QSize(0, tree.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        tree = self.parent()
        assert isinstance(tree, SandwichTree)
        highlight = "hover" if index.data(_KEY) == tree.pointed_key else None
        if index == tree.currentIndex():
            highlight = "focused" if tree.hasFocus() else "selected"
        tree.paint_row(painter, option.rect, index, highlight)


class SandwichTree(QTreeView):
    """A fold's items are made when it is opened, since a long session has thousands."""

    chosen = Signal()
    pointed = Signal(object)  # the row under the mouse, or None

    def __init__(self) -> None:
        super().__init__()
        self.outline: Outline | None = None
        self._painter: RowPainter | None = None
        self._placed: dict[str, tuple[OutlineRow, int, QStandardItem]] = {}  # with its depth
        self._unfolded: dict[str, bool] = {}  # the user's own choices
        self.row_height = ROW_HEIGHTS[-1]
        self.pointed_key: str | None = None
        self._filling = False
        self._items = QStandardItemModel(self)
        self.setModel(self._items)
        self.setItemDelegate(_Delegate(self))
        self.setObjectName("painted")
        self.setAccessibleName("Layers of the prompt")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setMouseTracking(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.expanded.connect(self._opened)
        self.collapsed.connect(self._closed)

    @property
    def current(self) -> OutlineRow | None:
        return self.row_at(self.currentIndex())

    def row_at(self, index: ModelIndex) -> OutlineRow | None:
        placed = self._placed.get(index.data(_KEY))
        return placed[0] if placed else None

    def show_outline(self, outline: Outline, afresh: bool) -> None:
        before, place = self.current, self.verticalScrollBar().value()
        if afresh:
            before, place, self._unfolded = None, 0, {}
        self._filling = True
        self.outline, self._painter, self._placed = outline, RowPainter(outline), {}
        self._items.clear()
        self._fill(self._items.invisibleRootItem(), outline.rows, 0)
        if before and before.key in self._placed:
            self.setCurrentIndex(self._placed[before.key][2].index())
        self._fit_rows()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)
        self._filling = False

    def select(self, path: Sequence[OutlineRow]) -> None:
        """Select the last of these rows, each of which lies in the one before."""
        for row in path[:-1]:
            self.set_unfolded(row, True)
        self.setCurrentIndex(self._placed[path[-1].key][2].index())
        self.scrollTo(self.currentIndex())

    def current_path(self) -> list[OutlineRow]:
        """The rows from the top down to the selected one."""
        path, index = list[OutlineRow](), self.currentIndex()
        while row := self.row_at(index):
            path.insert(0, row)
            index = index.parent()
        return path

    def set_unfolded(self, row: OutlineRow, unfolded: bool) -> None:
        self.setExpanded(self._placed[row.key][2].index(), unfolded)

    def point_at(self, row: OutlineRow | None) -> None:
        self.pointed_key = row.key if row else None
        self.viewport().update()

    def shown_rows(self) -> Iterator[QModelIndex]:
        index = self._items.index(0, 0)
        while index.isValid():
            yield index
            index = self.indexBelow(index)

    def paint_headings(self, painter: QPainter, rect: QRect) -> None:
        if self._painter:
            self._painter.paint_headings(painter, rect)

    def paint_row(
        self,
        painter: QPainter,
        rect: QRect,
        index: ModelIndex,
        highlight: str | None = None,
        previews: bool = True,
    ) -> None:
        assert self._painter
        row, depth, _ = self._placed[index.data(_KEY)]
        self._painter.paint(
            painter,
            rect,
            row if previews else row.without_text(),
            depth,
            self.isExpanded(index),
            highlight,
        )

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        super().currentChanged(current, previous)
        if not self._filling:
            self.chosen.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        row, depth, _ = self._placed.get(index.data(_KEY), (None, 0, None))
        if row and row.children and event.position().x() < SIDE + (depth + 1) * INDENT:
            self.setExpanded(index, not self.isExpanded(index))
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        row = self.row_at(self.indexAt(event.position().toPoint()))
        if (row and row.key) != self.pointed_key:
            self.pointed.emit(row)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fit_rows():
            self.doItemsLayout()

    def _fit_rows(self) -> bool:
        """Make the rows low enough that all of them are in sight. Returns whether they changed."""
        rows = self.outline.rows if self.outline else ()
        count = sum(1 + len(row.children) * row.unfolded for row in rows) or 1
        before = self.row_height
        self.row_height = min(max(self.height() // count, ROW_HEIGHTS[0]), ROW_HEIGHTS[-1])
        return self.row_height != before

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row = self.row_at(self.indexAt(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(describe(row)) if row else "", self)
            return True
        return super().viewportEvent(event)

    def _fill(self, parent: QStandardItem, rows: Sequence[OutlineRow], depth: int) -> None:
        parent.removeRows(0, parent.rowCount())
        for row in rows:
            item = QStandardItem(describe(row))
            item.setData(row.key, _KEY)
            self._placed[row.key] = row, depth, item
            if row.children:
                item.appendRow(QStandardItem())  # so that the view offers to open it
            parent.appendRow(item)
            if row.children and self._unfolded.get(row.key, row.unfolded):
                self._fill_fold(row.key)
                self.expand(item.index())

    def _opened(self, index: QModelIndex) -> None:
        self._unfolded[index.data(_KEY)] = True
        self._fill_fold(index.data(_KEY))

    def _fill_fold(self, key: str) -> None:
        row, depth, item = self._placed[key]
        if row.children and row.children[0].key not in self._placed:
            self._fill(item, row.children, depth + (row.kind != "group"))

    def _closed(self, index: QModelIndex) -> None:
        self._unfolded[index.data(_KEY)] = False
