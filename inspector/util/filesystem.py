"""The one way in which the loader reads. Answers are kept, so one prediction sees one state."""

import errno
import os
import re
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Literal

from inspector.util.priority import give_way

PathState = Literal["file", "folder", "special", "absent", "broken-link", "unreadable"]
MOST_LINKS = 40  # in one path, as on Linux
_LONG_PATH_PREFIX = "\\\\?\\"  # Windows puts it before a link's absolute target
_ENDS_DROPPED = re.compile(r"[. ](?:\\|$)")


def is_inside(path: str, folder: str) -> bool:
    """The folder itself counts."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def parents(path: str) -> list[str]:
    """The folders from the root down to the path itself."""
    chain = [path]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain[::-1]


def forward_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def follow_links(path: str, target_of: Callable[[str], str | None]) -> str:
    """The path with every link followed. `target_of` is asked about paths in real folders only."""
    done, links = "", 0
    rest = list(reversed(PurePath(path).parts))
    while rest:
        step = os.path.normpath(os.path.join(done, rest.pop()))
        target = target_of(step) if links < MOST_LINKS else None
        if target is None:
            done = step
        else:
            links += 1
            rest += reversed(PurePath(target.removeprefix(_LONG_PATH_PREFIX)).parts)
    return done


def with_capital_drive(path: str) -> str:
    """Windows takes `c:\\` and `C:\\` for the same drive, and some editors use the first."""
    return path[0].upper() + path[1:] if path[1:3] in (":\\", ":/") else path


class FileSystem(ABC):
    """Read access to files, on the disk or elsewhere. Takes absolute, normalised paths."""

    def __init__(self) -> None:
        self._states: dict[str, PathState] = {}
        self._reals: dict[str, str] = {}
        self._spellings: dict[str, dict[str, bool]] = {}

    @abstractmethod
    def mode(self, path: str) -> int:
        """The `st_mode` of what the path leads to. Raises OSError."""

    @abstractmethod
    def link_target(self, path: str) -> str | None:
        """What a link points at. None unless the path itself is a link."""

    @abstractmethod
    def resolve(self, path: str) -> str:
        """The path with every link followed, as far as the path exists."""

    @abstractmethod
    def entries(self, folder: str) -> dict[str, bool]:
        """Each name in listing order, and whether it is a folder and no link. Raises OSError."""

    @abstractmethod
    def read(self, path: str, limit: int) -> bytes | None:
        """A regular file's content, or None if it is larger than the limit. Raises OSError."""

    def state(self, path: str) -> PathState:
        if path not in self._states:
            self._states[path] = self._state(path)
        return self._states[path]

    def _state(self, path: str) -> PathState:
        try:
            mode = self.mode(path)
        except PermissionError:
            return "unreadable"
        except (OSError, ValueError):
            return "absent" if self.link_target(path) is None else "broken-link"
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "special"

    def real(self, path: str) -> str:
        if path not in self._reals:
            folder, name = os.path.split(path)
            if not folder:
                return path  # a text that is no file
            if folder not in self._reals:
                known = os.path.dirname(folder) in self._reals
                self._reals[folder] = self.real(folder) if known else self.resolve(folder)
            plain = self.link_target(path) is None
            self._reals[path] = (
                os.path.join(self._reals[folder], name) if plain else self.resolve(path)
            )
        return self._reals[path]

    def in_real_folder(self, path: str) -> str:
        """The path with every link followed, except a link that the path itself names."""
        folder, name = os.path.split(path)
        return os.path.join(self.real(folder), name)

    def names(self, folder: str) -> dict[str, bool]:
        """A folder's entries, or none if it cannot be listed."""
        try:
            return self.entries(folder)
        except (OSError, ValueError):
            return {}

    def children(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of what is no folder, then those of the folders. Takes a final separator."""
        names = self.names(os.path.normpath(folder))
        return [name for name in names if not names[name]], [name for name in names if names[name]]

    def content(self, path: str, limit: int) -> bytes | None:
        """A file's content, or None for anything but a readable regular file."""
        try:
            return self.read(path, limit) if self.state(path) == "file" else None
        except OSError:
            return None

    def ignores_case(self, folder: str) -> bool:
        """Whether an existing folder also opens under its name in another letter case."""
        for path in reversed(parents(folder)):
            above, name = os.path.split(path)
            if name.swapcase() != name:
                other = os.path.join(above, name.swapcase())
                return self.state(other) == "folder" and name.swapcase() not in self.names(above)
        return False

    def spelled(self, path: str, base: str) -> str:
        """The path with the names below `base` in the letter case that is stored."""
        folder, name = os.path.split(path)
        if not name or is_inside(base, path):
            return path
        if self.state(os.path.join(folder, name.swapcase())) != "absent":
            if folder not in self._spellings:
                self._spellings[folder] = self.names(folder)
            if name not in (names := self._spellings[folder]):
                name = next((other for other in names if other.lower() == name.lower()), name)
        return os.path.join(self.spelled(folder, base), name)


class Disk(FileSystem):
    """The real file system."""

    def __init__(self, root: str | None = None) -> None:
        """Nothing outside `root` exists, if it is given."""
        super().__init__()
        self._root = root and os.path.realpath(root)
        self._targets: dict[str, str | None] = {}

    def _confined(self, path: str) -> str:
        if self._root and not is_inside(self.real(path), self._root):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return _literal(path)

    def mode(self, path: str) -> int:
        give_way()
        return os.stat(self._confined(path)).st_mode

    def link_target(self, path: str) -> str | None:
        if path not in self._targets:
            give_way()
            try:
                self._targets[path] = os.readlink(_literal(path))
            except (OSError, ValueError):
                self._targets[path] = None
        return self._targets[path]

    def resolve(self, path: str) -> str:
        try:
            return os.path.realpath(path)
        except (OSError, ValueError, RecursionError):
            return path

    def entries(self, folder: str) -> dict[str, bool]:
        with os.scandir(self._confined(folder)) as listing:
            return {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}

    def children(self, folder: str) -> tuple[list[str], list[str]]:
        """A folder's files and folders.

        This is written out, as a large project's time goes here.
        """
        if self._root:
            return super().children(folder)
        give_way()
        names: list[str] = []
        folders: list[str] = []
        with suppress(OSError), os.scandir(folder) as listing:
            for entry in listing:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
                else:
                    names.append(entry.name)
        return names, folders

    def read(self, path: str, limit: int) -> bytes | None:
        with open(self._confined(path), "rb", opener=_without_blocking) as file:
            size = os.fstat(file.fileno()).st_size
            return None if size > limit else file.read(size)


def _literal(path: str) -> str:
    """The form of a path in which Windows keeps a dot or space at the end of a name.

    Python would open `a.md` for `a.md.` there. Claude Code and Gemini CLI find no such file.
    """
    if sys.platform != "win32" or not _ENDS_DROPPED.search(path):
        return path
    path = os.path.normpath(os.path.join(os.getcwd(), path))
    if path.startswith(_LONG_PATH_PREFIX):
        return path
    return _LONG_PATH_PREFIX + ("UNC" + path[1:] if path.startswith("\\\\") else path)


def _without_blocking(path: str, flags: int) -> int:
    """In case a FIFO has taken the file's place since it was looked at."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
