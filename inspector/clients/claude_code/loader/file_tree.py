"""The files below the working directory, searched by the patterns of scoped rules."""

import os
from bisect import bisect_left
from collections.abc import Iterator

from inspector.clients.claude_code.loader import globs
from inspector.util.file_index import SKIPPED_FOLDERS, FileIndex, folder_key
from inspector.util.filesystem import FileSystem, forward_slashes


class FileTree(FileIndex):
    """A file index that also finds the files which a rule's patterns select."""

    def __init__(self, files: FileSystem, top: str) -> None:
        super().__init__(files, top)
        self._matches: dict[tuple[str, tuple[str, ...]], str | None] = {}

    def covers(self, base: str, patterns: tuple[str, ...]) -> bool:
        """Whether the walk saw every file that these patterns could select."""
        unseen = any(
            f"{name}/" in f"{pattern}/" for pattern in patterns for name in SKIPPED_FOLDERS
        )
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
        prefix = folder_key(os.path.join(base, "")) + line.prefix
        after = prefix[:-1] + chr(ord("/") + 1)
        below = range(bisect_left(self._keys, prefix), bisect_left(self._keys, after))
        literals = [literal for literal in line.literals if literal not in folder_key(self._top)]
        for row in self._rows(max(literals, key=len, default=""), below):
            text = self._text[self._starts[row] : self._starts[row + 1]]
            if self._folders[row].startswith(base) and all(map(text.__contains__, literals)):
                wanted = [literal for literal in literals if literal not in self._keys[row]]
                for name in self._names_in(row):
                    if all(map(name.lower().__contains__, wanted)):
                        yield self._folders[row] + name
