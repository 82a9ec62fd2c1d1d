"""What stands above the sandwich: its total, and its place in the context window."""

from itertools import groupby

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.features.layers import text as wording
from inspector.features.layers.turn_view import TurnView
from inspector.gui import theme
from inspector.gui.layers.row_painter import MARGIN
from inspector.gui.layers.tree import SandwichTree
from inspector.gui.widgets.cards import column, row
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import ElidedLabel, TextLabel, tooltip
from inspector.util.formatting import number


def headline(shown: TurnView) -> str:
    counted = shown.counted
    if counted.total is None or counted.tokens is None:
        return f"{len(counted.layers):,} layers"
    # The API's total is exact, even where its split among the layers is an estimate.
    guessed = sum(
        counted.tokens[n]
        for n in counted.estimated
        if counted.count_method != "api" or counted.layers[n].provenance == "typical"
    )
    return f"{number(counted.total, guessed * 50 > counted.total)} tokens"


class WindowGauge(QWidget):
    """The whole width is the model's context window."""

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[tuple[str, float]] = []
        self.setFixedHeight(6)
        self.setAccessibleName("Share of the context window")

    def show_turn(self, shown: TurnView) -> None:
        counted = shown.counted
        whole = max(shown.model.context_window, counted.total or 0)
        sized = zip(counted.layers, counted.tokens or (), strict=False)
        self._parts = [
            (group, sum(tokens for _, tokens in run) / whole)
            for group, run in groupby(sized, lambda pair: pair[0].group)
        ]
        free = number(whole - (counted.total or 0))
        self.setToolTip(tooltip(f"The context window, of which {free} tokens are free"))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        track, x = QPainterPath(), 0.0
        track.addRoundedRect(QRectF(self.rect()), 3, 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(track, theme.colors().grid)
            painter.setClipPath(track)
            for group, part in self._parts:
                width = part * self.width()
                painter.fillRect(QRectF(x, 0, width, self.height()), theme.group_tone(group).line)
                x += width


class Summary(QWidget):
    """The total above the sandwich, and the switch for its order."""

    def __init__(self) -> None:
        super().__init__()
        self.total = TextLabel(role="figure")
        self.reported = ElidedLabel(role="small")
        self.sentence = ElidedLabel(role="small")
        self.gauge = WindowGauge()
        self.order = Segmented("Order of the layers", {"sent": "As sent", "size": "By size"})
        self.reported.setContentsMargins(0, 5, 0, 0)
        top = row(self.total, (self.reported, 1), self.order, spacing=10)
        margins = (MARGIN, 10, MARGIN, 2)
        self.setLayout(column(top, self.gauge, self.sentence, margins=margins, spacing=5))

    def show_turn(self, shown: TurnView) -> None:
        usage = shown.counted.request.usage
        self.total.setText(headline(shown))
        self.reported.setText(f"The API reported {usage.total:,}" if usage else "")
        self.sentence.setText(wording.summary(shown.counted, shown.model))
        self.gauge.show_turn(shown)


class Headings(QWidget):
    """The column headings of the sandwich."""

    def __init__(self, tree: SandwichTree) -> None:
        super().__init__()
        self._tree = tree
        self.setFixedHeight(26)
        tree.header().sectionResized.connect(lambda: self.update())

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = QRect(0, 0, self._tree.columnWidth(0), self.height())
        with QPainter(self) as painter:
            self._tree.paint_headings(painter, rect)
            painter.fillRect(0, self.height() - 1, self.width(), 1, theme.colors().grid)
