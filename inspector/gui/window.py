"""The main window, which puts the parts in their places."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from inspector import __version__
from inspector.gui import lazy
from inspector.gui.cost.summary import PriceSummary
from inspector.gui.frame.menus import Menus
from inspector.gui.frame.messages import Messages
from inspector.gui.frame.opener import Opener
from inspector.gui.frame.sidebar import Sidebar
from inspector.gui.frame.status import StatusLine
from inspector.gui.frame.tabs import Tabs
from inspector.gui.frame.top_bar import TopBar
from inspector.gui.instructions.store import VerdictStore
from inspector.gui.launch_options import LaunchOptions
from inspector.gui.layers.tab import LayersTab
from inspector.gui.panel import Deferred
from inspector.gui.state.selection import OVERVIEW
from inspector.gui.state.state import State
from inspector.gui.text import TAGLINE
from inspector.gui.turns.strip import TurnStrip
from inspector.gui.ui_settings import ui_settings
from inspector.gui.widgets.cards import EmptyState, column, divider, row, splitter, wrap_layout
from inspector.gui.widgets.text_view import TextView
from inspector.model.errors import InputError
from inspector.util.formatting import one_line
from inspector.util.priority import urgent

if TYPE_CHECKING:
    from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent

    from inspector.gui.frame.start_page import StartPage

TITLE = "Prompt Inspector"
_FOOT_HEIGHTS = (96, 136)  # in a low window, and in any other
_LOW = 820
_NARROW = 1000
_PRICE_WIDTHS = (320, 760)
_LOWEST_WITH_FOOT = 620
_FIRST_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    """The app's one window."""

    def __init__(self, launch: LaunchOptions) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        self.setAcceptDrops(True)
        self.setMinimumSize(700, 540)
        self._sidebar_wanted = True
        self._sidebar_alone = False  # In a narrow window it takes the place of the tabs.
        self._remembers = launch.screenshot is None
        self._count_with_api = launch.count_method == "api" and not launch.screenshot
        self.state = state = State(
            launch.env, None if launch.count_method == "api" else launch.count_method
        )
        state.setParent(self)
        if launch.view and launch.view != OVERVIEW:
            state.selection.view = launch.view
        self.opener = Opener(state, self)
        self.opener.places.remembers = self._remembers
        self.menus = Menus(self, self, state, self.opener)
        self.top_bar = TopBar(state, self.menus)
        self.messages = Messages(state)
        self.status = StatusLine(state)
        self._start_page: StartPage | None = None
        self._waiting = EmptyState()
        self._workbench = self._build_workbench()

        self._pages = QStackedWidget()
        self._pages.addWidget(self._waiting)
        self._pages.addWidget(self._workbench)
        stack = (self.top_bar, self.messages, (self._pages, 1), divider(), self.status)
        self.setCentralWidget(wrap_layout(column(*stack, spacing=0)))
        self.top_bar.hide()
        self._restore()
        state.source.opened.connect(self._opened)
        state.source.changed.connect(self.arrange)
        state.selection.view_changed.connect(self._view_changed)
        VerdictStore.of(state)  # It sets the badge of the Instructions tab, whichever tab is shown.
        state.notifications.reported.connect(self._leave_waiting)
        self._begin(launch)

    def _build_workbench(self) -> QWidget:
        state = self.state
        self.tabs = Tabs(state)
        self.sidebar = Sidebar(state)
        self._registry = Deferred(partial(lazy.call, "registry", state))
        self._side = wrap_layout(column(self.sidebar, self._registry, spacing=0))
        self._strip = TurnStrip(state)
        self._price = PriceSummary(state)
        self._price_side = wrap_layout(row(divider(vertical=True), (self._price, 1), spacing=0))
        foot = row((self._strip, 1), self._price_side, spacing=0)
        self._layers().pane_resized.connect(self._align_price)
        self._foot = wrap_layout(column(divider(), (foot, 1), spacing=0), "page")
        self._tabbed = wrap_layout(
            column(self.tabs, divider(), (self.tabs.pages, 1), self._foot, spacing=0)
        )
        self._overview: Deferred[QWidget] = Deferred(partial(lazy.call, OVERVIEW, state))
        self._overview.hide()
        self._main = wrap_layout(column(self._tabbed, self._overview, spacing=0))
        self._split = splitter("sidebar", self._side, self._main, (22, 106), stack_below=0)
        self._split.setStretchFactor(1, 1)
        return wrap_layout(column(divider(), (self._split, 1), spacing=0))

    def _begin(self, launch: LaunchOptions) -> None:
        if launch.path is None:
            self.show_start_page()
            return
        if self._remembers and launch.env.root is None:
            self.opener.expect(launch.path)
        self.opener.places.open(launch.path, launch.env, launch.options, launch.turn, launch.view)

    def tab(self, view: str) -> QWidget:
        return (self._overview if view == OVERVIEW else self.tabs.page(view)).build()

    def show_view(self, view: str) -> None:
        self._show_workbench()
        self._sidebar_alone = False
        self.arrange()
        self.state.selection.show_view(view)
        (self.tab(view).focusProxy() or self.tabs.bar).setFocus()

    def show_start_page(self) -> None:
        if self._start_page is None:
            self._start_page = lazy.call("start", self.opener)
            self._pages.addWidget(self._start_page)
        self.top_bar.hide()
        self._pages.setCurrentWidget(self._start_page)
        self._start_page.look_for_projects()

    def show_settings(self) -> None:
        try:
            dialog = lazy.call("settings", self)
        except InputError as error:
            self.state.notifications.report(error)
            return
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._settings_saved)
        dialog.open()

    def show_about(self) -> None:
        from PySide6.QtWidgets import QMessageBox

        QMessageBox.about(self, TITLE, f"{TITLE} {__version__}\n\n{TAGLINE}")

    def show_keys(self) -> None:
        from inspector.gui.frame.keys import KeysDialog

        KeysDialog(self).open()

    def toggle_sidebar(self) -> None:
        if self.width() < _NARROW:
            self._sidebar_alone = not self._sidebar_alone
        else:
            self._sidebar_wanted = not self._sidebar_wanted
        self.arrange()

    def step_session(self, step: int) -> None:
        self.sidebar.step(step)

    def save_sandwich(self, kind: str) -> None:
        self.show_view("layers")
        self._layers().save_picture(kind)

    def find_text(self) -> None:
        """Start a search in the text that has the focus, else in the whole prompt."""

        widget = QApplication.focusWidget()
        while widget and not isinstance(widget, TextView):
            widget = widget.parentWidget()
        if isinstance(widget, TextView):
            widget.start_find()
        else:
            self.focus_search()

    def focus_search(self) -> None:
        self._show_workbench()
        self.top_bar.search.setFocus()
        self.top_bar.search.selectAll()

    def arrange(self) -> None:
        """Show the panels that this source has a use for."""
        state, timeline = self.state, self.state.source.timeline
        if timeline is None:
            return
        overview = state.selection.overview
        self.setWindowTitle(f"{'Overview' if overview else one_line(timeline.title, 80)} – {TITLE}")
        self._tabbed.setVisible(not overview)
        self._overview.setVisible(overview)
        registry = timeline.kind.has_variables
        listed = state.listing.project is not None or len(timeline.conversations) > 1
        self.sidebar.setVisible(listed)
        self._registry.setVisible(registry)
        self._side.setMinimumWidth(320 if registry else 180)
        narrow, low = self.width() < _NARROW, self.height() < _LOW
        wanted = self._sidebar_alone if narrow else self._sidebar_wanted
        self.menus.sidebar.setChecked(wanted)
        self._side.setVisible(wanted and (listed or registry))
        self._main.setVisible(not narrow or self._side.isHidden())
        self.top_bar.arrange(narrow, has_sidebar=listed or registry)
        strip = self.menus.strip.isChecked() and self.height() >= _LOWEST_WITH_FOOT
        self._foot.setVisible(strip and len(timeline.requests) > 1)
        self._foot.setFixedHeight(_FOOT_HEIGHTS[not (low or narrow)])
        self._price_side.setVisible(state.selection.view == "layers" and not narrow)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return super().event(event)
        with urgent():  # Every widget is painted within this event.
            return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.arrange()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            self.opener.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._remembers:
            settings = ui_settings()
            settings.setValue("geometry", self.saveGeometry())
            settings.setValue("sidebar", self._sidebar_wanted)
            settings.setValue("strip", self.menus.strip.isChecked())
        self.state.close()
        super().closeEvent(event)

    def _restore(self) -> None:
        settings = ui_settings()
        self.resize(self.screen().availableSize().boundedTo(_FIRST_SIZE))
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._sidebar_wanted = bool(settings.value("sidebar", True, bool))
        self.menus.strip.setChecked(bool(settings.value("strip", True, bool)))

    def _layers(self) -> LayersTab:
        tab = self.tab("layers")
        assert isinstance(tab, LayersTab)
        return tab

    def _align_price(self, pane_width: int) -> None:
        narrowest, widest = _PRICE_WIDTHS
        self._price_side.setFixedWidth(min(max(pane_width + 1, narrowest), widest))

    def _show_workbench(self) -> None:
        self.top_bar.show()
        self._pages.setCurrentWidget(self._workbench)

    def _view_changed(self) -> None:
        self._sidebar_alone = False
        self.arrange()

    def _opened(self) -> None:
        self._sidebar_alone = False
        self.arrange()
        if self._pages.currentWidget() is not self._workbench:
            self.show_view(self.state.selection.view)
        if self._count_with_api:
            self._count_with_api = False
            lazy.call("count with api", self.state, self)

    def _leave_waiting(self) -> None:
        if self._pages.currentWidget() is self._waiting:
            self.show_start_page()

    def _settings_saved(self) -> None:
        state, env = self.state, self.opener.own_env()
        if self._pages.currentWidget() is self._start_page:
            self.show_start_page()
        elif state.source.current and state.source.env.root == env.root and state.source.env != env:
            state.source.open(state.source.current.path, env, state.source.options)
