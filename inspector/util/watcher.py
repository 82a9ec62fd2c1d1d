"""File events, boiled down to "something that matters has changed"."""

import errno
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from inspector.model.watched import Watched

_QUIET_SECONDS = 0.03
_LONGEST_WAIT_SECONDS = 0.3  # A transcript may never fall quiet.
_MAX_LINKS = 40
# Reads are events too; leaving them out keeps a reload from triggering itself.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change`, on a thread of its own, once a burst of changes has settled.

    After each change, read again and pass the new paths to `watch`.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._observer = Observer()
        self._watches: dict[str, ObservedWatch] = {}
        self._paths: frozenset[str] = frozenset()
        self._folders: frozenset[str] = frozenset()
        self._gone: set[str] = set()
        self._resolved: Watched | None = None  # None once a path may lead somewhere else
        self._dirty = threading.Event()
        self._closed = False
        self._lock = threading.Lock()
        self._debouncer = threading.Thread(target=self._debounce, name="watcher", daemon=True)
        self.problem: str | None = None  # why some changes will be missed
        self._observer.start()
        self._debouncer.start()

    @property
    def folder_count(self) -> int:
        return len(self._watches)

    def watch(self, watched: Watched) -> None:
        """Follow these paths in place of the earlier ones."""
        if watched == self._resolved and not self.problem:
            return
        self._resolved = watched
        files = set(_places(watched.files))
        folders = {os.path.realpath(path) for path in watched.folders}
        files.update(alias for path in watched.folders for alias in _aliases(path))
        # A folder above a path matters too: it may appear, go or be renamed.
        above: set[str] = set()
        for path in files:
            while (path := os.path.dirname(path)) not in above:
                above.add(path)
        with self._lock:
            if self._closed:
                return
            self._paths = frozenset(map(_key, files | above))
            self._folders = frozenset(map(_key, folders))
            self._reschedule({folder for folder in above | folders if os.path.isdir(folder)})

    def _reschedule(self, wanted: set[str]) -> None:
        gone, self._gone = self._gone, set()
        for folder in list(self._watches):
            if folder not in wanted or any(PurePath(folder).is_relative_to(path) for path in gone):
                with suppress(KeyError, OSError):
                    self._observer.unschedule(self._watches.pop(folder))
        self.problem = None
        known = len(self._watches)
        for folder in wanted - self._watches.keys():
            try:
                self._watches[folder] = self._observer.schedule(self, folder, event_filter=_EVENTS)
            except (OSError, RuntimeError) as error:
                code = getattr(error, "errno", errno.EMFILE)
                if code in (errno.ENOSPC, errno.EMFILE):
                    self.problem = (
                        "The system has run out of file watches, so some changes will be missed."
                    )
        if len(self._watches) > known:
            # The new folders may have changed between the reading and now.
            self._resolved = None
            self._dirty.set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        if isinstance(event, events.EventsLostEvent) or any(map(self._matters, paths)):
            if not isinstance(event, events.FileModifiedEvent):
                self._resolved = None
            if event.is_directory:
                self._gone.update(paths)  # A watch does not survive its folder's replacement.
            self._dirty.set()

    def _matters(self, path: str) -> bool:
        return _key(path) in self._paths or os.path.dirname(_key(path)) in self._folders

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
        self._observer.stop()
        self._observer.join()
        self._debouncer.join()


def _key(path: str) -> str:
    """Letter case is ignored: on many disks it is, and elsewhere a near miss is worth a look."""
    return path.casefold()


def _places(paths: Iterable[str]) -> Iterator[str]:
    """The aliases of many paths, most of which share a folder and are no links."""
    real_folders: dict[str, str] = {}
    for path in paths:
        folder, name = os.path.split(path)
        if folder not in real_folders:
            real_folders[folder] = os.path.realpath(folder)
            if real_folders[folder] != folder:
                yield from _aliases(folder)
        if os.path.islink(path):
            yield from _aliases(path)
        else:
            yield os.path.join(real_folders[folder], name)


def _aliases(path: str) -> Iterator[str]:
    """The real place of a path, and of every link on the way to it."""
    waiting, seen = [path], set[str]()
    while waiting and len(seen) < _MAX_LINKS:
        if (current := waiting.pop()) in seen:
            continue
        seen.add(current)
        real = os.path.realpath(current)
        yield real
        if real != current:
            for step in (PurePath(current), *PurePath(current).parents):
                with suppress(OSError):
                    target = os.readlink(step)
                    folder = os.path.realpath(step.parent)
                    yield os.path.join(folder, step.name)
                    waiting.append(os.path.join(folder, target))
