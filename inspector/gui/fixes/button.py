"""The Fix button, for any place in the window that shows something an edit can cure."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.features.fixes.preview import Preview, confirmed
from inspector.features.fixes.project import Project
from inspector.features.fixes.sources import find_fix
from inspector.gui.fixes.dialog import FixDialog
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import tooltip
from inspector.model.fixes import Fix
from inspector.model.timeline import Progress

# Gives the fixes to choose from, best first. It runs on a thread.
FindFixes = Callable[[Project], Iterable[Fix]]


def with_ids(*ids: str) -> FindFixes:
    return lambda project: filter(None, (find_fix(project, fix_id) for fix_id in ids))


class FixButton(QWidget):
    """A button that opens the preview. It appears only once the proof confirms a fix.

    For example: `FixButton(state, cwd, with_ids(saving.fix_id), "Turn off…")`.
    """

    offered = Signal()

    def __init__(self, state: State, cwd: str, find: FindFixes, caption: str = "Fix…") -> None:
        super().__init__()
        self._state, self._find = state, find
        self._project = partial(Project, cwd, state.source.env, state.source.options)
        self._job = Job(self)
        self.button = button(caption, self._open, "primary")
        self.setLayout(row(self.button))
        self.button.hide()

    def showEvent(self, event: QShowEvent) -> None:
        find, new_project = self._find, self._project

        def first(progress: Progress) -> Preview | None:
            project = new_project()
            return next(confirmed(project, _until_cancelled(find(project), progress)), None)

        if self.button.isHidden():
            # Whatever keeps the project from loading is reported by the view around the button.
            self._job.start(first, self._offer, lambda _: None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._job.cancel()

    def _offer(self, preview: Preview | None) -> None:
        if preview:
            self.button.setAccessibleName(f"Preview the fix: {preview.fix.title}")
            self.button.setToolTip(tooltip(preview.fix.title))
            self.button.show()
            self.offered.emit()

    def _open(self) -> None:
        FixDialog(self._state, self, self._project, self._find).open()


def _until_cancelled(fixes: Iterable[Fix], progress: Progress) -> Iterator[Fix]:
    for fix in fixes:
        progress(0, 0)
        yield fix
