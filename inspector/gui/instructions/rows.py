"""What the tab's three lists share: a view whose rows are painted whole, and their marks."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.gui import theme
from inspector.gui.icons import draw_icon
from inspector.gui.widgets.labels import tooltip
from inspector.gui.widgets.painting import fill_rounded
from inspector.model.verdicts import VerdictStatus

_ICONS = {"success": "success", "warning": "warning", "danger": "danger", "info": "clock"}
_TONES: dict[VerdictStatus | None, str] = {"sent": "success", "waiting": "info", "never": "danger"}

Paint = Callable[[QPainter, QRect, Any], None]


def status_tone(status: VerdictStatus | None, doubtful: bool = False) -> str:
    return "warning" if doubtful and status == "sent" else _TONES.get(status, "neutral")


def draw_status(painter: QPainter, x: int, middle: int, tone: str) -> None:
    rect = QRect(x, middle - 7, 15, 15)
    draw_icon(painter, _ICONS.get(tone, "info"), rect, theme.tone(tone).text)


class RowList(QListView):
    """A list whose rows are painted whole. Each row stands for a value, which `paint` draws."""

    chosen = Signal(object)

    def __init__(self, name: str, paint: Paint) -> None:
        super().__init__()
        self.values: list[Any] = []
        self.paint_value = paint
        self._model = QStandardItemModel(self)
        self._items: list[QStandardItem] = []
        self._pending: list[Any] = []
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.selectionModel().currentChanged.connect(self._moved)

    def add(self, value: object, height: int, words: str, selectable: bool = True) -> None:
        """Add a row.

        `words` are for the tooltip, screen readers and typing ahead. `commit` shows the rows.
        """
        item = QStandardItem(words)
        item.setSizeHint(QSize(1, height))
        item.setToolTip(tooltip(words))
        item.setEnabled(selectable)
        self._items.append(item)
        self._pending.append(value)

    def commit(self) -> None:
        """Show the added rows in place of the rows before, at the same scroll position."""
        place = self.verticalScrollBar().value()
        self.values = []
        self._model.clear()
        self.values, self._pending = self._pending, []
        self._model.invisibleRootItem().appendRows(self._items)
        self._items = []
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)

    def select(self, wanted: Callable[[Any], bool], reveal: bool = True) -> bool:
        """The first row whose value fits; `chosen` is not sent."""
        row = next((n for n, value in enumerate(self.values) if wanted(value)), -1)
        self.blockSignals(True)
        self.setAutoScroll(reveal)
        self.setCurrentIndex(self._model.index(row, 0))
        self.setAutoScroll(True)
        self.blockSignals(False)
        return row >= 0

    def moveCursor(self, action: QListView.CursorAction, keys: Qt.KeyboardModifier) -> QModelIndex:
        """Qt would stay put where Home, End or a page key lands on a heading."""
        target = super().moveCursor(action, keys)
        if not target.isValid() or target.flags() & Qt.ItemFlag.ItemIsEnabled:
            return target
        rows = (*range(target.row(), len(self.values)), *range(target.row(), -1, -1))
        enabled = (row for row in rows if self._model.item(row).isEnabled())
        return self._model.index(next(enabled, -1), 0)

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid() and self.values:
            self.chosen.emit(self.values[index.row()])


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        colors, state, flags = theme.colors(), option.state, QStyle.StateFlag
        rect = option.rect.adjusted(12, 0, -10, 0)
        painter.save()
        if state & flags.State_Selected:
            strength = 1 if self._view.hasFocus() else 0.35
            outline = theme.mix(colors.selection, colors.accent, strength)
            fill_rounded(painter, rect, colors.selection, outline=outline)
        elif state & flags.State_MouseOver and state & flags.State_Enabled:
            fill_rounded(painter, rect, colors.hover)
        self._view.paint_value(painter, rect, self._view.values[index.row()])
        painter.restore()
