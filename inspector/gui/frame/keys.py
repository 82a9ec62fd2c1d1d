"""The list of keyboard shortcuts, under Help."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QMainWindow, QMenu

from inspector.gui.widgets.cards import column, row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel

_Section = tuple[str, list[tuple[str, str]]]
_IN_VIEWS: list[_Section] = [
    (
        "Picture of the layers",
        [("Select a block", "↑ ↓"), ("Open it", "Enter"), ("Go back", "Esc")],
    ),
    (
        "Chart of the turns",
        [("Choose a turn", "← →"), ("Choose a miss", "Shift+← →"), ("See what changed", "Enter")],
    ),
]


class KeysDialog(QDialog):
    """Lists the keys of the window's menus, and those that work inside its pictures."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grids, lengths = [QGridLayout(), QGridLayout()], [0, 0]
        for title, keys in (*_in_menus(window), *_IN_VIEWS):
            side = lengths.index(min(lengths))
            grid, heading = grids[side], TextLabel(title, "strong")
            heading.setContentsMargins(0, 8, 0, 0)
            grid.addWidget(heading, lengths[side], 0)
            for line, (action, key) in enumerate(keys, lengths[side] + 1):
                grid.addWidget(TextLabel(action), line, 0)
                grid.addWidget(TextLabel(key, "muted"), line, 1, Qt.AlignmentFlag.AlignRight)
            lengths[side] += len(keys) + 1
        for grid in grids:
            grid.setVerticalSpacing(4)
            grid.setHorizontalSpacing(20)
        sides = row(*(column(grid, None) for grid in grids), spacing=36)
        self.setLayout(column(sides, row(None, button("Close", self.accept)), margins=20))


def _in_menus(window: QMainWindow) -> Iterator[_Section]:
    native = QKeySequence.SequenceFormat.NativeText
    for menu in window.menuBar().findChildren(QMenu):
        actions = [action for action in menu.actions() if action.shortcuts()]
        keys = [(_plain(one.text()), one.shortcut().toString(native)) for one in actions]
        if keys:
            yield _plain(menu.title()), keys


def _plain(caption: str) -> str:
    return caption.replace("&", "").removesuffix("…")
