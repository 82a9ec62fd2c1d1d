"""The list of a session's turns, with their prompts, tokens, cost and misses."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.features.cache import text as of_cache
from inspector.features.layers.titles import what_started
from inspector.gui import theme
from inspector.gui.jobs import Job
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.turns.strip_text import facts
from inspector.gui.widgets.cards import column
from inspector.gui.widgets.controls import painted_list
from inspector.gui.widgets.labels import tooltip
from inspector.gui.widgets.painting import ModelIndex, draw_text, fill_rounded
from inspector.model.cache_report import TurnReport
from inspector.util.formatting import number, one_line, usd

_HEIGHT = 42
_AHEAD = 20  # turns beyond those in sight whose prompts are loaded


class _Delegate(QStyledItemDelegate):
    def __init__(self, turns: "TurnList") -> None:
        super().__init__(turns)
        self._turns = turns

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(0, _HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        report, now, flags = self._turns.reports[index.row()], theme.colors(), QStyle.StateFlag
        rect, danger = option.rect.adjusted(8, 1, -8, -1), theme.tone("danger")
        if option.state & flags.State_Selected:
            ring = now.accent if option.state & flags.State_HasFocus else None
            fill_rounded(painter, rect, now.selection, 7, ring)
        elif report.miss or option.state & flags.State_MouseOver:
            fill_rounded(painter, rect, danger.fill if report.miss else now.hover, 7)
        digits, small = 10 + 8 * len(str(len(self._turns.reports))), theme.prose_font(11)
        top = QRect(rect.left(), rect.top() + 3, digits, 18)
        ink = danger.text if report.miss else now.muted
        draw_text(painter, top, str(report.turn), theme.font(12, 600), ink, right=True)
        top = QRect(top.right() + 10, top.top(), rect.width() - digits - 18, 18)
        below = top.translated(0, 17)
        cost = "" if report.usd is None else usd(report.usd)
        top.adjust(0, 0, -draw_text(painter, top, cost, theme.font(12), now.text, True) - 8, 0)
        said, is_prompt = self._turns.prompts.get(report.turn, ("", False))
        font = theme.prose_font(13, 600) if is_prompt else theme.prose_font(12)
        draw_text(painter, top, said, font, now.text if is_prompt else now.muted)
        size = f"{number(report.tokens)} tokens"
        below.adjust(0, 0, -draw_text(painter, below, size, small, now.muted, True) - 8, 0)
        cause = f": {one_line(of_cache.in_brief(report))}" if report.miss else ""
        draw_text(painter, below, of_cache.outcome(report) + cause, small, ink)


class TurnList(Panel):
    """Selects a turn. A prompt is read from the source only once its row comes into sight."""

    def __init__(self, state: State) -> None:
        super().__init__(state, state.results.cache_changed, state.selection.turn_changed)
        self.reports: Sequence[TurnReport] = ()
        self.prompts: dict[int, tuple[str, bool]] = {}
        self._job = Job(self)
        self._filling = False
        self._items = QStandardItemModel(self)
        self.view = painted_list("Turns", self._items, _Delegate(self))
        self.view.selectionModel().currentChanged.connect(self._chosen)
        self.view.verticalScrollBar().valueChanged.connect(self._load_prompts)
        self.setLayout(column(self.view, margins=(0, 6, 0, 0)))
        self.setMinimumSize(240, 2 * _HEIGHT)

    def refresh(self) -> None:
        report, self._filling = self.state.results.cache_report, True
        reports = report.turns if report else ()
        if reports is not self.reports:
            self._job.cancel()
            if not (report and report.timeline.kind.append_only):
                self.prompts = {}
            self._items.setRowCount(min(len(reports), self._items.rowCount()))
            self.reports = reports
            added = [QStandardItem() for _ in reports[self._items.rowCount() :]]
            self._items.invisibleRootItem().appendRows(added)
        self.view.setCurrentIndex(self._items.index(self.state.selection.turn - 1, 0))
        self._filling = False
        self.view.viewport().update()
        self._load_prompts()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view.scrollTo(self.view.currentIndex(), self.view.ScrollHint.PositionAtCenter)
        self._load_prompts()

    def _chosen(self, index: QModelIndex) -> None:
        if not self._filling:
            self.state.selection.select_turn(index.row() + 1)

    def _load_prompts(self) -> None:
        report = self.state.results.cache_report
        if report is None or report.turns is not self.reports:
            return
        first = self.view.verticalScrollBar().value() // _HEIGHT + 1
        last = min(first + self.height() // _HEIGHT + _AHEAD, len(self.reports))
        wanted = [n for n in range(max(first - _AHEAD, 1), last + 1) if n not in self.prompts]
        if wanted:
            self._job.start(
                lambda _: {turn: what_started(report.timeline, turn) for turn in wanted}, self._show
            )

    def _show(self, prompts: dict[int, tuple[str, bool]]) -> None:
        self.prompts |= prompts
        for turn, (said, _) in prompts.items():
            item, words = self._items.item(turn - 1), f"{said}\n{facts(self.reports[turn - 1])}"
            item.setData(words, Qt.ItemDataRole.AccessibleTextRole)
            item.setToolTip(tooltip(words.strip()))
