"""Events in many folders at once, with few threads, on each system."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from watchdog import events

from inspector.util.filesystem import is_inside, parents


class Change(NamedTuple):
    """An event on one path."""

    path: str
    is_folder: bool
    only_content: bool  # the path itself neither appeared nor went


# Is given None when events were lost.
ChangeListener = Callable[[Change | None], None]


class Watch(NamedTuple):
    """A folder to follow, and whether that is done by polling."""

    folder: str
    polled: bool = False


class FolderEvents(ABC):
    """Reports the changes in some folders to a listener, on a thread of its own."""

    def __init__(self, listener: ChangeListener) -> None:
        self.listener = listener

    @abstractmethod
    def plan(self, folders: set[str], ancestors: set[str]) -> set[Watch]:
        """The watches that cover these folders, and those that only lead to them."""

    @abstractmethod
    def add(self, watch: Watch) -> Callable[[], None]:
        """Start a watch, and return the function that ends it. Raises OSError."""

    @abstractmethod
    def close(self) -> None: ...


class TreeEvents(FolderEvents, events.FileSystemEventHandler):
    """Events on macOS and Windows, where one watch covers all that lies below a folder.

    A watch on the home folder or above it would report most of the disk, so those are polled.
    """

    # Reads are events too; leaving them out keeps a reload from triggering itself.
    _EVENTS = (
        events.FileCreatedEvent,
        events.FileModifiedEvent,
        events.FileAttribEvent,
        events.DirAttribEvent,
        events.FileDeletedEvent,
        events.FileMovedEvent,
        events.DirCreatedEvent,
        events.DirDeletedEvent,
        events.DirMovedEvent,
        events.EventsLostEvent,
    )

    def __init__(self, listener: ChangeListener) -> None:
        from watchdog.observers import Observer
        from watchdog.observers.polling import PollingObserver

        super().__init__(listener)
        self._observers = {False: Observer(), True: PollingObserver()}
        for observer in self._observers.values():
            observer.start()

    def plan(self, folders: set[str], ancestors: set[str]) -> set[Watch]:
        home = os.path.realpath(os.path.expanduser("~"))
        trees = {f for f in folders if not is_inside(home, f) and f != os.path.dirname(f)}
        return {
            Watch(folder, polled=folder not in trees)
            for folder in folders | ancestors
            if trees.isdisjoint(parents(folder)[:-1])
        }

    def add(self, watch: Watch) -> Callable[[], None]:
        observer, wanted = self._observers[watch.polled], list(self._EVENTS)
        added = observer.schedule(
            self, watch.folder, recursive=not watch.polled, event_filter=wanted
        )
        return partial(observer.unschedule, added)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self.listener(None)
        edited = isinstance(event, events.FileModifiedEvent | events.FileAttribEvent)
        for path in filter(None, (event.src_path, event.dest_path)):
            self.listener(Change(os.fsdecode(path), event.is_directory, edited))

    def close(self) -> None:
        for observer in self._observers.values():
            observer.stop()
            observer.join()
