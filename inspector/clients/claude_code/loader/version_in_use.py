"""The version of Claude Code whose loading rules apply, and what to tell the user about it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from inspector.clients.claude_code import versions
from inspector.clients.claude_code.locations import projects_folder
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.util.storage import MIB, open_file

_FOLDERS_TRIED = 20
_TRANSCRIPTS_TRIED = 5
_TAIL = MIB // 4
_VERSION = re.compile(r"\d{1,9}\.\d{1,9}\.\d{1,9}")


class VersionInUse:
    """Applies one version's rules, and remembers those that mattered in this project."""

    def __init__(self, recorded: str | None, env: Environment) -> None:
        """`recorded` is the version of the session asked about, if there is one."""
        found = _VERSION.match(recorded or last_used_version(env) or "")
        self.number = found[0] if found else None
        self.rules = versions.rules_for(self.number)
        self._source = "which this session ran on" if recorded else "which you last used"
        self._mattered: dict[str, None] = {}

    def follows(self, rule: str) -> bool:
        """Whether this version has a rule. Ask only where the answer changes what loads."""
        self._mattered[rule] = None
        return bool(getattr(self.rules, rule))

    def notices(self) -> Iterator[str]:
        name = f"Claude Code {self.number}, {self._source}"
        for rule in self._mattered:
            if not getattr(self.rules, rule):
                yield f"On {name}, {versions.WITHOUT_RULE[rule]}."
            elif older := versions.last_measured_without(rule, self.number):
                yield (
                    f"{name}, was not measured, so this is uncertain: on {older}, "
                    f"{versions.WITHOUT_RULE[rule]}."
                )
        if self.rules.other_differences:
            yield (
                f"{name}, is older than the loading rules that are known, so this is uncertain: "
                f"{self.rules.other_differences}."
            )


class _Row(Struct):
    version: str = ""


def last_used_version(env: Environment) -> str | None:
    """The version that wrote the newest transcript, in any project."""
    # A new session makes its folder the newest, so the other folders need not be listed.
    folders = _newest_first(projects_folder(env))[:_FOLDERS_TRIED]
    entries = sorted((entry for _, at in folders for entry in _newest_first(at)), reverse=True)
    transcripts = [path for _, path in entries if path.endswith(".jsonl")]
    return next(filter(None, map(_last_version, transcripts[:_TRANSCRIPTS_TRIED])), None)


def _newest_first(folder: str) -> list[tuple[int, str]]:
    found = []
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            found.append((entry.stat(follow_symlinks=False).st_mtime_ns, entry.path))
    return sorted(found, reverse=True)


def _last_version(transcript: str) -> str | None:
    """From its end, since a session may have been resumed after an update."""
    with suppress(InputError, OSError), open_file(transcript) as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
        for line in reversed(file.read(_TAIL).splitlines()):
            with suppress(ValueError, RecursionError):
                if _VERSION.match(version := msgspec.json.decode(line, type=_Row).version):
                    return version
    return None
