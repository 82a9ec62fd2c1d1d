"""What each layer costs, the largest first."""

from collections.abc import Iterator, Sequence
from functools import cache

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap, QStandardItem
from PySide6.QtWidgets import QWidget

from inspector.features.cost import forecast_text as wording
from inspector.features.cost.forecast import Forecast
from inspector.features.cost.layer_costs import LayerCost
from inspector.gui import theme
from inspector.gui.cost.tables import cells, figure_table, set_header
from inspector.gui.widgets.cards import column, row
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import TextLabel
from inspector.gui.widgets.painting import fill_rounded
from inspector.util.formatting import number

_NUMBER = Qt.ItemDataRole.UserRole
_SWATCH = 9
_PER_TURN = range(2, 5)  # columns; those after them are per session


class LayerTable(QWidget):
    """The table of what each layer costs."""

    selected = Signal()
    activated = Signal(int)  # the layer's index in the sandwich

    def __init__(self) -> None:
        super().__init__()
        self.view, self.model = figure_table("Cost by layer")
        self.view.setIndentation(14)
        self.view.setIconSize(QSize(_SWATCH, _SWATCH))
        self.view.selectionModel().currentRowChanged.connect(self._select)
        self.view.activated.connect(lambda index: self.activated.emit(self._at(index).index))
        self.view.setExpandsOnDoubleClick(False)
        self.period = Segmented("Period", {"turn": "Per turn", "session": "Per session"})
        self.period.changed.connect(self._show_period)
        heading = row(TextLabel("By layer", "heading"), None, self.period, margins=(12, 0, 12, 0))
        self.setLayout(column(heading, (self.view, 1), spacing=0))
        self.current: LayerCost | None = None
        self._rows: list[tuple[LayerCost, QStandardItem]] = []
        self._filling = False

    def show_layers(self, layers: Sequence[LayerCost], ahead: Forecast | None) -> None:
        """The selection, what is unfolded and the scroll position stay."""
        view, self._filling = self.view, True
        unfolded = {cost.key for cost, item in self._rows if view.isExpanded(item.index())}
        scrolled, self._rows = view.verticalScrollBar().value(), []
        self.model.removeRows(0, self.model.rowCount())
        so_far = ahead is not None and any(layer.so_far is not None for layer in layers)
        set_header(view, self.model, wording.layer_columns(ahead, so_far))
        for items in self._items(layers, ahead, so_far):
            self.model.appendRow(items)
        for cost, item in self._rows:
            view.setExpanded(item.index(), cost.key in unfolded)
        wanted = self.current and self.current.key
        chosen = max(
            self._rows,
            key=lambda one: (one[0].key == wanted, one[0].layer.label.kind == "instructions"),
            default=None,
        )
        self.current = chosen[0] if chosen else None
        if chosen:
            view.setCurrentIndex(chosen[1].index())
        self.period.setVisible(ahead is not None)
        self._show_period()
        view.doItemsLayout()
        view.verticalScrollBar().setValue(scrolled)
        self._filling = False

    def _show_period(self) -> None:
        per_turn = self.period.value == "turn"
        for at in range(_PER_TURN.start, self.model.columnCount()):
            self.view.setColumnHidden(at, (at in _PER_TURN) != per_turn)

    def _items(
        self, layers: Sequence[LayerCost], ahead: Forecast | None, so_far: bool
    ) -> Iterator[list[QStandardItem]]:
        for cost, title in zip(layers, wording.layer_titles(layers), strict=True):
            prices = [
                *(ahead.prices(cost.tokens, cost.start) if ahead else ()),
                *[cost.so_far] * so_far,
            ]
            figures = [number(cost.tokens, cost.estimated), *map(wording.in_column, prices)]
            items = cells(title, figures, "\n".join(filter(None, cost.key)))
            items[0].setData(len(self._rows), _NUMBER)
            items[0].setIcon(_swatch(cost.group))
            self._rows.append((cost, items[0]))
            for member in self._items(cost.members, ahead, so_far):
                items[0].appendRow(member)
            yield items

    def _at(self, index: QModelIndex) -> LayerCost:
        number: int = index.siblingAtColumn(0).data(_NUMBER)
        return self._rows[number][0]

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and not self._filling:
            self.current = self._at(index)
            self.selected.emit()


@cache
def _swatch(group: str) -> QIcon:
    turn_view = QPixmap(_SWATCH * 3, _SWATCH * 3)
    turn_view.fill(Qt.GlobalColor.transparent)
    with QPainter(turn_view) as painter:
        fill_rounded(painter, turn_view.rect(), theme.group_tone(group).line, 7)
    icon = QIcon(turn_view)
    icon.addPixmap(turn_view, QIcon.Mode.Selected)
    return icon
