"""A stacked bar for each turn, which is also how a turn is chosen."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.gui import theme
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.turns import strip_text as wording
from inspector.gui.turns.strip_geometry import TurnBar, bar_of
from inspector.gui.turns.strip_painter import StripPainter
from inspector.gui.widgets.cards import column
from inspector.gui.widgets.controls import icon_button
from inspector.gui.widgets.desktop import save_picture
from inspector.gui.widgets.labels import tooltip
from inspector.model.cache_report import TurnReport, neighbouring_miss

_NOTCH = 120  # of a mouse wheel


class TurnStrip(Panel):
    """The panel with a bar for each turn."""

    def __init__(self, state: State) -> None:
        super().__init__(
            state, state.results.cache_changed, state.source.changed, state.selection.turn_changed
        )
        self.chart = StripChart(state)
        self.setLayout(column(self.chart))
        self.setFocusProxy(self.chart)
        self.save_button = icon_button("image", wording.SAVE, self._save)
        self.save_button.setParent(self)
        action = QAction(wording.SAVE, self)
        action.triggered.connect(self._save)
        self.addAction(action)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def refresh(self) -> None:
        self.chart.show_turns(
            self.state.results.cache_report.turns if self.state.results.cache_report else ()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.save_button.setGeometry(self.width() - 35, 7, 26, 26)

    def _save(self) -> None:
        save_picture(self.state, self.chart, "turns.png")


class StripChart(QWidget):
    """The bars of the strip, which select a turn."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._reports: Sequence[TurnReport] = ()
        self._bars: list[TurnBar] = []
        self._eventful: list[int] = []
        self._painter: StripPainter | None = None
        self._backdrop: QPixmap | None = None
        self._callout = QRect(), 0
        self._hovered = 0
        self._wheeled = 0
        self.setAccessibleName(wording.TITLE)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(280, 90)
        theme.changes().changed.connect(self._forget_drawing)

    def sizeHint(self) -> QSize:
        return QSize(640, 132)

    def show_turns(self, reports: Sequence[TurnReport]) -> None:
        if reports is not self._reports:
            # A growing session keeps the reports of its earlier turns.
            known = zip(self._reports, self._bars, reports, strict=False)
            bars = [bar if old is new else bar_of(new) for old, bar, new in known]
            self._bars = bars + [bar_of(report) for report in reports[len(bars) :]]
            self._reports, self._hovered = reports, 0
            self._eventful = [turn for turn, bar in enumerate(self._bars, 1) if bar.events]
            self._forget_drawing()
        if self._selected:
            facts = wording.facts(reports[self._selected - 1])
            self.setAccessibleDescription(f"{facts}\n{wording.KEYS}")
        self.update()

    @property
    def drawing(self) -> StripPainter:
        if self._painter is None or self._painter.size != self.size():
            self._painter, self._backdrop = StripPainter(self._bars, self.size()), None
        return self._painter

    @property
    def _selected(self) -> int:
        return min(self._state.selection.turn, len(self._bars))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._selected:
            return
        drawing, colors = self.drawing, theme.colors()
        with QPainter(self) as painter:
            if self._hovered:
                drawing.highlight(painter, self._hovered, colors.hover, None)
            outline = theme.mix(colors.selection, colors.accent, 1 if self.hasFocus() else 0.4)
            drawing.highlight(painter, self._selected, colors.selection, outline)
            painter.drawPixmap(0, 0, self._chart(painter.deviceTransform().m11()))
            drawing.numbers(painter, self._selected)
            self._callout = QRect(), 0
            if turn := self._noted_turn():
                words = wording.callout(self._reports[turn - 1])
                self._callout = drawing.callout(painter, turn, *words), turn

    def _chart(self, scale: float) -> QPixmap:
        if self._backdrop is None or self._backdrop.devicePixelRatio() != scale:
            self._backdrop = QPixmap(self.size() * scale)
            self._backdrop.setDevicePixelRatio(scale)
            self._backdrop.fill(Qt.GlobalColor.transparent)
            with QPainter(self._backdrop) as painter:
                self.drawing.chart(painter)
        return self._backdrop

    def _forget_drawing(self) -> None:
        self._painter = self._backdrop = None
        self.update()

    def _noted_turn(self) -> int | None:
        """The selected turn if anything happened in it, else the nearest miss."""
        selected = self._selected
        noted = (t for t in self._eventful if t == selected or "miss" in self._bars[t - 1].events)
        return min(noted, key=lambda turn: abs(turn - selected), default=None)

    def _turn_at(self, x: float) -> int:
        drawing = self.drawing
        return drawing.spokesmen[drawing.geometry.column_at(x)] if self._bars else 0

    def _pointed_at(self, event: QMouseEvent | QHelpEvent) -> int:
        point = event.pos() if isinstance(event, QHelpEvent) else event.position().toPoint()
        if self._callout[0].contains(point):
            return self._callout[1]
        return self._turn_at(point.x()) if self.drawing.covers(point) else 0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            explain = self._callout[0].contains(event.position().toPoint())
            self._state.selection.select_turn(self._pointed_at(event))
            if explain:
                self._state.selection.show_view("turns")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._pointed_at(event):
            self._state.selection.show_view("turns")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        turn = self._pointed_at(event)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._state.selection.select_turn(turn)
        self._hover(turn)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(0)

    def _hover(self, turn: int) -> None:
        if turn != self._hovered:
            self._hovered = turn
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if turn else Qt.CursorShape.ArrowCursor
            )
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheeled -= event.angleDelta().y() or event.angleDelta().x()
        steps = int(self._wheeled / _NOTCH)
        self._wheeled -= steps * _NOTCH
        self._go_to(self._selected + steps)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, count = Qt.Key, len(self._bars)
        page = max(count // 20, 10)
        steps: dict[int, int] = {
            keys.Key_Left: -1,
            keys.Key_Right: 1,
            keys.Key_PageUp: -page,
            keys.Key_PageDown: page,
            keys.Key_Home: -count,
            keys.Key_End: count,
        }
        if event.key() in (keys.Key_Return, keys.Key_Enter):
            self._state.selection.show_view("turns")
        elif (step := steps.get(event.key())) is None:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._state.selection.select_turn(
                neighbouring_miss(self._reports, self._selected, step > 0) or 0
            )
        else:
            self._go_to(self._selected + step)

    def _go_to(self, turn: int) -> None:
        self._state.selection.select_turn(min(max(turn, 1), len(self._bars)))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            turn = self._pointed_at(event)
            words = wording.facts(self._reports[turn - 1]) if turn else wording.KEYS
            QToolTip.showText(event.globalPos(), tooltip(words), self)
            return True
        return super().event(event)
