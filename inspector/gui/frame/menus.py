"""The menu bar and its shortcuts."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from inspector.gui import lazy, theme
from inspector.gui.frame.opener import Opener
from inspector.gui.frame.tabs import VIEWS
from inspector.gui.state.selection import OVERVIEW
from inspector.gui.state.state import State
from inspector.gui.ui_settings import ui_settings

Keys = QKeySequence.StandardKey
_SCHEMES: dict[theme.Scheme | None, str] = {None: "&System", "light": "&Light", "dark": "&Dark"}


def filled_on_demand(title: str, fill: Callable[[QMenu], None], parent: QWidget) -> QMenu:
    menu = QMenu(title, parent)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    return menu


def _add(menu: QMenu, text: str, act: Callable[[], object], *keys: str | Keys) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: act())
    bound = (
        QKeySequence.keyBindings(k) if isinstance(k, Keys) else [QKeySequence(k)] for k in keys
    )
    # A system may bind a standard key to the one given beside it, and twice would be ambiguous.
    action.setShortcuts(list({key.toString(): key for some in bound for key in some}.values()))
    return action


class WindowActions(Protocol):
    """What the menus ask of the main window."""

    def show_view(self, view: str) -> None: ...
    def show_start_page(self) -> None: ...
    def show_settings(self) -> None: ...
    def show_about(self) -> None: ...
    def show_keys(self) -> None: ...
    def toggle_sidebar(self) -> None: ...
    def step_session(self, step: int) -> None: ...
    def save_sandwich(self, kind: str) -> None: ...
    def find_text(self) -> None: ...
    def focus_search(self) -> None: ...
    def arrange(self) -> None: ...


class Menus(QObject):
    """The menu bar, and the menus that the top bar shares with it."""

    def __init__(
        self, window: QMainWindow, actions: WindowActions, state: State, opener: Opener
    ) -> None:
        super().__init__(window)
        self._window, self._actions, self._state, self._opener = window, actions, state, opener
        self._need_source: list[QAction] = []
        self._need_turn: list[QAction] = []
        bar = window.menuBar()
        self.sources = QMenu(window)  # for the top bar's buttons
        self.export = QMenu(window)
        self._file(bar.addMenu("&File"))
        self._view(bar.addMenu("&View"))
        self._go(bar.addMenu("&Go"))
        self._tools(bar.addMenu("&Tools"))
        help_menu = bar.addMenu("&Help")
        _add(help_menu, "&Keyboard Shortcuts", self._actions.show_keys, "F1", "Ctrl+/")
        about = _add(help_menu, "&About Prompt Inspector", self._actions.show_about)
        about.setMenuRole(QAction.MenuRole.AboutRole)
        self._state.source.changed.connect(self._enable)
        self._enable()

    def _file(self, menu: QMenu) -> None:
        window, state, opener = self._window, self._state, self._opener
        _add(self.sources, "Open &Project…", opener.choose_project, Keys.Open)
        _add(self.sources, "&Open File…", opener.choose_file, "Ctrl+Shift+O")
        _add(self.sources, "Open Folder of Re&quests…", opener.choose_requests)
        self.sources.addMenu(filled_on_demand("Open &Recent", opener.fill_recent, window))
        _add(self.sources, "&All Projects", self._actions.show_start_page, "Ctrl+Shift+P")
        self.sources.addSeparator()
        _add(self.sources, "&Demo", opener.open_demo)
        self.sources.addMenu(filled_on_demand("E&xamples", opener.fill_examples, window))
        self._need_turn += [
            _add(
                self.export,
                "&Export Snapshot or Request…",
                partial(lazy.call, "export", state, window),
                "Ctrl+E",
            ),
            _add(
                self.export,
                "Copy Layers as &Markdown",
                partial(lazy.call, "copy markdown", state),
                "Ctrl+Shift+C",
            ),
            _add(self.export, "Save Layers as P&NG…", partial(self._actions.save_sandwich, "png")),
            _add(self.export, "Save Layers as S&VG…", partial(self._actions.save_sandwich, "svg")),
        ]
        for shared in (self.sources, self.export):
            menu.addActions(shared.actions())
            menu.addSeparator()
        settings = _add(menu, "&Settings…", self._actions.show_settings, "Ctrl+,")
        settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        leave = _add(menu, "Q&uit", window.close, "Ctrl+Q", "Ctrl+W")
        leave.setMenuRole(QAction.MenuRole.QuitRole)

    def _view(self, menu: QMenu) -> None:
        show = partial(self._actions.show_view, OVERVIEW)
        self._overview = _add(menu, "&Overview", show, "Ctrl+0")
        for number, (view, (title, *_)) in enumerate(VIEWS.items(), 1):
            show = partial(self._actions.show_view, view)
            self._need_source.append(_add(menu, f"&{title}", show, f"Ctrl+{number}"))
        menu.addSeparator()
        self.sidebar = _add(menu, "Side&bar", self._actions.toggle_sidebar, "Ctrl+B")
        self.strip = _add(menu, "Turn &Strip", self._actions.arrange, "Ctrl+J")
        for switch in (self.sidebar, self.strip):
            switch.setCheckable(True)
            switch.setChecked(True)
        menu.addMenu(filled_on_demand("&Appearance", _fill_schemes, self._window))
        menu.addSeparator()
        self._need_source.append(_add(menu, "&Refresh", self._state.source.refresh, "F5", "Ctrl+R"))

    def _go(self, menu: QMenu) -> None:
        state = self._state
        self._need_source += [
            _add(menu, "&Find", self._actions.find_text, Keys.Find),
            _add(menu, "&Search for a Sentence", self._actions.focus_search, "Ctrl+K"),
        ]
        menu.addSeparator()
        self._need_turn += [
            _add(
                menu,
                "&Previous Turn",
                lambda: state.selection.select_turn(state.selection.turn - 1),
                "Ctrl+[",
                "Alt+Left",
            ),
            _add(
                menu,
                "&Next Turn",
                lambda: state.selection.select_turn(state.selection.turn + 1),
                "Ctrl+]",
                "Alt+Right",
            ),
            _add(menu, "F&irst Turn", lambda: state.selection.select_turn(1), "Alt+Home"),
            _add(menu, "&Last Turn", self._last_turn, "Alt+End"),
        ]
        menu.addSeparator()
        self._need_turn += [
            _add(menu, "Previous Cache Miss", partial(self._go_to_miss, False), "Shift+F8"),
            _add(menu, "Next Cache &Miss", partial(self._go_to_miss, True), "F8"),
        ]
        menu.addSeparator()
        self._need_source += [
            _add(
                menu,
                "Previous Session in the List",
                partial(self._actions.step_session, -1),
                "Ctrl+PgUp",
            ),
            _add(
                menu,
                "N&ext Session in the List",
                partial(self._actions.step_session, 1),
                "Ctrl+PgDown",
            ),
        ]

    def _go_to_miss(self, later: bool) -> None:
        """Past the last miss it starts again, since a session opens on its last turn."""
        state, report = self._state, self._state.results.cache_report
        missed = [turn.turn for turn in report.turns if turn.miss] if report else []
        if missed:
            turn = state.selection.turn
            at = bisect_right(missed, turn) if later else bisect_left(missed, turn) - 1
            state.selection.select_turn(missed[at % len(missed)])
        elif report:
            state.notifications.notify("No turn missed the cache.")

    def _tools(self, menu: QMenu) -> None:
        state, window = self._state, self._window
        self._dry_run = _add(
            menu, "Start a &Dry Run…", partial(lazy.call, "dry run", state, window)
        )
        count = partial(lazy.call, "count with api", state, window)
        self._need_turn.append(_add(menu, "&Count with the API…", count))
        self._undo = _add(menu, "&Undo Last Fix", self._undo_fix)

    def _undo_fix(self) -> None:
        if project := self._state.listing.project:
            self._state.fixing.undo(os.path.realpath(project))

    def _last_turn(self) -> None:
        if self._state.source.timeline:
            self._state.selection.select_turn(len(self._state.source.timeline.requests))

    def _enable(self) -> None:
        for action in self._need_source:
            action.setEnabled(self._state.source.timeline is not None)
        for action in self._need_turn:
            action.setEnabled(self._state.selection.turn > 0)
        self._overview.setEnabled(self._state.listing.project is not None)
        self._undo.setEnabled(self._state.listing.project is not None)
        self._dry_run.setEnabled(self._state.listing.project is not None)


def _fill_schemes(menu: QMenu) -> None:
    for scheme, title in _SCHEMES.items():
        action = _add(menu, title, partial(_choose_scheme, scheme))
        action.setCheckable(True)
        action.setChecked(scheme == theme.changes().chosen)


def _choose_scheme(scheme: theme.Scheme | None) -> None:
    ui_settings().setValue("theme", scheme or "system")
    theme.apply(scheme)
