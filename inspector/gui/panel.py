"""Widgets that do no work until they are seen."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from inspector.gui import theme
from inspector.gui.state.state import State
from inspector.util.priority import urgent

W = TypeVar("W", bound=QWidget)


class Panel(QWidget):
    """Calls `refresh` once for each burst of the given signals, and only while it is visible."""

    def __init__(self, state: State, *signals: SignalInstance) -> None:
        super().__init__()
        self.state = state
        self._stale = True
        self._refresher = QTimer(self, singleShot=True, interval=0)
        self._refresher.timeout.connect(self._refresh_if_due)
        for signal in (*signals, theme.changes().changed):
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        """Bring the widgets in line with `self.state`."""
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = True
        if self.isVisible():
            self._refresher.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_if_due()

    @urgent()
    def _refresh_if_due(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()


class Deferred(QWidget, Generic[W]):
    """Builds its content when it is first shown."""

    def __init__(self, make: Callable[[], W]) -> None:
        super().__init__()
        self._make = make
        self._content: W | None = None
        self._box = QVBoxLayout(self)
        self._box.setContentsMargins(0, 0, 0, 0)

    def build(self) -> W:
        if self._content is None:
            self._content = self._make()
            self._box.addWidget(self._content)
            self._order_tabs()
        return self._content

    def _order_tabs(self) -> None:
        """Qt puts new widgets last in the Tab key's order, so move them to this widget's place."""
        before = self.previousInFocusChain()
        while before and before is not self and not _takes_tab(before):
            before = before.previousInFocusChain()
        for child in filter(_takes_tab, self.findChildren(QWidget)):
            if child.window() is self.window():  # A combo box's list is a window of its own.
                QWidget.setTabOrder(before or self, child)
                before = child

    @urgent()
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.build().show()


def _takes_tab(widget: QWidget) -> bool:
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and widget.focusProxy() is None
