"""The banners above the page."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from inspector.gui import text as wording
from inspector.gui.jobs import activity
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Banner, column
from inspector.gui.widgets.desktop import copy_text, open_in_editor
from inspector.model.errors import AppError, InputError, UnexpectedError

if TYPE_CHECKING:
    from inspector.features.fixes.preview import Preview


class Messages(QWidget):
    """The banners for bugs, errors, applied fixes and stale answers."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.error = Banner("danger", closable=True)
        self.stale = Banner("warning")
        self.unwatched = Banner("warning")
        self._open = self.stale.add_action("Open file", self._open_problem)
        self.refresh = self.unwatched.add_action("Refresh", state.source.refresh)
        self.bug = Banner("danger", closable=True)
        self._details = ""
        self.copy_details = self.bug.add_action("Copy details", lambda: copy_text(self._details))
        self.fixed = Banner("success", closable=True)
        self.undo = self.fixed.add_action("Undo", self._undo)
        self._banners = (self.bug, self.error, self.fixed, self.stale, self.unwatched)
        self.setLayout(column(*self._banners, margins=(12, 0, 12, 8), spacing=6))
        self.hide()
        self.error.dismissed.connect(self._fit)
        self.fixed.dismissed.connect(self._fit)
        state.fixing.applied.connect(self._applied)
        state.fixing.undone.connect(self._undone)
        state.notifications.reported.connect(self._report)
        activity().failed.connect(self._failed)
        activity().crashed.connect(self._crashed)
        self.bug.dismissed.connect(self._fit)
        state.source.problem_changed.connect(self.error.hide)
        state.source.problem_changed.connect(self._show_problems)
        state.watching.status_changed.connect(self._show_problems)

    def _applied(self, preview: "Preview") -> None:
        self.fixed.show_message(f"Fixed. {preview.result}")
        self._fit()

    def _undo(self) -> None:
        self._undone()  # At once, so that a double click does not ask twice.
        self._state.fixing.undo_last()

    def _undone(self) -> None:
        self.fixed.hide()
        self._fit()

    def _crashed(self, error: UnexpectedError) -> None:
        self._details = error.details
        self.bug.show_message(f"{error.cause}.", wording.REPORT_BUG)
        self._fit()

    def _report(self, error: AppError) -> None:
        if isinstance(error, UnexpectedError):
            return  # It has a banner of its own.
        self.error.show_message("", wording.failure(error, self._state.source.env.home))
        self._fit()

    def _failed(self, error: AppError) -> None:
        if self._state.source.problem is None:  # Else that is the cause, and it has been said.
            self._report(error)

    def _show_problems(self) -> None:
        state, problem = self._state, self._state.source.problem
        if problem:
            self.stale.show_message(
                wording.failure(problem, state.source.env.home), wording.KEPT_OPEN
            )
            self._open.setVisible(problem.line is not None)
        else:
            self.stale.hide()
        if state.watching.problem:
            self.unwatched.show_message(state.watching.problem, wording.UNWATCHED)
        else:
            self.unwatched.hide()
        self._fit()

    def _fit(self) -> None:
        self.setVisible(any(not banner.isHidden() for banner in self._banners))

    def _open_problem(self) -> None:
        if (problem := self._state.source.problem) and problem.path:
            try:
                open_in_editor(problem.path, problem.line)
            except InputError as error:
                self._report(error)
