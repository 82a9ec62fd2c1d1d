"""One walk of everything below the start folder."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from inspector.instructions import globs
from inspector.instructions.filesystem import FileSystem, forward_slashes

_PASSED_OVER = (".git", "node_modules")


class Tree:
    def __init__(self, files: FileSystem, top: str) -> None:
        self._top = os.path.join(top, "")
        # Each folder's path with a final separator, and the names in it that are not folders.
        self._names: dict[str, list[str]] = {}
        # The same in lower case and as one text each, so that most folders are sifted out at once.
        self._texts: list[tuple[str, str, str]] = []
        self._matches: dict[tuple[str, tuple[str, ...]], str | None] = {}
        pending = [self._top]
        while pending:
            folder = pending.pop()
            entries = files.names(folder.rstrip(os.sep) or folder)
            names = self._names[folder] = [name for name, below in entries.items() if not below]
            key = forward_slashes(folder).lower()
            self._texts.append((key, "/".join(names).lower(), folder))
            if len(names) < len(entries):
                skipped = (
                    (*_PASSED_OVER, "worktrees") if key.endswith("/.claude/") else _PASSED_OVER
                )
                pending += (
                    folder + name + os.sep
                    for name, below in entries.items()
                    if below and name not in skipped
                )
        self._texts.sort()

    def files(self, in_name: tuple[str, ...], in_folder: tuple[str, ...] = ()) -> Iterator[str]:
        """The files whose name, or whose folder below the top, holds one of these in lower case."""
        start = len(self._top) - 1
        for key, text, folder in self._texts:
            for part in in_folder:
                if key.find(part, start) >= 0:
                    yield from (folder + name for name in sorted(self._names[folder]))
                    break
            else:
                for part in in_name:
                    if part in text:
                        names = sorted(self._names[folder])
                        yield from (
                            folder + n for n in names if any(p in n.lower() for p in in_name)
                        )
                        break

    def named(self, name: str) -> list[str]:
        """The files of this name in any letter case."""
        return self._by_name.get(name.lower(), [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for folder, names in self._names.items():
            for name in names:
                index.setdefault(name.lower(), []).append(folder + name)
        return index

    def covers(self, base: str, patterns: tuple[str, ...]) -> bool:
        """Whether the walk saw every file that these patterns could select."""
        unseen = any(name in pattern for pattern in patterns for name in (".git/", "node_modules"))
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

    def _sifted(self, base: str, line: globs.Line) -> Iterator[str]:
        lead = forward_slashes(os.path.join(base, ""))
        prefix = lead.lower() + line.prefix
        first = bisect_left(self._texts, (prefix,))
        rows = self._texts[
            first : bisect_left(self._texts, (prefix[:-1] + "0",))
        ]  # "0" follows "/"
        literals = line.literals
        for literal in literals:
            rows = [row for row in rows if literal in row[1] or literal in row[0]]
        for key, _, folder in rows:
            if not folder.startswith(base):
                continue
            wanted = [literal for literal in literals if literal not in key]
            for name in sorted(self._names[folder]):
                lowered = name.lower()
                if all(literal in lowered for literal in wanted):
                    yield folder + name
