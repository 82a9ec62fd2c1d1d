"""Codex's layers of settings, its project root, and whether it trusts the project."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from inspector.clients.codex import names
from inspector.clients.common.flags import flag_values
from inspector.clients.common.load_log import LoadLog
from inspector.model.blocks import Json, as_object
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.load_result import SkippedFile
from inspector.model.parts import FileKind
from inspector.util.filesystem import parents
from inspector.util.git_checkout import find_checkout

T = TypeVar("T")

_FLAGS = {
    **dict.fromkeys(("-c", "--config"), "config"),
    **dict.fromkeys(("-C", "--cd"), "cd"),
    **dict.fromkeys(("-p", "--profile"), "profile"),
    **dict.fromkeys(("-m", "--model"), "model"),
}
_TOP_LEVEL_KEYS = ("project_doc_max_bytes", "project_doc_fallback_filenames")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_TYPE_NAMES = {str: "a string", int: "a whole number of 0 or more", list: "a list of strings"}


class _Layer(NamedTuple):
    path: str | None  # None for the flags
    values: Json


def will_not_start(cause: str, path: str | None) -> InputError:
    return InputError(f"Codex will not start, as {cause}", path)


class Configuration:
    """The settings with which Codex would start in a folder.

    Raises InputError for those with which it would refuse to.
    """

    def __init__(self, cwd: str, env: Environment, words: Sequence[str], log: LoadLog) -> None:
        self._log = log
        self._flags = flags = flag_values(words, _FLAGS)
        self.user_home, self.home = env.home, names.codex_home(env)
        self.user_file = os.path.join(self.home, names.CONFIG_NAME)
        self.cwd = os.path.normpath(os.path.join(cwd, *flags.get("cd", [])[-1:]))
        self.unused: list[SkippedFile] = []  # the settings files that do not count in full
        if log.files.state(self.cwd) != "folder":
            raise will_not_start("this is not a folder", self.cwd)
        if self.home != names.default_home(env) and log.files.state(self.home) != "folder":
            raise will_not_start(f"{names.HOME_VARIABLE} names no folder", self.home)

        system = names.system_folder(env)
        weak = [self._layer(os.path.join(system, names.CONFIG_NAME)), *self._user_layers()]
        strong = [
            *(_Layer(None, _assignment(text)) for text in flags.get("config", ())),
            self._layer(os.path.join(system, "managed_config.toml")),
        ]
        # A project can neither trust itself nor move its own root.
        self._layers = self._own_layers = [*weak, *strong]
        marked = log.project_root(self.cwd, self.value("project_root_markers", [".git"]))
        self.has_root, self.root = marked is not None, marked or self.cwd
        self.folders = parents(self.cwd)[len(parents(self.root)) - 1 :]
        self.checkout = find_checkout(self.cwd, log.files)
        self._layers = [*weak, *self._project_layers(), *strong]
        for layer in self._layers:
            self.unused += _keys_in_tables(
                layer, "user" if layer in self._own_layers else "project"
            )
        if self.source("profile"):
            cause = "the top-level key profile is no longer supported"
            raise will_not_start(cause, self.source("profile"))

        self.model = flags.get("model", [self.value("model", "")])[-1] or names.DEFAULT_MODEL
        self.budget = self.value("project_doc_max_bytes", names.DEFAULT_BUDGET)
        listed: list[str] = self.value("project_doc_fallback_filenames", [])
        self.fallbacks = [name.strip() for name in listed if name.strip()]
        plain = (name for name in self.fallbacks if "/" not in name)
        self.names = list(dict.fromkeys((*names.OWN_NAMES, *plain)))

    def value(self, key: str, default: T) -> T:
        """The strongest layer's value, which must have the type of the default."""
        layer = self._strongest(key)
        if layer is None:
            return default
        value = layer.values[key]
        items = value if isinstance(value, list) else []
        is_negative = isinstance(value, int) and value < 0
        if type(value) is not type(default) or is_negative or {*map(type, items)} - {str}:
            raise will_not_start(f"{key} is not {_TYPE_NAMES[type(default)]}", layer.path)
        checked: T = layer.values[key]
        return checked

    def source(self, key: str) -> str | None:
        """The file whose value of a key counts. None if a flag sets it, or nothing does."""
        layer = self._strongest(key)
        return layer.path if layer else None

    def _strongest(self, key: str) -> _Layer | None:
        return next((layer for layer in reversed(self._layers) if key in layer.values), None)

    def trust(self, *folders: str) -> tuple[str | None, str | None, str | None]:
        """The level, folder and file of the first entry among these folders and the repository."""
        for folder in (*folders, *([self.checkout.main] if self.checkout else [])):
            for layer in reversed(self._own_layers):
                projects = as_object(layer.values.get("projects"))
                # On Windows, Codex writes these keys in lower case and matches them in any.
                alike = (
                    key for key in projects if os.path.normcase(key) == os.path.normcase(folder)
                )
                for key in (folder, *alike):
                    if isinstance(level := as_object(projects.get(key)).get("trust_level"), str):
                        return level, key, layer.path
        return None, None, None

    def _user_layers(self) -> list[_Layer]:
        profiles = self._flags.get("profile", [])[-1:]
        paths = [os.path.join(self.home, f"{name}.{names.CONFIG_NAME}") for name in profiles]
        if "--ignore-user-config" not in self._flags:
            paths.insert(0, self.user_file)
        elif self._log.exists(self.user_file):
            self.unused.append(
                SkippedFile(path=self.user_file, kind="user", reason="source-disabled")
            )
        return [self._layer(path) for path in paths]

    def _project_layers(self) -> list[_Layer]:
        layers = []
        for folder in self.folders:
            path = os.path.join(folder, ".codex", names.CONFIG_NAME)
            if path == self.user_file or not self._log.exists(path):
                continue
            level, entry, _ = self.trust(folder, self.root)
            if level == "trusted" or "--trust" in self._flags:
                layers.append(self._layer(path))
            else:
                self.unused.append(
                    SkippedFile(
                        path=path,
                        kind="project",
                        reason="config-not-trusted",
                        folder=entry or (self.checkout.main if self.checkout else self.root),
                        settings=self.user_file,
                    )
                )
        return layers

    def _layer(self, path: str) -> _Layer:
        try:
            return _Layer(path, tomllib.loads((self._log.content(path) or b"").decode("utf-8-sig")))
        except UnicodeError:
            raise will_not_start("this file is not UTF-8 text", path) from None
        except (ValueError, RecursionError) as error:
            raise will_not_start(f"this file is not valid TOML: {error}", path) from None


def _keys_in_tables(layer: _Layer, kind: FileKind) -> Iterator[SkippedFile]:
    """A line that is added at the end of a TOML file becomes part of the last table."""
    tables = list(layer.values.items())
    for heading, value in tables:
        table = as_object(value)
        for name, inner in table.items():
            spelled = name if _BARE_KEY.fullmatch(name) else f'"{name}"'
            tables.append((f"{heading}.{spelled}", inner))
        for key in _TOP_LEVEL_KEYS:
            if layer.path and key in table:
                yield SkippedFile(
                    path=layer.path,
                    kind=kind,
                    reason="setting-in-table",
                    written=key,
                    detail=heading,
                )


def _assignment(text: str) -> Json:
    """The table that `-c KEY=VALUE` stands for. The key is split at dots, quoted or not."""
    key, equals, written = text.partition("=")
    if not equals:
        raise InputError(f"-c takes KEY=VALUE, not {text!r}")
    value: Any
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except (ValueError, RecursionError):
        value = written.strip().strip("\"'")
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return as_object(value)
