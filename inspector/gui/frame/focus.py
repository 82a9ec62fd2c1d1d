"""The Tab key's order. Qt's own is the order of making, which puts lazily built parts last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QSplitter, QWidget


def move_focus(root: QWidget, forward: bool) -> bool:
    """Go to the next control in the tree of widgets. False if the focus is not on one of them."""
    stops, current = list(_stops(root)), root.window().focusWidget()
    if current not in stops:
        return False
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    stops[(stops.index(current) + (1 if forward else -1)) % len(stops)].setFocus(reason)
    return True


def _stops(widget: QWidget | None) -> Iterator[QWidget]:
    if widget is None or not (widget.isVisible() and widget.isEnabled()):
        return
    if isinstance(widget, QSplitter):
        for index in range(widget.count()):
            yield from _stops(widget.widget(index))
    elif isinstance(widget, QAbstractButton) and widget.group():
        # The arrow keys move within a group.
        yield from [widget] if widget.isChecked() else ()
    else:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None:
            yield widget
        for child in widget.children():
            if isinstance(child, QWidget) and not child.isWindow():
                yield from _stops(child)
