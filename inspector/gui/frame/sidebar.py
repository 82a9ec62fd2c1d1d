"""The list beside the tabs: the next session, recorded ones, or a capture's conversations."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeView,
)

from inspector.clients import client_by_id, for_client
from inspector.features.sessions.project_sessions import find_session
from inspector.gui import lazy, theme
from inspector.gui.frame.sidebar_items import RUNNING, SidebarItem, SidebarItems
from inspector.gui.icons import draw_icon
from inspector.gui.jobs import Job
from inspector.gui.panel import Panel
from inspector.gui.state.selection import OVERVIEW
from inspector.gui.state.state import State
from inspector.gui.text import NO_SESSIONS, dry_run_tip
from inspector.gui.widgets.cards import column
from inspector.gui.widgets.controls import button, painted_list
from inspector.gui.widgets.labels import TextLabel, tooltip
from inspector.gui.widgets.painting import ModelIndex, draw_text, fill_rounded

_ENTRY = Qt.ItemDataRole.UserRole
_ICONS = {
    "overview": "chart",
    "next": "layers",
    "subagent": "agent",
    "probe": "play",
    "registry": "file",
    "project": "folder",
}
_FILTERED_FROM = 6  # sessions


class EntryDelegate(QStyledItemDelegate):
    """Two lines for each `SidebarItem`, which an item holds as its user data."""

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(0, 30 if index.data(_ENTRY).kind == "heading" else 46)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        entry: SidebarItem = index.data(_ENTRY)
        now, rect, flags = theme.colors(), option.rect.adjusted(8, 1, -8, -1), QStyle.StateFlag
        words = rect.adjusted(10, 0, -10, 0)
        if entry.kind == "heading":
            words.adjust(0, 8, 0, 0)
            draw_text(painter, words, entry.title, theme.prose_font(11, 600), now.muted)
            return
        selected = bool(option.state & flags.State_Selected)
        if selected:
            ring = now.accent if option.state & flags.State_HasFocus else None
            fill_rounded(painter, rect, theme.mix(now.selection, now.accent, 0.05), 7, ring)
        elif option.state & flags.State_MouseOver:
            fill_rounded(painter, rect, theme.mix(now.hover, now.border, 0.3), 7)
        if icon := _ICONS.get(entry.kind):
            draw_icon(painter, icon, QRectF(words.left(), rect.top() + 7, 15, 15), now.muted)
            words.adjust(22, 0, 0, 0)
        top = QRect(words.left(), rect.top() + 5, words.width(), 18)
        below, small = top.translated(0, 17), theme.prose_font(11)
        if entry.total:
            used = draw_text(painter, top, entry.total, theme.prose_font(12, 500), now.text, True)
            top.adjust(0, 0, -used - 10, 0)
        draw_text(
            painter, top, entry.title, theme.prose_font(13, 600 if selected else 500), now.text
        )
        below.adjust(0, 0, -draw_text(painter, below, entry.figure, small, now.muted, True) - 6, 0)
        if entry.running:
            dot = QRectF(below.left(), below.center().y() - 2.5, 7, 7)
            fill_rounded(painter, dot, theme.tone("success").line, 3.5)
            below.adjust(12, 0, 0, 0)
        draw_text(painter, below, entry.detail, small, now.muted)


def entry_item(entry: SidebarItem) -> QStandardItem:
    describe_item(item := QStandardItem(), entry)
    return item


def describe_item(item: QStandardItem, entry: SidebarItem) -> None:
    item.setText(", ".join(filter(None, (entry.title, entry.detail, entry.total, entry.figure))))
    item.setData(entry, _ENTRY)
    if entry.kind == "heading":
        item.setFlags(Qt.ItemFlag.NoItemFlags)
    else:
        item.setToolTip(tooltip("\n".join(filter(None, (entry.title, entry.detail, entry.note)))))


def entry_list(name: str, items: QStandardItemModel) -> QTreeView:
    view = painted_list(name, items, EntryDelegate())
    view.setUniformRowHeights(False)
    return view


class Sidebar(Panel):
    """The list of the project's sessions.

    Only the open session shows its subagents, of which it may have hundreds.
    """

    def __init__(self, state: State) -> None:
        super().__init__(
            state, state.listing.changed, state.source.changed, state.results.cache_changed
        )
        self._job = Job(self)
        self._entries: Sequence[SidebarItem] = ()
        self._sidebar_items = SidebarItems()
        self._showing = False
        self._items = QStandardItemModel(self)
        self.list = entry_list("Sessions", self._items)
        self.list.selectionModel().selectionChanged.connect(self._chosen)
        self.filter = QLineEdit(placeholderText="Filter sessions", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter sessions")
        self.filter.textChanged.connect(self.invalidate)
        # Lists them again once a running session may have gone quiet.
        self._quiet = QTimer(self, singleShot=True, interval=RUNNING.seconds * 1000 // 5)
        self._quiet.timeout.connect(self.invalidate)
        self._hint = TextLabel(NO_SESSIONS, "small", wrap=True)
        self.ask = button(
            "Start a dry run…", lambda: lazy.call("dry run", state, self.window()), "flat", "play"
        )
        self._hint.setContentsMargins(9, 0, 9, 0)
        foot = column(self._hint, self.filter, self.ask, margins=(9, 8, 9, 6), spacing=4)
        self.setLayout(column((self.list, 1), foot, margins=(0, 6, 0, 0), spacing=0))
        self.setMinimumWidth(180)
        state.notifications.reported.connect(self._select_open)
        state.selection.view_changed.connect(self._select_open)

    def refresh(self) -> None:
        timeline, project, sessions = (
            self.state.source.timeline,
            self.state.listing.project,
            self.state.listing.sessions,
        )
        self.ask.setVisible(project is not None)
        client = client_by_id(self.state.source.options.client)
        self.ask.setEnabled(client.has_dry_run)
        self.ask.setToolTip(tooltip(dry_run_tip(client)))
        self._hint.setVisible(project is not None and not sessions and self.state.listing.ready)
        self.filter.setVisible(len(sessions) >= _FILTERED_FROM or bool(self.filter.text()))
        if timeline:
            chosen, wanted = self.state.source.options.conversation, self.filter.text()
            entries = partial(self._sidebar_items.entries, timeline, project, sessions, chosen)
            self._job.start(lambda _: entries(wanted), self._show)

    def step(self, step: int) -> None:
        """Open the session below the open one, or with -1 the one above it."""
        state = self.state
        paths = [session.transcript for session in state.listing.sessions]
        if state.source.current and paths:
            path = state.source.current.path
            owners = (
                n for n, one in enumerate(state.listing.sessions) if find_session([one], path)
            )
            if 0 <= (at := next(owners, -1) + step) < len(paths):
                state.source.open(paths[at])

    def _show(self, found: Sequence[SidebarItem]) -> None:
        if any(entry.running for entry in found):
            self._quiet.start()
        if found != self._entries:
            self._showing, place = True, self.list.verticalScrollBar().value()
            self._entries = found
            self._items.clear()
            self._items.invisibleRootItem().appendRows([entry_item(entry) for entry in found])
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(place)
        self._select_open()

    def _select_open(self) -> None:
        self._showing = True
        overview = self.state.selection.overview
        shown = (entry.kind == "overview" if overview else entry.open for entry in self._entries)
        at = next((n for n, is_shown in enumerate(shown) if is_shown), -1)
        if at != self.list.currentIndex().row():
            self.list.setCurrentIndex(self._items.index(at, 0))
        self._showing = False

    def _chosen(self) -> None:
        chosen = self.list.selectedIndexes()
        if not chosen or self._showing:
            return
        entry, selection = self._entries[chosen[0].row()], self.state.selection
        if entry.kind == "overview":
            selection.show_view(OVERVIEW)
        elif entry.open and selection.overview:
            selection.show_view(selection.view)
        elif entry.path:
            options = replace(self.state.source.options, conversation=entry.conversation)
            options = for_client(options, entry.client) if entry.client else options
            self.state.source.open(entry.path, options=options)
