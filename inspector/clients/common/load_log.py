"""What a loader has read, sent and skipped so far."""

import os

from inspector.model.errors import InputError
from inspector.model.load_result import Scope, SearchStep, SentFile, SkippedFile
from inspector.model.watched import Watched
from inspector.util.filesystem import FileSystem, parents
from inspector.util.storage import MIB

LARGEST_FILE = 64 * MIB
_FAULTS = {"folder": "not-a-file", "special": "not-a-file"}


class LoadLog:
    """The record of one prediction: its files, the places tried and the paths to watch."""

    def __init__(self, files: FileSystem) -> None:
        self.files = files
        self.sent: list[SentFile] = []
        self.skipped: dict[str, SkippedFile] = {}
        self.walk: list[SearchStep] = []
        self._tried: set[str] = set()
        self._listed: set[str] = set()
        self._contents: dict[str, bytes | None] = {}

    @property
    def watched(self) -> Watched:
        return Watched(frozenset(self._tried), frozenset(self._listed))

    def exists(self, path: str) -> bool:
        """Whether anything is at a path. From now on, the path is watched."""
        self._tried.add(path)
        if self.files.state(path) == "absent":
            return False
        self._tried.add(self.files.real(path))
        return True

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder. From now on, the folder is watched."""
        self._listed.add(folder)
        return sorted(self.files.names(folder))

    def content(self, path: str) -> bytes | None:
        """A file's bytes, or None for anything but a regular file that can be read."""
        if path not in self._contents:
            content = None
            if self.exists(path) and self.files.state(path) == "file":
                try:
                    content = self.files.read(path, LARGEST_FILE)
                except OSError:
                    pass
                else:
                    if content is None:
                        limit = f"it is larger than the limit of {LARGEST_FILE // MIB} MiB"
                        raise InputError(limit, path)
            self._contents[path] = content
        return self._contents[path]

    def text(self, path: str) -> str | None:
        content = self.content(path)
        return None if content is None else content.decode(errors="replace")

    def fault(self, path: str) -> str | None:
        """The reason code for what exists at a path and yet cannot be read."""
        state = self.files.state(path)
        if state == "file":
            return "unreadable" if self.content(path) is None else None
        return None if state == "absent" else _FAULTS.get(state, state)

    def project_root(self, folder: str, markers: list[str]) -> str | None:
        """The nearest folder, at or above this one, that holds one of the markers."""
        for above in reversed(parents(folder)):
            for marker in markers:
                path = os.path.join(above, marker)
                # A `.git` folder changes all the time, so only its absence is watched.
                if self.files.state(path) == "folder" or self.exists(path):
                    return above
        return None

    def send(self, file: SentFile, folder: str) -> None:
        self.sent.append(file)
        self.step(file.path, file.scope, folder, "sent", file.importer, file.read)

    def skip(self, file: SkippedFile, scope: Scope, folder: str) -> None:
        self.skipped.setdefault(file.path, file)
        self.step(file.path, scope, folder, file.reason, file.importer)

    def step(
        self,
        path: str,
        scope: Scope,
        folder: str,
        outcome: str = "absent",
        importer: str | None = None,
        read: str | None = None,
    ) -> None:
        self.walk.append(
            SearchStep(
                path=path, scope=scope, folder=folder, outcome=outcome, importer=importer, read=read
            )
        )
