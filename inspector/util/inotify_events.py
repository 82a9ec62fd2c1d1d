"""Folder events on Linux.

watchdog's observer starts a thread for each folder, so this uses the inotify class beneath it.
"""

import os
from collections.abc import Callable
from functools import partial

from watchdog.observers.inotify_c import CallbackId, InotifyEvent, InotifyFD, Mask, WatchDescriptor
from watchdog.observers.inotify_c import InotifyConstants as Flags

from inspector.util.folder_events import Change, ChangeListener, FolderEvents, Watch

_EDITS = Flags.IN_MODIFY | Flags.IN_ATTRIB
_MASK = Mask(_EDITS | Flags.IN_CREATE | Flags.IN_DELETE | Flags.IN_MOVED_FROM | Flags.IN_MOVED_TO)


class InotifyEvents(FolderEvents):
    """One inotify watch for each folder, all served by the same two threads."""

    def __init__(self, listener: ChangeListener) -> None:
        super().__init__(listener)
        self._inotify = InotifyFD()
        self._inotify.start()

    def plan(self, folders: set[str], ancestors: set[str]) -> set[Watch]:
        return set(map(Watch, folders | ancestors))

    def add(self, watch: Watch) -> Callable[[], None]:
        folder = _Folder(watch.folder, self.listener)
        key = CallbackId(id(folder))
        descriptor = self._inotify.add_callback(os.fsencode(watch.folder), _MASK, folder, key)
        return partial(self._inotify.remove_callbacks, [(descriptor, key)])

    def close(self) -> None:
        self._inotify.stop()
        self._inotify.join()


class _Folder:
    def __init__(self, path: str, listener: ChangeListener) -> None:
        self._path = path
        self._listener = listener

    def on_event(self, event: InotifyEvent) -> None:
        if event.name:  # The folder's parent reports what happens to the folder itself.
            path = os.path.join(self._path, os.fsdecode(event.name))
            edited = bool(event.mask & _EDITS) and not event.is_directory
            self._listener(Change(path, event.is_directory, edited))

    def on_events_lost(self) -> None:
        self._listener(None)

    def on_watch_deleted(self, wd: WatchDescriptor) -> None:
        pass

    def on_queue_overflow(self) -> None:
        pass
