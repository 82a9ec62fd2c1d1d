from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton

from inspector.gui.widgets.controls import Segmented


def test_an_arrow_key_moves_a_switch(show, qtbot):
    switch = show(Segmented("Order", {"sent": "As sent", "size": "By size"}))
    first = switch.findChildren(QAbstractButton)[0]
    first.setFocus()
    qtbot.keyClick(first, Qt.Key.Key_Right)
    assert switch.value == "size"
