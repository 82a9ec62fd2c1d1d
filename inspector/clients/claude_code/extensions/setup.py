"""The settings, flags and switches that bear on extensions, and the record of what was read."""

import os
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.extensions.calls import FILE_TOOLS, Call, as_call, parse_call
from inspector.clients.claude_code.extensions.json_files import JsonFile, strings
from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.settings import has_broken_guard, is_on
from inspector.model.blocks import Json, as_object
from inspector.model.extensions import Cause
from inspector.model.fixes import RemoveFromJsonList
from inspector.model.watched import Watched
from inspector.util.filesystem import FileSystem, forward_slashes, is_inside, parents
from inspector.util.storage import MIB

_LARGEST_JSON = 256 * MIB
_SWITCHES = {"--bare": "CLAUDE_CODE_SIMPLE", "--safe-mode": "CLAUDE_CODE_SAFE_MODE"}


class SettingsFile(Struct, frozen=True):
    """A settings file, with the cause if Claude Code does not use it."""

    scope: str
    file: JsonFile
    cause: Cause | None = None


class Setup:
    """All that the rules for extensions ask about one working directory."""

    def __init__(self, configuration: Configuration, files: FileSystem) -> None:
        self.configuration, self.files, options = configuration, files, configuration.options
        reads = (Call("Read", path) for path in options.reads)
        self.calls = [*reads, *map(parse_call, options.calls)]
        self.cwd, self.flags, self.env = configuration.cwd, configuration.flags, configuration.env
        self.model = options.model or configuration.model
        self.default_folder = os.path.join(self.env.home, ".claude")
        self._files_read: set[str] = set()
        self._folders_read: set[str] = set()

    @property
    def watched(self) -> Watched:
        # Marketplaces hold thousands of folders, and change only with the files that list them.
        fetched = tuple(
            os.path.join(self.configuration.user_folder, "plugins", name, "")
            for name in ("cache", "marketplaces")
        )
        files, folders = (
            frozenset(path for path in paths if not path.startswith(fetched))
            for paths in (self._files_read, self._folders_read)
        )
        return Watched(files, folders)

    def watch(self, path: str) -> None:
        self._files_read.add(path)

    def names(self, folder: str) -> list[str]:
        self._folders_read.add(folder)
        return sorted(self.files.names(folder), key=lambda name: (name.lower(), name))

    def json(self, path: str) -> JsonFile:
        self.watch(path)
        content = self.files.content(path, _LARGEST_JSON) or b""
        return JsonFile.parse(path, content.decode(errors="replace"))

    def json_argument(self, argument: str) -> JsonFile:
        """The value of a flag that takes JSON or the path of a file."""
        if argument.lstrip().startswith("{"):
            return JsonFile.parse(None, argument)
        return self.json(self.configuration.absolute(argument))

    @cached_property
    def settings(self) -> list[SettingsFile]:
        """The settings files that Claude Code does not use, then the others, strongest first."""
        configuration, own = self.configuration, self.configuration.own_settings
        found: dict[str | None, SettingsFile] = {}
        for fault in configuration.ignored:
            given = self.flags.settings if fault.path == "--settings" else None
            file = self.json_argument(given or fault.path)
            code = "guard-hook-invalid" if has_broken_guard(file.data) else "settings-invalid"
            cause = Cause(code, detail=fault.cause, other=file.path, line=fault.line)
            scope = "managed" if is_inside(fault.path, configuration.managed_folder) else "flag"
            scope = next((name for name, path in own if path == fault.path), scope)
            found[file.path] = SettingsFile(scope, file, cause)
        for scope, path in own:
            if off := self.source_disabled(scope):
                found[path] = SettingsFile(scope, self.json(path), off)
        for source in configuration.sources:
            text = source.text if source.path else self.flags.settings or ""
            found[source.path] = SettingsFile(source.name, JsonFile.parse(source.path, text))
        return list(found.values())

    def values(self, key: str, scope: str | None = None) -> list[tuple[Any, SettingsFile]]:
        """A setting's value in each file that is used, strongest first."""
        return [
            (one.file.data[key], one)
            for one in self.settings
            if not one.cause and key in one.file.data and scope in (None, one.scope)
        ]

    def value(self, key: str, scope: str | None = None) -> Any:
        return next((value for value, _ in self.values(key, scope)), None)

    def entry(self, key: str, name: str) -> tuple[Any, SettingsFile | None]:
        """The strongest value of one name in a setting that is a map, and the file that has it."""
        maps = ((as_object(value), one) for value, one in self.values(key))
        return next(
            ((entries[name], one) for entries, one in maps if name in entries), (None, None)
        )

    def settings_path(self, scope: str) -> str:
        return next(path for name, path in self.configuration.own_settings if name == scope)

    @cached_property
    def state(self) -> JsonFile:
        """`.claude.json`, which holds trust, the user's MCP servers and the use of each skill."""
        return self.json(self.configuration.state_file)

    @cached_property
    def project_state(self) -> Json:
        projects = as_object(self.state.data.get("projects"))
        return as_object(projects.get(forward_slashes(self.configuration.key)))

    @property
    def untrusted(self) -> Cause | None:
        return None if self.project_state.get("hasTrustDialogAccepted") else Cause("untrusted")

    @cached_property
    def project_folders(self) -> list[str]:
        """The folders whose `.claude` is searched, nearest first."""
        checkout, home = self.configuration.checkout, self.files.real(self.env.home)
        folders = []
        for folder in reversed(parents(self.cwd)):
            if folder == home or (self.env.root and not is_inside(folder, self.env.root)):
                break
            folders.append(folder)
            if checkout and folder == checkout.root:
                break
        return folders

    @cached_property
    def opened(self) -> dict[str, Call]:
        """The files below the working directory that the calls read or write."""
        calls = (call for call in self.calls if call.tool in FILE_TOOLS and call.argument)
        paths = {self.configuration.absolute(call.argument or ""): call for call in calls}
        return {path: call for path, call in paths.items() if is_inside(path, self.cwd)}

    def variable_on(self, name: str) -> Cause | None:
        value, path = self.configuration.variable(name)
        return Cause("turned-off", detail=name, other=path) if is_on(value) else None

    def switch(self, flag: str) -> Cause | None:
        """The cause if `--bare` or `--safe-mode` is on, by the flag or by its variable."""
        if self.flags.disabling == flag:
            return Cause("turned-off", detail=flag)
        return self.variable_on(_SWITCHES[flag])

    @cached_property
    def turned_off(self) -> Cause | None:
        return self.switch("--bare") or self.switch("--safe-mode")

    def source_disabled(self, scope: str) -> Cause | None:
        source = "project" if scope in ("added", "nested") else scope
        if source in ("managed", "flag", "plugin", *self.flags.sources):
            return None
        flag = "--restricted" if self.flags.restricted else "--setting-sources"
        return Cause("source-disabled", detail=flag)

    def plugins_only(self, key: str) -> Cause | None:
        """The cause if managed settings allow this kind of extension only from plugins."""
        for value, one in self.values("strictPluginOnlyCustomization", "managed")[:1]:
            if value is True or key in strings(value):
                return Cause("managed-only", "", "strictPluginOnlyCustomization", one.file.path)
        return None

    @cached_property
    def _denials(self) -> dict[Call | None, Cause]:
        rules: list[tuple[str, str | None]] = [(rule, None) for rule in self.flags.denied_tools]
        for value, one in self.values("permissions"):
            rules += ((rule, one.file.path) for rule in strings(as_object(value).get("deny")))
        return {as_call(rule): Cause("denied", detail=rule, other=path) for rule, path in rules}

    def denial(self, tool: str, argument: str | None = None) -> Cause | None:
        cause = self._denials.get(Call(tool, argument))
        if not (cause and cause.other):
            return cause
        edit = RemoveFromJsonList(cause.other, ("permissions", "deny"), cause.detail)
        return replace(cause, edits=(edit,))

    def tool_unavailable(self, tool: str) -> Cause | None:
        if denial := self.denial(tool):
            return Cause("tool-unavailable", "denied", tool, denial.other)
        allowed = self.flags.tools
        if allowed is None or "default" in allowed or Call(tool) in map(as_call, allowed):
            return None
        return Cause("tool-unavailable", detail=tool)
