"""The layers of a comparison, with long runs of one kind folded into a row."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from PySide6.QtCore import QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inspector.diff import text as wording
from inspector.gui import theme
from inspector.gui.widgets.cards import column, row
from inspector.gui.widgets.controls import tree_view
from inspector.gui.widgets.labels import ElidedLabel, TextLabel, tooltip
from inspector.gui.widgets.painting import ModelIndex, draw_text, fill_rounded
from inspector.model.difference import ChangeStatus, LayerChange
from inspector.util.formatting import one_line, signed

STATUS_TONES: dict[ChangeStatus, str] = {
    "added": "added",
    "removed": "removed",
    "changed": "warning",
    "moved": "violet",
    "same": "neutral",
}
_LONGEST_RUN = 12  # of differing layers that are still listed one by one
_MOST_CHILDREN = 500
_START, _STOP, _DETAIL, _DELTA = (Qt.ItemDataRole.UserRole + n for n in range(4))


def runs(changes: Sequence[LayerChange]) -> Iterator[range]:
    """The indexes that each top-level row stands for."""

    def kind(index: int) -> Hashable:
        status, layer = changes[index].status, changes[index].layer
        if status == "same":
            return status, layer.group
        return status, layer.tier, layer.label.bundle, layer.file is None

    for _, group in groupby(range(len(changes)), kind):
        indexes = list(group)
        first, stop = indexes[0], indexes[-1] + 1
        if changes[first].status == "same" or len(indexes) > _LONGEST_RUN:
            for start in range(first, stop, _MOST_CHILDREN):
                yield range(start, min(start + _MOST_CHILDREN, stop))
        else:
            yield from (range(index, index + 1) for index in indexes)


class ChangeList(QWidget):
    """The list of the layers in a comparison."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.changes: Sequence[LayerChange] = ()
        self.tally = ElidedLabel(role="small")
        self.tree = tree_view("Layers that differ")
        self._model = QStandardItemModel(self)
        self.tree.setModel(self._model)
        self.tree.setHeaderHidden(True)
        self.tree.setItemDelegate(_ChangeDelegate(self))
        self.tree.expanded.connect(self._fill)
        self.tree.clicked.connect(lambda i: self.tree.setExpanded(i, not self.tree.isExpanded(i)))
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.selectionModel().currentChanged.connect(self.chosen)
        head = row(
            TextLabel("Layers", "heading"),
            (self.tally, 1),
            TextLabel("Tokens", "small"),
            margins=(8, 0, 8, 0),
        )
        head.addStrut(30)
        self.setLayout(column(head, (self.tree, 1), margins=(12, 8, 6, 8), spacing=4))
        self.setMinimumWidth(220)

    @property
    def current(self) -> Sequence[LayerChange]:
        """The layer of the current row, or all that it folds."""
        index = self.tree.currentIndex()
        return self.changes[index.data(_START) : index.data(_STOP)] if index.isValid() else ()

    def show_changes(self, changes: Sequence[LayerChange], selected: LayerChange | None) -> None:
        self.blockSignals(True)
        self._model.clear()
        self.changes = changes
        self.tally.setText(wording.tally(changes))
        spans = list(runs(changes))
        self._model.invisibleRootItem().appendRows([self._item(span) for span in spans])
        if selected:
            wanted = changes.index(selected)
            number = next(n for n, span in enumerate(spans) if wanted in span)
            index = self._model.index(number, 0)
            if len(spans[number]) > 1:
                self._fill(index)
                self.tree.expand(index)
                index = self._model.index(wanted - spans[number].start, 0, index)
            self.tree.setCurrentIndex(index)
        self.blockSignals(False)
        self.chosen.emit()

    def _fill(self, index: QModelIndex) -> None:
        item = self._model.itemFromIndex(index)
        if item.hasChildren() and item.child(0).data(_START) is None:
            item.removeRow(0)
            members = range(item.data(_START), item.data(_STOP))
            item.appendRows([self._item(range(n, n + 1)) for n in members])

    def _item(self, span: range) -> QStandardItem:
        changes = self.changes[span.start : span.stop]
        name, detail = wording.row_words(changes)
        deltas = [change.token_delta for change in changes if change.token_delta]
        delta = signed(sum(deltas)) if deltas else ""
        item = QStandardItem(one_line(name, 200))
        for role, value in ((_START, span.start), (_STOP, span.stop), (_DETAIL, detail)):
            item.setData(value, role)
        item.setData(delta, _DELTA)
        spoken = f"{name}: {changes[0].status}" + (f", {delta} tokens" if delta else "")
        item.setAccessibleText(spoken)
        item.setToolTip(tooltip(spoken))
        if len(span) > 1:
            item.appendRow(QStandardItem())  # Its real rows are made when it is opened.
        return item


class _ChangeDelegate(QStyledItemDelegate):
    def __init__(self, owner: ChangeList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(100, 26)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        if (start := index.data(_START)) is None:
            return
        status, colors = self._owner.changes[start].status, theme.colors()
        painter.save()
        if selected := bool(option.state & QStyle.StateFlag.State_Selected):
            painter.fillRect(option.rect, colors.selection)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect.adjusted(option.rect.width() - 2, 0, 0, 0), colors.accent)
        rect = option.rect.adjusted(4, 0, -8, 0)
        ink, fill, line = theme.tone(STATUS_TONES[status])
        badge = QRect(rect.x(), rect.y() + 5, 16, 16)
        if status != "same":
            fill_rounded(painter, badge, theme.mix(fill, line, 0.15), 4)
        painter.setFont(theme.font(12, 600))
        painter.setPen(colors.faint if status == "same" else ink)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, wording.STATUS_SIGNS[status])
        rect.setLeft(badge.right() + 8)
        plain = colors.muted if status == "same" else colors.text
        rect.adjust(
            0, 0, -8 - draw_text(painter, rect, index.data(_DELTA), theme.font(12), plain, True), 0
        )
        font = theme.prose_font(13, 600 if selected else 400)
        rect.adjust(draw_text(painter, rect, index.data(), font, plain) + 8, 0, 0, 0)
        small = theme.prose_font(12)
        if rect.width() > min(QFontMetrics(small).horizontalAdvance(index.data(_DETAIL)), 48):
            draw_text(painter, rect, index.data(_DETAIL), small, colors.muted)
        painter.restore()
