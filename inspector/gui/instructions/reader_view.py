"""The table of who reads what: the project's instruction files against every client."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from inspector.clients import for_client
from inspector.features.files.who_reads import text as wording
from inspector.features.files.who_reads.sharing import sharing_fixes
from inspector.features.files.who_reads.table import ReaderTable, Row, reader_table
from inspector.gui import theme
from inspector.gui.fixes.button import FixButton
from inspector.gui.instructions.store import VerdictStore
from inspector.gui.jobs import Job
from inspector.gui.panel import Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import clear, column, row
from inspector.gui.widgets.controls import tree_view
from inspector.gui.widgets.labels import TextLabel, tooltip
from inspector.model.errors import AppError

_TONES = {"sent": "success", "waiting": "info"}
_NARROWEST_COLUMN, _WIDEST_COLUMN = 100, 260
_HINT = "Double-click a verdict, or press Enter, to see its cause and fix for that agent."


class ReaderView(Panel):
    """What one agent is told and another is not, with the fix that lets them share a file."""

    def __init__(self, state: State) -> None:
        super().__init__(state, state.source.disk_changed, state.listing.changed)
        self.table: ReaderTable | None = None
        self._job = Job(self, "Checking each agent")
        self.summary = TextLabel(role="strong", wrap=True, selectable=True)
        self._fix = column()
        self.view = tree_view(wording.TITLE)
        self._model = QStandardItemModel(self)
        self.view.setModel(self._model)
        self.view.setRootIsDecorated(False)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.header().setMaximumSectionSize(_WIDEST_COLUMN)
        self.view.header().setMinimumSectionSize(_NARROWEST_COLUMN)
        self.view.activated.connect(self._open)
        top = row((self.summary, 1), self._fix, spacing=14)
        hint = TextLabel(_HINT, "small", wrap=True)
        self.setLayout(column(top, (self.view, 1), hint, margins=(20, 10, 14, 10), spacing=10))

    def refresh(self) -> None:
        if folder := self.state.listing.project:
            env = self.state.source.env
            self._job.queue(lambda _: reader_table(folder, env), self._show, self._failed)

    def _failed(self, error: AppError) -> None:
        self.table = None
        self._model.clear()
        clear(self._fix)
        self.summary.setText(str(error))

    def _show(self, table: ReaderTable) -> None:
        self.state.watching.follow("who reads what", table.watched)
        if table != self.table:
            clear(self._fix)
            self._fix.addWidget(FixButton(self.state, table.cwd, sharing_fixes, "Share one file…"))
        self.table, place = table, self.view.verticalScrollBar().value()
        self.summary.setText("\n".join(wording.differences(table)))
        self._model.clear()
        has_others = any(one.unchecked_tool for one in table.rows)
        header = ["File", *map(wording.client_name, table.clients)]
        self._model.setHorizontalHeaderLabels([*header, *[wording.OTHER_TOOLS] * has_others])
        for one in table.rows:
            self._model.appendRow(_items(one, table)[: len(header) + has_others])
        self.view.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.view.doItemsLayout()
        self.view.verticalScrollBar().setValue(place)

    def _open(self, index: QModelIndex) -> None:
        """Show the file in the next session of the column's client."""
        table, source = self.table, self.state.source
        if table is None or not 0 < index.column() <= len(table.clients):
            return
        VerdictStore.of(self.state).wanted = table.rows[index.row()].path, None
        source.open(
            table.cwd, options=for_client(source.options, table.clients[index.column() - 1])
        )


def _items(shown: Row, table: ReaderTable) -> list[QStandardItem]:
    def item(words: str, tip: str, color: QColor) -> QStandardItem:
        cell = QStandardItem(words)
        cell.setToolTip(tooltip(tip))
        cell.setForeground(color)
        return cell

    colors = theme.colors()
    items = [item(wording.file_name(shown, table), shown.path, colors.text)]
    for client in table.clients:
        cell = shown.cells.get(client)
        tone = "warning" if client in shown.lacking else cell and _TONES.get(cell.status)
        tip = cell.explanation if cell else table.problems[client]
        color = theme.tone(tone).text if tone else colors.muted
        items.append(item(wording.cell_title(cell, client), tip, color))
    return [*items, item(wording.other_tool(shown), wording.other_tool(shown), colors.muted)]
