"""What an entry of `permissions.deny` refuses, as measured on Claude Code 2.1.358.

A hook's `if` has the same syntax and other rules: see `extensions/matchers.py`.
"""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from inspector.clients.claude_code.extensions.calls import as_call
from inspector.clients.claude_code.loader import globs
from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.loader.deny_paths import anchored, from_root, seen_from
from inspector.model.errors import InputError
from inspector.model.fixes import AddToJsonList
from inspector.model.tool_calls import ANY_WORD, Audience, Ban, ToolCall
from inspector.util.command_line import commands
from inspector.util.filesystem import forward_slashes, is_inside

_SCOPES: dict[Audience, str] = {"team": "project", "me": "local", "user": "user"}
_SEPARATOR = re.compile(r"(?<=\))\s*,\s*(?=\w+\()")
_LONGEST = 1000
# The programs whose arguments an entry for a path is tried on.
_PROGRAMS = {"Edit": ("tee", "mv", "rm", "touch"), "Read": ("cat", "head", "tail", "grep", "ls")}
_LIMITS = {
    "Bash": "The command still runs inside bash -c or a script, after a runner such as npx, "
    "and with its words in another order or spelling.",
    "Edit": "The files can still be read, and a script or a build tool can still change them.",
    "Read": "Editing the files is refused too, but a script or source can still read them.",
}


class ClaudeCodeDenyList:
    """Claude Code's `DenyList`."""

    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._cwd = configuration.cwd

    @property
    def entries(self) -> frozenset[str]:
        lists = (source.values.permissions.deny for source in self._configuration.sources)
        written = {entry for entries in lists for entry in entries if isinstance(entry, str)}
        return frozenset(written | {entry.replace(":*)", " *)") for entry in written})

    def entry_for(self, ban: Ban, audience: Audience) -> str | None:
        if ban.exceptions or ban.allows_new_files:
            return None
        if ban.action == "run":
            # An entry for a command has no folder, and no way to demand an argument.
            everywhere = ban.folder is None or is_inside(self._cwd, ban.folder)
            is_literal = not re.search(rf"[*()'\"]|{ANY_WORD}", ban.pattern)
            return f"Bash({ban.pattern} *)" if everywhere and is_literal else None
        tool = ban.action.capitalize()
        if ban.folder is None:
            return f"{tool}({ban.pattern})"
        path = os.path.normpath(os.path.join(ban.folder, ban.pattern))
        if is_inside(path, self._cwd) and audience != "user":
            return f"{tool}(/{forward_slashes(os.path.relpath(path, self._cwd))})"
        return f"{tool}(//{from_root(path)})"

    def reordered_entries(self, ban: Ban, folder_option: str | None) -> Sequence[str]:
        if ban.action != "run":
            return ()
        command, dash, options = ban.pattern.partition(" -")
        program, _, rest = ban.pattern.partition(" ")
        forms = [f"{command} * -{options}"] if dash else []
        if folder_option and rest:
            forms.append(f"{program} {folder_option} * {rest}")
        # With two wildcards, the last one no longer matches the end of the command.
        return [f"Bash({form}{end})" for form in forms for end in ("", " *")]

    def parse(self, text: str) -> tuple[str, ...]:
        if len(text) > _LONGEST:
            raise InputError(f"the entries are longer than {_LONGEST:,} characters")
        entries = tuple(dict.fromkeys(_SEPARATOR.split(text.strip())))
        for entry in entries:
            rule = as_call(entry)
            if rule and rule.tool == "Write":
                raise InputError("a Write entry refuses nothing; Edit(PATH) covers writing too")
            if not (rule and rule.tool in _LIMITS and (rule.argument or "").strip()):
                raise InputError("write an entry like Bash(npm *), Edit(/dist/**) or Read(.env)")
        return entries

    def blocks(self, entry: str, audience: Audience, call: ToolCall) -> bool:
        tool, _, pattern = entry[:-1].partition("(")
        if tool != "Bash":
            return any(self._covers(pattern, audience, path) for path in _paths(tool, call))
        glob = re.sub(r"[?\[]", r"[\g<0>]", re.sub(r":\*$", " *", pattern))
        forms = {glob, glob.removesuffix(" *") if glob.count("*") == 1 else glob}
        return call.action == "run" and any(
            fnmatchcase(" ".join((program, *command.words[1:])), form)
            for command in commands(call.target, call.cwd)
            if not command.in_script
            for program in (command.words[0], command.words[0].rpartition("/")[2])
            for form in forms
        )

    def _covers(self, pattern: str, audience: Audience, path: str) -> bool:
        configuration = self._configuration
        own_base = configuration.user_folder if audience == "user" else self._cwd
        (base,), line = anchored(pattern, own_base, [self._cwd], configuration.env.home)
        below = seen_from(base, path)
        return below is not None and globs.selects([line], below)

    def limits(self, entries: Sequence[str]) -> str:
        return " ".join(dict.fromkeys(_LIMITS[entry.partition("(")[0]] for entry in entries))

    def edit(self, entry: str, audience: Audience) -> AddToJsonList:
        files = self._configuration.own_settings
        path = next(path for scope, path in files if scope == _SCOPES[audience])
        return AddToJsonList(path, ("permissions", "deny"), entry)


def _paths(tool: str, call: ToolCall) -> Iterator[str]:
    """The paths of a call that an Edit or a Read entry is tried on."""
    if call.action == "edit" or (call.action, tool) == ("read", "Read"):
        yield call.target
    for command in commands(call.target, call.cwd) if call.action == "run" else ():
        program, *rest = command.words
        arguments = [word for word in rest if not word.startswith("-")]
        words = arguments[program == "grep" :] if program in _PROGRAMS[tool] else []
        if tool == "Edit":
            in_place = program == "sed" and any(word.startswith("-i") for word in rest)
            words += [*command.outputs, *(arguments[-1:] if in_place or program == "cp" else ())]
        if not command.in_script:
            yield from filter(None, map(command.path, words))
