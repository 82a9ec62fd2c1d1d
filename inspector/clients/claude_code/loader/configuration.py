"""What flags, variables and settings files say, taken together, for one working directory."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from inspector.clients.claude_code import locations, managed_policy
from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.flags import parse_flags
from inspector.clients.claude_code.loader.filters import Filters, SettingsSource
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.clients.claude_code.loader.version_in_use import VersionInUse
from inspector.clients.claude_code.settings import is_approved, is_off, is_on, parse_settings
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import IgnoredSettings, Scope
from inspector.util.filesystem import FileSystem, forward_slashes, with_capital_drive
from inspector.util.git_checkout import Checkout
from inspector.util.storage import MIB

_LARGEST_SETTINGS = 4 * MIB
_LARGEST_STATE = 256 * MIB
_DISABLING = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_DISABLE_CLAUDE_MDS")
_NOT_FROM_PROJECTS = (*_DISABLING[:2], names.ON_DEMAND_SWITCH, "CLAUDE_CONFIG_DIR")
_MEMORY_SWITCH = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_PROVIDER_SWITCHES = (
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
)
# Git Bash's form of a drive, which Claude Code accepts on Windows.
_SHELL_DRIVE = re.compile(r"/([A-Za-z])/")
_MODES = (names.EITHER_MODE, names.BOTH_MODE, names.CLAUDE_MODE, names.MANAGED_MODE)


class Configuration:
    """The flags, variables and settings that apply in one working directory."""

    def __init__(
        self,
        cwd: str,
        checkout: Checkout | None,
        env: Environment,
        options: Options,
        files: FileSystem,
    ) -> None:
        self.cwd, self.checkout, self.env, self._files = cwd, checkout, env, files
        self.key = checkout.main if checkout else cwd
        self.options, self.flags = options, parse_flags(options.flags)
        self.version = VersionInUse(options.client_version, env)
        self.user_folder = self._literal(locations.config_folder(env))
        self.managed_folder = locations.managed_folder(env)
        self.state_file = self._literal(locations.state_file(env))
        self.drop_ins = os.path.join(self.managed_folder, managed_policy.DROP_INS)
        self.added_folders = [self.absolute(folder) for folder in self.flags.added_folders]
        self.tried = [self.state_file]
        self.ignored: list[IgnoredSettings] = []
        self.sources = list(self._read_sources())[::-1]  # strongest first
        moved = self._literal(self.variable("CLAUDE_CONFIG_DIR")[0] or self.user_folder)
        if moved != self.user_folder:
            self.user_folder = moved
            self.sources = list(self._read_sources())[::-1]
        self.working_folders = [cwd, *self.added_folders, *self.permitted_folders]
        self.filters = Filters(
            self.sources,
            self.flags.denied_tools,
            self.working_folders,
            self.user_folder,
            env,
            files,
        )
        self.model = (
            self.flags.model
            or self.variable("ANTHROPIC_MODEL")[0]
            or next((source.values.model for source in self.sources if source.values.model), None)
        )
        self.on_demand_length = names.on_demand_length(options.model or self.model)

    def absolute(self, path: str, base: str | None = None) -> str:
        if path == "~" or path.startswith("~/"):
            path = self.env.home + path[1:]
        if os.sep != "/":
            if drive := _SHELL_DRIVE.match(path):
                path = f"{drive[1]}:/{path[drive.end() :]}"
            elif path.startswith(("/", os.sep)):
                return os.path.normpath(path)  # It gets no drive, so it counts as outside.
            path = with_capital_drive(path)
        return os.path.normpath(os.path.join(base or self.cwd, path))

    def exists(self, path: str) -> bool:
        return self._files.state(path) != "absent"

    def _literal(self, path: str) -> str:
        """The client expands no `~` in a variable."""
        return os.path.normpath(os.path.join(self.cwd, path))

    @property
    def own_settings(self) -> list[tuple[str, str]]:
        """The user's and the project's settings files, weakest first, each after its scope."""
        local = os.path.join(".claude", "settings.local.json")
        return [
            ("user", os.path.join(self.user_folder, "settings.json")),
            ("project", os.path.join(self.cwd, ".claude", "settings.json")),
            *(("local", os.path.join(at, local)) for at in dict.fromkeys((self.cwd, self.key))),
        ]

    def _read_sources(self) -> Iterator[SettingsSource]:
        for name, path in self.own_settings:
            if name in self.flags.sources:
                yield from self._read_source(name, path)
        if given := self.flags.settings:
            if given.strip().startswith("{"):
                yield from self._given_source(given)
            elif self._files.state(path := self.absolute(given)) == "absent":
                raise InputError("the file that --settings names does not exist", path)
            else:
                yield from self._read_source("flag", path)
        yield from reversed(self._managed_sources())

    def _managed_sources(self) -> list[SettingsSource]:
        """Strongest first. Only the strongest origin counts, unless it asks for a merge."""
        where = (self.env, self.user_folder, self._files)
        self.tried += (path for _, path in managed_policy.policy_files(*where))
        by_origin: dict[str, list[SettingsSource]] = {}
        for policy in managed_policy.policies(*where):
            if policy.origin != "server" or self._uses_anthropics_api():
                for source in self._parsed_source("managed", policy.place, policy.text):
                    if source.text.strip("\ufeff{} \t\r\n"):
                        by_origin.setdefault(policy.origin, []).append(source)
        strongest = next(iter(by_origin.values()), [])
        if not any(source.values.managed_sources_behavior == "merge" for source in strongest):
            return strongest
        merged = (sources for origin, sources in by_origin.items() if origin != "user-registry")
        return [source for sources in merged for source in sources] or strongest

    def _uses_anthropics_api(self) -> bool:
        """Settings from the server do not apply behind another provider or a gateway."""
        variables = self.env.variables
        url = variables.get("ANTHROPIC_BASE_URL", "").rstrip("/")
        elsewhere = any(is_on(variables.get(name, "")) for name in _PROVIDER_SWITCHES)
        return not elsewhere and url in ("", "https://api.anthropic.com")

    def _given_source(self, text: str) -> Iterator[SettingsSource]:
        try:
            yield SettingsSource("flag", None, parse_settings(text, "--settings"))
        except InputError as error:
            self.ignored.append(IgnoredSettings("--settings", error.cause))

    def _read_source(self, name: str, path: str) -> Iterator[SettingsSource]:
        self.tried.append(path)
        if self._files.state(path) != "absent":
            content = self._files.content(path, _LARGEST_SETTINGS)
            text = None if content is None else content.decode(errors="replace")
            yield from self._parsed_source(name, path, text)

    def _parsed_source(self, name: str, path: str, text: str | None) -> Iterator[SettingsSource]:
        try:
            if text is None:
                raise InputError("it is not a readable settings file of at most 4 MiB")
            yield SettingsSource(
                name, path, parse_settings(text, path, managed=name == "managed"), text
            )
        except InputError as error:
            if all(ignored.path != path for ignored in self.ignored):
                self.ignored.append(IgnoredSettings(path, error.cause, error.line))

    def variable(self, name: str) -> tuple[str, str | None]:
        """A variable's value, and the settings file that sets it, if one does."""
        for source in self.sources:
            barred = source.name in ("project", "local") and name in _NOT_FROM_PROJECTS
            if name in source.values.env and not barred:
                return str(source.values.env[name]), source.path
        return self.env.variables.get(name, ""), None

    @property
    def project_variables(self) -> list[str]:
        """The names of the variables that the project's own settings set."""
        own = (source for source in self.sources if source.name in ("project", "local"))
        return [name for source in own for name in source.values.env]

    def _switch(self, reason: str, *variables: str) -> SkipReason | None:
        for name in variables:
            value, path = self.variable(name)
            if is_on(value):
                return SkipReason(reason, name, path)
        return None

    @cached_property
    def disabled(self) -> SkipReason | None:
        is_bare_with_folders = self.flags.disabling == "--bare" and self.added_folders
        if is_bare_with_folders and not self.version.follows("bare_ignores_added_folders"):
            return None
        if self.flags.disabling:
            return SkipReason("instructions-disabled", self.flags.disabling)
        return self._switch("instructions-disabled", *_DISABLING)

    @cached_property
    def on_demand_disabled(self) -> SkipReason | None:
        switch = self._switch("instructions-disabled", names.ON_DEMAND_SWITCH)
        return self.disabled or switch

    @cached_property
    def memory_disabled(self) -> SkipReason | None:
        if self.flags.restricted:
            return SkipReason("memory-disabled", "--restricted")
        if self.flags.disabling:
            return SkipReason("memory-disabled", self.flags.disabling)
        if switch := self._switch("memory-disabled", _MEMORY_SWITCH):
            return switch
        if is_off(self.variable(_MEMORY_SWITCH)[0]):
            return None
        for source in self.sources:
            if isinstance(enabled := source.values.auto_memory_enabled, bool):
                return (
                    None
                    if enabled
                    else SkipReason("memory-disabled", "autoMemoryEnabled", source.path)
                )
        return None

    def source_disabled(self, scope: Scope) -> SkipReason | None:
        if scope in ("managed", "memory", *self.flags.sources):
            return None
        return SkipReason("source-disabled", "--restricted" if self.flags.restricted else scope)

    @cached_property
    def loads_added_folders(self) -> bool:
        return is_on(self.variable(names.ADDED_FOLDERS_SWITCH)[0])

    @cached_property
    def permitted_folders(self) -> list[str]:
        """The folders of `permissions.additionalDirectories`, which give no instruction files."""
        lists = (source.values.permissions.additional_directories for source in self.sources)
        return [self.absolute(folder) for folders in lists for folder in folders]

    @cached_property
    def mode(self) -> SkipReason:
        """The reason for a file that the mode leaves out, with that mode as its `detail`."""
        if not self.version.rules.reads_agents_md:
            return SkipReason("older-version", self.version.number)
        for source in self.sources:
            if names.AGENTS_PLUGIN in source.values.enabled_plugins:
                if source.values.enabled_plugins[names.AGENTS_PLUGIN] is False:
                    return SkipReason("instruction-mode", names.AGENTS_PLUGIN, source.path)
                break
        for source in self.sources:
            plugin = source.values.plugin_configs.get(names.AGENTS_PLUGIN)
            chosen = plugin.options.get("instructionFiles") if plugin else None
            if chosen in _MODES and source.name not in ("project", "local"):
                return SkipReason("instruction-mode", chosen, source.path)
        return SkipReason("instruction-mode", names.EITHER_MODE)

    @cached_property
    def managed_text(self) -> str:
        managed = (source.values for source in self.sources if source.name == "managed")
        return next((values.claude_md for values in managed if values.claude_md), "")

    @cached_property
    def memory_file(self) -> str:
        for source in self.sources:
            if folder := source.values.auto_memory_directory:
                if os.path.isabs(folder) or folder.startswith("~/"):
                    return os.path.join(self.absolute(folder), names.MEMORY_NAME)
                break
        name = locations.chosen_folder_name(self.env) or locations.folder_name(self.key)
        project = os.path.join(self.user_folder, "projects", name)
        return os.path.join(project, "memory", names.MEMORY_NAME)

    @cached_property
    def approved(self) -> bool:
        state = self._files.content(self.state_file, _LARGEST_STATE)
        return is_approved(state or b"", forward_slashes(self.key))
