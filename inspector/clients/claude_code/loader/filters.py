"""The settings that drop single files: `claudeMdExcludes` and the rules that deny reads."""

import os
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.deny_paths import ANYWHERE, anchored, seen_from
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.clients.claude_code.settings import Settings, line_of_key
from inspector.model.environment import Environment
from inspector.util.filesystem import FileSystem, forward_slashes

_LEADING_FOLDERS = re.compile(r"(?:[A-Za-z]:)?/[^*?{\[]*(?=/)")


class SettingsSource(Struct, frozen=True):
    """One settings file, with its place in the order of precedence."""

    name: str  # user, project, local, flag or managed
    path: str | None  # None for JSON on the command line
    values: Settings
    text: str = ""


class Filters:
    """The exclude patterns and deny rules of all settings files."""

    def __init__(
        self,
        sources: Sequence[SettingsSource],
        denied_tools: Sequence[str],
        working_folders: Sequence[str],
        user_folder: str,
        env: Environment,
        files: FileSystem,
    ) -> None:
        """`working_folders` are the working directory, then those added to it."""
        self._sources, self._folders, self._home = sources, working_folders, env.home
        self.too_slow: dict[str, SkipReason] = {}  # the exclude patterns that were given up
        cwd = working_folders[0]
        self._excludes = [
            (form, SkipReason("excluded", pattern, path))
            for pattern, path, _ in self.excludes()
            for form in dict.fromkeys((pattern, _resolved(pattern, files)))
        ]
        # The lines of one file and one base folder work together, as in a `.gitignore`.
        self._denials: dict[tuple[str, str | None], dict[str, str]] = {}
        for source in sources:
            for rule in source.values.permissions.deny:
                if rule in ("Read", "Read(*)", "Read()"):
                    self._denials.setdefault((ANYWHERE, source.path), {})["**"] = rule
                elif isinstance(rule, str):
                    self._deny(rule, user_folder if source.name == "user" else cwd, source.path)
        for rule in denied_tools:
            self._deny(rule, cwd, None)

    def excludes(self) -> Iterator[tuple[str, str | None, int | None]]:
        """Each pattern of `claudeMdExcludes`, with its file and the line of the key."""
        for source in self._sources:
            line = line_of_key(source.text, "claudeMdExcludes")
            yield from ((one, source.path, line) for one in source.values.claude_md_excludes)

    def exclusion(self, *paths: str) -> SkipReason | None:
        for pattern, fault in self._excludes:
            if pattern in self.too_slow:
                continue
            try:
                if any(globs.excludes(pattern, forward_slashes(path)) for path in paths):
                    return fault
            except TimeoutError:
                self.too_slow[pattern] = fault
        return None

    def denial(self, *paths: str) -> SkipReason | None:
        for (base, settings), rules in self._denials.items():
            for path in dict.fromkeys(paths):
                below = seen_from(base, path)
                if below is not None and globs.selects(rules, below):
                    line = next(line for line in rules if globs.selects([line], below))
                    return SkipReason("read-denied", rules[line], settings)
        return None

    def _deny(self, rule: str, own_base: str, path: str | None) -> None:
        if not (rule.startswith("Read(") and rule.endswith(")")):
            return
        bases, pattern = anchored(rule[len("Read(") : -1], own_base, self._folders, self._home)
        for base in bases:
            self._denials.setdefault((base, path), {})[pattern] = rule


def _resolved(pattern: str, files: FileSystem) -> str:
    """With the links followed in the folders that it begins with."""
    if not (lead := _LEADING_FOLDERS.match(pattern)):
        return pattern
    return forward_slashes(files.real(os.path.normpath(lead[0]))) + pattern[lead.end() :]
