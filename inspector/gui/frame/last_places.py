"""Where the user left each project, so that it opens there again."""

import os

from msgspec.structs import replace
from PySide6.QtCore import QObject

from inspector.gui.frame.tabs import VIEWS
from inspector.gui.state.selection import OVERVIEW
from inspector.gui.state.state import State
from inspector.gui.ui_settings import ui_settings
from inspector.model.blocks import text_digest
from inspector.model.environment import Environment, Options


class LastPlaces(QObject):
    """Remembers each project's page or tab, and its open session."""

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.remembers = True
        self._state = state
        state.source.changed.connect(self._remember)
        state.selection.view_changed.connect(self._remember)

    def open(
        self,
        path: str,
        env: Environment,
        options: Options,
        turn: int | None = None,
        view: str | None = None,
    ) -> None:
        """Open a source. A project with nothing else asked for opens where it was left."""
        is_project = os.path.isdir(path) and not options.requests
        if is_project and not (view or turn) and replace(options, client=None) == Options():
            view, session = _left_at(path, options.client)
            path = session if os.path.isfile(session) else path
        self._state.source.open(path, env, options, turn, lambda: self._show(view))

    def _show(self, view: str | None) -> None:
        if view and (view != OVERVIEW or self._state.listing.project):
            self._state.selection.show_view(view)

    def _remember(self) -> None:
        state, selection = self._state, self._state.selection
        timeline, project = state.source.timeline, state.listing.project
        if self.remembers and timeline and project:
            # A session from a subfolder or a worktree would open as a project of its own.
            is_session = timeline.kind.append_only and timeline.cwd == project
            session = timeline.path if is_session and not selection.overview else ""
            place = [OVERVIEW if selection.overview else selection.view, session]
            # Without --for, a project opens on whichever client's session was open last.
            for key in {_key(project, None), _key(project, state.source.options.client)}:
                if ui_settings().value(key) != place:
                    ui_settings().setValue(key, place)


def _key(project: str, client: str | None) -> str:
    return "places/" + text_digest(f"{client or ''} {os.path.realpath(project)}")[:16]


def _left_at(project: str, client: str | None) -> tuple[str, str]:
    """The view and the session. The first time, a project opens on its next session's layers."""
    match ui_settings().value(_key(project, client)):
        case [str(view), str(session)] if view in (OVERVIEW, *VIEWS):
            return view, session
    return "layers", ""
