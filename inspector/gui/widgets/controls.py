"""Buttons, switches and lists in the window's style."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QTreeView,
)

from inspector.gui.icons import icon
from inspector.gui.widgets.desktop import copy_text
from inspector.gui.widgets.labels import literal, tooltip

_CONFIRM_MS = 1400


def button(
    text: str,
    on_click: Callable[[], object] | None = None,
    kind: str = "plain",
    icon_name: str | None = None,
) -> QPushButton:
    """A push button. `kind` is plain, primary, link or flat."""
    # A style sheet cannot widen the gap after an icon.
    made = QPushButton(" " * bool(icon_name) + literal(text))
    made.setProperty("kind", kind)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if kind == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    if icon_name:
        made.setIcon(icon(icon_name))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def icon_button(icon_name: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    made.clicked.connect(lambda: on_click())
    return made


class CopyButton(QPushButton):
    """Asks for its text when it is pressed, and says that it has copied it."""

    def __init__(self, text: Callable[[], str], caption: str = "Copy") -> None:
        super().__init__(literal(caption))
        self._text, self._caption = text, caption
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._copy)

    def _copy(self) -> None:
        copy_text(self._text())
        self.setMinimumWidth(self.width())
        self.setText("Copied")
        QTimer.singleShot(_CONFIRM_MS, self, self._restore)

    def _restore(self) -> None:
        self.setText(literal(self._caption))


class Segmented(QFrame):
    """A choice of one among a few. `changed` is sent only for the user's own choice."""

    changed = Signal(str)

    def __init__(self, name: str, choices: Mapping[str, str]) -> None:
        super().__init__()
        self.setObjectName("segmented")
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._keys = list(choices)
        self._group = QButtonGroup(self)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(0)
        for index, caption in enumerate(choices.values()):
            segment = button(caption, kind="segment")
            segment.setCheckable(True)
            segment.setChecked(index == 0)
            self._group.addButton(segment, index)
            layout.addWidget(segment)
        self._group.idClicked.connect(self._chosen)

    @property
    def value(self) -> str:
        return self._keys[self._group.checkedId()]

    def set_value(self, key: str) -> None:
        self._group.button(self._keys.index(key)).setChecked(True)

    def clear(self) -> None:
        """Show no choice, for a state that none of them describes."""
        self._group.setExclusive(False)
        for segment in self._group.buttons():
            segment.setChecked(False)
        self._group.setExclusive(True)

    def set_offered(self, key: str, offered: bool) -> None:
        """Show or hide a choice. The first is chosen in place of a hidden one."""
        self._group.button(self._keys.index(key)).setVisible(offered)
        if not offered and self.value == key:
            self.set_value(self._keys[0])

    def _chosen(self) -> None:
        self.changed.emit(self.value)


def tree_view(name: str) -> QTreeView:
    """A read-only list, table or tree with whole-row selection."""
    view = QTreeView()
    view.setAccessibleName(name)
    view.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
    view.setUniformRowHeights(True)
    view.setAllColumnsShowFocus(True)
    view.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
    view.setFrameShape(QFrame.Shape.NoFrame)
    view.setIndentation(16)
    view.header().setSectionsMovable(False)
    return view


def painted_list(name: str, items: QStandardItemModel, delegate: QStyledItemDelegate) -> QTreeView:
    """A list whose delegate paints all of each row, the selection and the focus included."""
    view = tree_view(name)
    view.setObjectName("painted")
    view.setModel(items)
    delegate.setParent(view)
    view.setItemDelegate(delegate)
    view.setAllColumnsShowFocus(False)  # Else Qt draws a grey box over the delegate's ring.
    view.setHeaderHidden(True)
    view.setIndentation(0)
    view.setMouseTracking(True)
    return view
