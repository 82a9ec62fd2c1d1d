"""One walk of everything below a folder."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from inspector.util.filesystem import FileSystem, forward_slashes

SKIPPED_FOLDERS = (".git", "node_modules", "site-packages")


class FileIndex:
    """The names of all files below a folder, indexed for quick searches."""

    def __init__(self, files: FileSystem, top: str) -> None:
        self._top = os.path.join(top, "")
        # Each folder's path with a final separator, and its files' names parted by slashes.
        self._names: dict[str, str] = {}
        pending = [self._top]
        while pending:
            folder = pending.pop()
            names, folders = files.children(folder)
            self._names[folder] = "/".join(names)
            if folders:
                # Agents keep whole checkouts in folders such as `.claude/worktrees`.
                is_hidden = folder[folder.rfind(os.sep, 0, -1) + 1] == "."
                skipped = (*SKIPPED_FOLDERS, "worktrees") if is_hidden else SKIPPED_FOLDERS
                pending += (folder + name + os.sep for name in folders if name not in skipped)
        self._folders = sorted(self._names, key=folder_key)
        self._keys = list(map(folder_key, self._folders))
        # All of it as one text, a row for each folder, in which `str.find` sifts at once.
        names_by_row = (self._names[folder].lower() for folder in self._folders)
        start = len(self._top) - 1
        rows = [
            f"{k[start:]}\0{names}\0" for k, names in zip(self._keys, names_by_row, strict=True)
        ]
        self._text = "".join(rows)
        self._starts = [0, *accumulate(map(len, rows))]

    @property
    def folders(self) -> frozenset[str]:
        return frozenset(map(os.path.dirname, self._folders))

    def files(self, in_name: tuple[str, ...], in_folder: tuple[str, ...] = ()) -> Iterator[str]:
        """The files whose name, or whose folder below the top, holds one of these in lower case."""
        every = range(len(self._folders))
        for row in sorted({row for part in in_name + in_folder for row in self._rows(part, every)}):
            whole = any(part in self._keys[row][len(self._top) - 1 :] for part in in_folder)
            for name in self._names_in(row):
                if whole or any(map(name.lower().__contains__, in_name)):
                    yield self._folders[row] + name

    def named(self, name: str) -> list[str]:
        """The files of this name in any letter case."""
        return self._by_name.get(name.lower(), [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for row, folder in enumerate(self._folders):
            for name in self._names_in(row):
                index.setdefault(name.lower(), []).append(folder + name)
        return index

    def _rows(self, part: str, among: range) -> Iterator[int]:
        """Those that hold this text."""
        row, end = among.start, self._starts[among.stop]
        while row < among.stop and (at := self._text.find(part, self._starts[row], end)) >= 0:
            row = bisect_right(self._starts, at)
            yield row - 1

    def _names_in(self, row: int) -> list[str]:
        names = self._names[self._folders[row]]
        return sorted(names.split("/")) if names else []


def folder_key(folder: str) -> str:
    return forward_slashes(folder).lower()
