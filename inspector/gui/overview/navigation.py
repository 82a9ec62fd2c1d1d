"""Where the Overview's links and buttons lead."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from inspector.features.fixes.project import Project
from inspector.features.fixes.sources import find_fix
from inspector.features.overview.problem import Problem
from inspector.features.usage.causes import CauseKind, CostCause
from inspector.gui.fixes.dialog import FixDialog
from inspector.gui.instructions.store import VerdictStore
from inspector.gui.state.state import State
from inspector.model.fixes import Fix

_VIEWS: dict[CauseKind, str] = {"misses": "turns", "carried": "layers", "start": "layers"}


class Navigator(QObject):
    """Opens a cause's turn or layer, a problem's file, and the preview of a fix."""

    def __init__(self, state: State, page: QWidget) -> None:
        super().__init__(page)
        self._state, self._page = state, page
        self._place: tuple[int, int, int] | None = None  # of the layer that is still to be shown
        state.results.turn_view_changed.connect(self._show_layer)

    @property
    def _folder(self) -> str:
        return self._state.listing.project or ""

    def show_cause(self, cause: CostCause) -> None:
        def show() -> None:
            self._state.selection.show_view(_VIEWS.get(cause.kind, "cost"))
            self._place = cause.place
            self._show_layer()

        assert cause.transcript
        self._open(cause.transcript, cause.turn, show)

    def show_problem(self, problem: Problem) -> None:
        self.show_file(problem.file, problem.line, problem.transcript, problem.turn)

    def show_file(
        self,
        file: str | None,
        line: int | None = None,
        transcript: str | None = None,
        turn: int | None = None,
    ) -> None:
        """Show a file's verdict in a session, by default the next one."""
        state = self._state
        if file:
            show = partial(VerdictStore.of(state).show_file, file, line)
        else:
            show = partial(state.selection.show_view, "instructions")
        self._open(transcript or self._folder, turn, show)

    def preview(self, fixes: Sequence[Fix], together: bool = False) -> None:
        """Offer a choice among these fixes, or all of them `together`.

        Each is worked out afresh, but keeps the change in tokens that the sessions showed.
        """

        def find(project: Project) -> Iterator[Fix]:
            for shown in fixes:
                if fix := find_fix(project, shown.id):
                    yield replace(fix, token_delta=shown.token_delta)

        state = self._state
        project = partial(Project, self._folder, state.source.env, state.source.options)
        FixDialog(state, self._page, project, find, together).open()

    def _open(self, path: str, turn: int | None, then: Callable[[], object]) -> None:
        source = self._state.source
        source.open(path, options=source.options, turn=turn, then=then)

    def _show_layer(self) -> None:
        if self._place and (shown := self._state.results.turn_view):
            places = [layer.place for layer in shown.counted.layers]
            place, self._place = self._place, None
            if place in places:
                self._state.selection.show_layer(places.index(place))
