"""What stands above the sandwich: its total, the switch for its order, and the table's headings."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.features.layers import text as wording
from inspector.features.layers.outline import Order
from inspector.features.layers.turn_view import TurnView
from inspector.gui.layers.tree import SandwichTree
from inspector.gui.widgets.cards import row
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import ElidedLabel, TextLabel, tooltip

HEADINGS_HEIGHT = 20
_ORDERS: dict[Order, str] = {"sent": "As sent", "turn": "By turn", "size": "By size"}


class Summary(QWidget):
    """The total above the sandwich, and the switch for its order."""

    def __init__(self) -> None:
        super().__init__()
        self.total = TextLabel(role="figure")
        self.facts = ElidedLabel(role="small")
        self.facts.setContentsMargins(0, 5, 0, 0)
        self.switch = Segmented("Order of the layers", {str(k): v for k, v in _ORDERS.items()})
        line = row(self.total, (self.facts, 1), self.switch, margins=(20, 9, 12, 3), spacing=10)
        self.setLayout(line)

    @property
    def order(self) -> Order:
        return next(order for order in _ORDERS if order == self.switch.value)

    def show_turn(self, shown: TurnView) -> None:
        self.total.setText(wording.headline(shown.counted))
        self.total.setToolTip(tooltip(wording.summary(shown.counted, shown.model)))
        self.facts.setText(wording.beside_headline(shown.counted, shown.model))
        self.switch.set_offered("turn", len(shown.timeline.requests) > 1)


class Headings(QWidget):
    """The column headings of the table."""

    def __init__(self, tree: SandwichTree) -> None:
        super().__init__()
        self._tree = tree
        self.setFixedHeight(HEADINGS_HEIGHT)
        tree.header().sectionResized.connect(lambda: self.update())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._tree.paint_headings(
                painter, QRect(0, 0, self._tree.columnWidth(0), self.height())
            )
