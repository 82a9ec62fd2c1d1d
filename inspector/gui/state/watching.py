"""File changes, as a signal on the GUI thread."""

from __future__ import annotations

from functools import reduce
from operator import or_
from threading import Lock

from PySide6.QtCore import QObject, Qt, Signal

from inspector.gui.jobs import Job
from inspector.model.watched import Watched
from inspector.util.watcher import Watcher


class FileWatching(QObject):
    """Watches the paths that each part of the window asks for."""

    changed = Signal()
    status_changed = Signal()
    _dirty = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folders = 0
        self.problem: str | None = None  # why some changes will be missed
        self._wanted: dict[str, Watched] = {}
        self._watcher: Watcher | None = None
        self._closed = False
        self._lock = Lock()
        self._job = Job(self)
        self._dirty.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    def follow(self, owner: str, watched: Watched) -> None:
        """Call it after each reading, even with the same paths: folders come and go."""
        self._wanted[owner] = watched
        self._apply()

    def keep_only(self, *owners: str) -> None:
        self._wanted = {owner: self._wanted[owner] for owner in owners if owner in self._wanted}
        if self._watcher:
            self._apply()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._watcher:
            self._watcher.close()

    def _apply(self) -> None:
        watched = reduce(or_, self._wanted.values(), Watched())
        self._job.start(lambda _: self._watch(watched), self._applied)

    def _watch(self, watched: Watched) -> tuple[int, str | None]:

        with self._lock:
            if self._closed:
                return 0, None
            self._watcher = self._watcher or Watcher(self._dirty.emit)
        self._watcher.watch(watched)
        return self._watcher.folder_count, self._watcher.problem

    def _applied(self, status: tuple[int, str | None]) -> None:
        self.folders, self.problem = status
        self.status_changed.emit()
