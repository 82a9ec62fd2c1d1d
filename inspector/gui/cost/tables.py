"""Tables of figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTreeView

from inspector.gui import theme
from inspector.gui.widgets.controls import tree_view
from inspector.gui.widgets.labels import tooltip
from inspector.util.formatting import one_line

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def figure_table(name: str) -> tuple[QTreeView, QStandardItemModel]:
    """A table of figures. Its first column holds words and takes the spare room."""
    view = tree_view(name)
    view.setModel(model := QStandardItemModel(view))
    view.header().setStretchLastSection(False)
    view.header().setResizeContentsPrecision(50)
    return view, model


def set_header(view: QTreeView, model: QStandardItemModel, tips: dict[str, str]) -> None:
    model.setColumnCount(len(tips))
    for number, (caption, tip) in enumerate(tips.items()):
        model.setHorizontalHeaderItem(number, item := QStandardItem(caption))
        item.setTextAlignment(_RIGHT if number else _LEFT)
        item.setToolTip(tooltip(tip))
        modes = QHeaderView.ResizeMode
        view.header().setSectionResizeMode(
            number, modes.ResizeToContents if number else modes.Stretch
        )


def cells(
    words: str, figures: Sequence[str], tip: str = "", strong: bool = False
) -> list[QStandardItem]:
    weight = 600 if strong else 400
    first = QStandardItem(one_line(words, 200))
    first.setToolTip(tooltip(tip or words))
    first.setFont(theme.prose_font(13, weight))
    items, font = [QStandardItem(figure) for figure in figures], theme.font(12, weight)
    for item in items:
        item.setTextAlignment(_RIGHT)
        item.setFont(font)
    return [first, *items]
