"""Applying and undoing fixes. The writing outlives the dialog or the window that asked for it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from inspector.gui.jobs import WriteJob
from inspector.gui.state.notifications import Notifications
from inspector.gui.state.source import SourceLoader
from inspector.model.errors import AppError

if TYPE_CHECKING:
    from inspector.features.fixes.preview import Preview


class Fixing(QObject):
    """Writes the fixes that the user confirms, and remembers the last one for Undo."""

    applied = Signal(object)  # the Preview
    undone = Signal()

    def __init__(self, source: SourceLoader, notifications: Notifications) -> None:
        super().__init__(source)
        self._source, self._notifications = source, notifications
        self._job = WriteJob(self, "Writing")
        self._last: tuple[str, int] | None = None  # a project, and its entry in the journal

    def apply(
        self,
        cwd: str,
        preview: "Preview",
        done: Callable[[], object],
        failed: Callable[[AppError], object],
    ) -> None:
        """Write exactly what a preview showed. It fails if a file has changed since."""
        from inspector.features.fixes.selection import apply

        def written(number: int) -> None:
            self._last = cwd, number
            done()
            self.applied.emit(preview)
            self._source.refresh()

        self._job.start(lambda _: apply(cwd, [preview]), written, failed)

    def undo_last(self) -> None:
        """Take back the fix that this window applied last."""
        if self._last:
            self.undo(*self._last)

    def undo(self, cwd: str, number: int | None = None) -> None:
        """Take back one of a project's fixes, by default the latest, whoever applied it."""
        from inspector.features.fixes import journal

        def written(entry: journal.Entry) -> None:
            self._last = None
            self.undone.emit()
            self._notifications.notify(f"Undone: {'; '.join(entry.titles.values())}")
            self._source.refresh()

        self._job.start(lambda _: journal.undo(cwd, number), written, self._notifications.report)

    def recover(self) -> None:
        """Take back a fix whose writing was interrupted."""

        def work(_progress: object) -> str:
            from inspector.features.fixes import journal

            return journal.RECOVERED if journal.recover() else ""

        def done(message: str) -> None:
            if message:
                self._notifications.notify(message)
                self._source.refresh()

        self._job.start(work, done, self._notifications.report)
