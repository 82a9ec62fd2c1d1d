"""One walk of everything below the start folder."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from inspector.clients.claude_code.loader import globs
from inspector.util.filesystem import FileSystem, forward_slashes

_PASSED_OVER = (".git", "node_modules", "site-packages")


class FileTree:
    """The names of all files below a folder, indexed for quick searches."""

    def __init__(self, files: FileSystem, top: str) -> None:
        self._top = os.path.join(top, "")
        self._matches: dict[tuple[str, tuple[str, ...]], str | None] = {}
        # Each folder's path with a final separator, and its files' names parted by slashes.
        self._names: dict[str, str] = {}
        pending = [self._top]
        while pending:
            folder = pending.pop()
            names, folders = files.children(folder)
            self._names[folder] = "/".join(names)
            if folders:
                is_claude = folder.endswith(f"{os.sep}.claude{os.sep}")
                skipped = (*_PASSED_OVER, "worktrees") if is_claude else _PASSED_OVER
                pending += (folder + name + os.sep for name in folders if name not in skipped)
        self._folders = sorted(self._names, key=_key)
        self._keys = list(map(_key, self._folders))
        # All of it as one text, a row for each folder, in which `str.find` sifts at once.
        names_by_row = (self._names[folder].lower() for folder in self._folders)
        start = len(self._top) - 1
        rows = [
            f"{k[start:]}\0{names}\0" for k, names in zip(self._keys, names_by_row, strict=True)
        ]
        self._text = "".join(rows)
        self._starts = [0, *accumulate(map(len, rows))]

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

    def covers(self, base: str, patterns: tuple[str, ...]) -> bool:
        """Whether the walk saw every file that these patterns could select."""
        unseen = any(f"{name}/" in f"{pattern}/" for pattern in patterns for name in _PASSED_OVER)
        return not unseen and os.path.join(base, "") in self._names

    def first_match(self, base: str, patterns: tuple[str, ...]) -> str | None:
        """A file that a rule's patterns select. `base` may lie above the top."""
        if (base, patterns) not in self._matches:
            start = len(os.path.join(base, ""))
            self._matches[base, patterns] = next(
                (
                    path
                    for pattern in filter(globs.can_match, patterns)
                    for path in self._sifted(base, globs.parse_line(pattern))
                    if globs.selects(patterns, forward_slashes(path[start:]))
                ),
                None,
            )
        return self._matches[base, patterns]

    def _sifted(self, base: str, line: globs.IgnoreLine) -> Iterator[str]:
        """The files whose path has the line's leading folders and all its literal parts."""
        prefix = _key(os.path.join(base, "")) + line.prefix
        after = prefix[:-1] + chr(ord("/") + 1)
        below = range(bisect_left(self._keys, prefix), bisect_left(self._keys, after))
        literals = [literal for literal in line.literals if literal not in _key(self._top)]
        for row in self._rows(max(literals, key=len, default=""), below):
            text = self._text[self._starts[row] : self._starts[row + 1]]
            if self._folders[row].startswith(base) and all(map(text.__contains__, literals)):
                wanted = [literal for literal in literals if literal not in self._keys[row]]
                for name in self._names_in(row):
                    if all(map(name.lower().__contains__, wanted)):
                        yield self._folders[row] + name

    def _rows(self, part: str, among: range) -> Iterator[int]:
        """Those that hold this text."""
        row, end = among.start, self._starts[among.stop]
        while row < among.stop and (at := self._text.find(part, self._starts[row], end)) >= 0:
            row = bisect_right(self._starts, at)
            yield row - 1

    def _names_in(self, row: int) -> list[str]:
        names = self._names[self._folders[row]]
        return sorted(names.split("/")) if names else []


def _key(folder: str) -> str:
    return forward_slashes(folder).lower()
