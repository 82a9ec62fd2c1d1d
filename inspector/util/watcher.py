"""File events, boiled down to "something that matters has changed"."""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

from inspector.model.watched import Watched
from inspector.util.filesystem import Disk
from inspector.util.folder_events import Change, FolderEvents, Watch
from inspector.util.storage import changed_since

if sys.platform == "linux":
    from inspector.util.inotify_events import InotifyEvents as SystemEvents
else:
    from inspector.util.folder_events import TreeEvents as SystemEvents

_QUIET_SECONDS = 0.03
_LONGEST_WAIT_SECONDS = 0.3  # A transcript may never fall quiet.
_MAX_LINKS = 40
_MAX_SEARCHED = 4000  # Older Linux systems allow 8,192 watches, for all of a user's programs.
_STARTED = time.time_ns()  # before anything was read


class Watcher:
    """Calls `on_change`, on a thread of its own, once a burst of changes has settled.

    After each change, read again and pass the new paths to `watch`.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._watches: dict[Watch, Callable[[], None]] = {}
        self._paths = self._folders = self._searched = self._names = frozenset[str]()
        self._gone: set[str] = set()
        self._resolved: Watched | None = None  # None once a path may lead somewhere else
        self._dirty = threading.Event()
        self._closed = False
        self._lock = threading.Lock()
        self._debouncer = threading.Thread(target=self._debounce, name="watcher", daemon=True)
        self.problem: str | None = None  # why some changes will be missed
        self.folder_count = 0
        self._events: FolderEvents = SystemEvents(self._changed)
        self._debouncer.start()

    def watch(self, watched: Watched) -> None:
        """Follow these paths in place of the earlier ones."""
        if watched == self._resolved and not self.problem:
            return
        self._resolved = watched
        disk = Disk()
        # A path is quick to resolve once its folder has been.
        paths = sorted(watched.files | watched.folders, key=len)
        files = {place for path in paths for place in _places(path, disk)}
        folders = set(map(disk.real, watched.folders))
        searched = sorted(watched.searched, key=lambda folder: folder.count(os.sep))[:_MAX_SEARCHED]
        # A folder above a path matters too: it may appear, go or be renamed.
        above: set[str] = set()
        for path in files:
            while (path := os.path.dirname(path)) not in above:
                above.add(path)
        holding = {*folders, *searched, *map(os.path.dirname, files)}
        with self._lock:
            if self._closed:
                return
            self._paths = frozenset(map(_key, files | above))
            self._folders = frozenset(map(_key, folders))
            self._searched, self._names = frozenset(map(_key, searched)), watched.names
            existing = set(filter(os.path.isdir, holding | above))
            self.folder_count = len(existing)
            added = self._reschedule(self._events.plan(existing & holding, existing - holding))
        # What was not watched until now may have changed since it was read.
        if added and any(changed_since(path, _STARTED) for path in (*files, *searched)):
            self._changed(None)

    def _reschedule(self, wanted: set[Watch]) -> bool:
        """Returns whether any watch was added."""
        gone, self._gone = tuple(os.path.join(path, "") for path in self._gone.copy()), set()
        for watch in list(self._watches):
            if watch not in wanted or os.path.join(watch.folder, "").startswith(gone):
                with suppress(KeyError, OSError):
                    self._watches.pop(watch)()
        self.problem, added = None, False
        # If watches run out, the deepest folders go without.
        for watch in sorted(
            wanted - self._watches.keys(), key=lambda one: one.folder.count(os.sep)
        ):
            try:
                self._watches[watch] = self._events.add(watch)
                added = True
            except (OSError, RuntimeError) as error:
                code = getattr(error, "errno", errno.EMFILE)
                if code in (errno.ENOSPC, errno.EMFILE):
                    self.problem = (
                        "The system has run out of file watches, so some changes will be missed."
                    )
        return added

    def _changed(self, change: Change | None) -> None:
        if change is None or self._matters(change):
            if change is None or not change.only_content:
                self._resolved = None
            if change and change.is_folder:
                self._gone.add(change.path)  # A watch does not survive its folder's replacement.
            self._dirty.set()

    def _matters(self, change: Change) -> bool:
        folder, name = os.path.split(path := _key(change.path))
        if path in self._paths or folder in self._folders:
            return True
        is_new = folder in self._searched and not change.only_content
        return is_new and (change.is_folder or any(part in name for part in self._names))

    def _debounce(self) -> None:
        while self._dirty.wait() and not self._closed:
            deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
            self._dirty.clear()
            while time.monotonic() < deadline and self._dirty.wait(_QUIET_SECONDS):
                self._dirty.clear()
            if self._closed:
                return
            self._on_change()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._dirty.set()
        self._events.close()
        self._debouncer.join()


def _key(path: str) -> str:
    """Letter case is ignored: on many disks it is, and elsewhere a near miss is worth a look."""
    return path.casefold()


def _places(path: str, disk: Disk) -> Iterable[str]:
    """The aliases of a path. Most paths pass through no link, which is quick to tell."""
    return (path,) if disk.real(path) == path else _aliases(path, disk)


def _aliases(path: str, disk: Disk) -> Iterator[str]:
    """The real place of a path, and of every link on the way to it."""
    waiting, seen = [path], set[str]()
    while waiting and len(seen) < _MAX_LINKS:
        if (current := waiting.pop()) in seen:
            continue
        seen.add(current)
        real = disk.resolve(current)
        yield real
        if real != current:
            for step in (PurePath(current), *PurePath(current).parents):
                with suppress(OSError):
                    target = os.readlink(step)
                    folder = disk.resolve(str(step.parent))
                    yield os.path.join(folder, step.name)
                    waiting.append(os.path.join(folder, target))
