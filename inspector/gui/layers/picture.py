"""The sandwich as a picture, which shares its selection with the table."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.features.layers import text as wording
from inspector.features.layers.rows import OutlineRow, slabs_and_lines
from inspector.gui.layers.picture_painter import PicturePainter
from inspector.gui.layers.tree import SandwichTree, describe
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import literal, tooltip

NAME = "Picture of the prompt"
KEYS = "↑ and ↓ select a block. Enter or → opens it, and Esc or ← goes back."
_TOP = 6
_ZOOMED_TOP = 28
_BOTTOM = 9
Key = Qt.Key


class SandwichPicture(QWidget):
    """Slabs as tall as their tokens. Opening one zooms into it, and unfolds its row."""

    pointed = Signal(object)  # the row under the mouse, or None

    def __init__(self, tree: SandwichTree) -> None:
        super().__init__()
        self._tree = tree
        self.zoomed: list[OutlineRow] = []  # the rows that were opened, the outermost first
        self.painter: PicturePainter | None = None
        self._pointed: OutlineRow | None = None
        self.back = button("", self.zoom_out, "link", "left")
        self.back.setParent(self)
        self.back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.back.move(12, 2)
        self.back.hide()
        self.setAccessibleName(NAME)
        self.setAccessibleDescription(KEYS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumWidth(200)
        self.setMaximumWidth(340)
        tree.chosen.connect(self._follow)
        for source in (self, tree):
            source.pointed.connect(self._point_at)
            source.pointed.connect(tree.point_at)

    @property
    def rows(self) -> Sequence[OutlineRow]:
        """The rows that are drawn."""
        if self.zoomed:
            return self.zoomed[-1].children
        return list(slabs_and_lines(self._tree.outline.rows)) if self._tree.outline else ()

    @property
    def current(self) -> OutlineRow | None:
        """The drawn row that is, or holds, the selected one."""
        keys = {row.key for row in self._tree.current_path()}
        return next((row for row in self.rows if row.key in keys), None)

    def follow_table(self, afresh: bool) -> None:
        """Draw the table's new outline. The zoom stays where its rows still exist."""
        keys, self.zoomed = [] if afresh else [row.key for row in self.zoomed], []
        for key in keys:
            row = next((row for row in self.rows if row.key == key and row.children), None)
            if row is None:
                break
            self.zoomed.append(row)
        self._pointed = None
        self._lay_out()

    def zoom_in(self, row: OutlineRow | None) -> None:
        if row and row.children:
            self.zoomed.append(row)
            self._lay_out()
            self._select(row.children[0])

    def zoom_out(self) -> None:
        if self.zoomed:
            row = self.zoomed.pop()
            self._lay_out()
            self._select(row)
            self._tree.set_unfolded(row, row.unfolded)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.painter:
            current, pointed = self.current, self._pointed
            with QPainter(self) as painter:
                keys = (row.key if row else None for row in (current, pointed))
                self.painter.paint(painter, next(keys), next(keys), self.hasFocus())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event.position().y())) is not self._pointed:
            self.pointed.emit(row)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.RightButton, Qt.MouseButton.BackButton):
            self.zoom_out()
        elif row := self._row_at(event.position().y()):
            self._select(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.zoom_in(self._row_at(event.position().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows, current, key = self.rows, self.current, event.key()
        at = rows.index(current) if current else -1
        steps = {Key.Key_Up: at - 1, Key.Key_Down: at + 1, Key.Key_Home: 0, Key.Key_End: len(rows)}
        if key in steps and rows:
            self._select(rows[min(max(steps[Key(key)], 0), len(rows) - 1)])
        elif key in (Key.Key_Return, Key.Key_Enter, Key.Key_Right, Key.Key_Space):
            self.zoom_in(current)
        elif key in (Key.Key_Escape, Key.Key_Left, Key.Key_Backspace):
            self.zoom_out()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self._tip(event.x(), event.y())), self)
            return True
        return super().event(event)

    def _tip(self, x: int, y: int) -> str:
        stretch = self.painter.stretch_at(y) if self.painter and x < self.painter.left else None
        if stretch and self._tree.outline:
            said = wording.cache_labels(stretch, self._tree.outline.report)[0]
            return f"{said[0].upper()}{said[1:]} tokens"
        row = self._row_at(y)
        return describe(row) + "\nDouble-click to open it." * bool(row.children) if row else ""

    def _lay_out(self) -> None:
        if outline := self._tree.outline:
            top = _ZOOMED_TOP if self.zoomed else _TOP
            rect = QRect(2, top, self.width() - 2, self.height() - top - _BOTTOM)
            self.painter = PicturePainter(outline, self.rows, rect, whole=not self.zoomed)
        self.back.setVisible(bool(self.zoomed))
        if self.zoomed:
            self.back.setText(literal(self.zoomed[-1].name, 26))
            self.back.setAccessibleName(f"Back from {self.zoomed[-1].name}")
            self.back.adjustSize()
        self.update()

    def _row_at(self, y: float) -> OutlineRow | None:
        band = self.painter.geometry.band_at(y) if self.painter else None
        return band.row if band else None

    def _select(self, row: OutlineRow) -> None:
        assert self._tree.outline
        outermost = (*self.zoomed, row)[0]
        groups = [one for one in self._tree.outline.rows if outermost in one.children]
        self._tree.select([*groups, *self.zoomed, row])

    def _follow(self) -> None:
        """Zoom out as far as it takes to show what the table has selected."""
        path = self._tree.current_path()
        if (inside := [row for row in self.zoomed if row in path]) != self.zoomed:
            self.zoomed = inside
            self._lay_out()
        current = self.current
        self.setAccessibleName(f"{NAME}: {describe(current)}" if current else NAME)
        self.update()

    def _point_at(self, row: OutlineRow | None) -> None:
        rows = self.rows
        if row and row not in rows and row.kind != "group":
            holders = (one for one in rows if row.layers and row.layers[0] in one.layers)
            row = next(holders, None)
        self._pointed = row
        self.update()
