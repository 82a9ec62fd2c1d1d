"""Gemini CLI's settings, its workspace, and whether it trusts the working directory."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from inspector.clients.common.flags import flag_values
from inspector.clients.common.load_log import LoadLog
from inspector.clients.gemini import names
from inspector.model.blocks import Json, as_object
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.util.filesystem import is_inside, parents

_FLAGS = {
    "--include-directories": "folders",
    **dict.fromkeys(("-e", "--extensions"), "extensions"),
    **dict.fromkeys(("-m", "--model"), "model"),
}
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_NAME_KEY = "context.fileName"
_WRONG_KEYS = ("contextFileName", "context.filename")


class IgnoredName(NamedTuple):
    """A file name in a setting that does not count."""

    name: str
    settings: str
    cause: str  # a wrong key, "parent", "untrusted" or "overridden"


def strings(value: Any) -> list[str]:
    """The strings of a setting that takes one string or a list."""
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def read_json(path: str, log: LoadLog, *, needed: bool = False) -> Json:
    """A JSON file that may have comments. Gemini CLI stops if one that is `needed` is broken."""
    text = log.text(path)
    if text is None:
        return {}
    plain = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    try:
        return as_object(json.loads(plain))
    except (json.JSONDecodeError, RecursionError) as error:
        if not needed:
            return {}
        fault = "begins with a byte order mark" if text[:1] == "\ufeff" else "is not valid JSON"
        cause = f"Gemini CLI will not start, as this file {fault}"
        raise InputError(cause, path, getattr(error, "lineno", None)) from None


def _at(settings: Json, key: str) -> Any:
    value: Any = settings
    for name in key.split("."):
        value = as_object(value).get(name)
    return value


class Configuration:
    """The settings with which Gemini CLI would start in a folder.

    Raises InputError for those with which it would refuse to.
    """

    def __init__(self, cwd: str, env: Environment, words: Sequence[str], log: LoadLog) -> None:
        self.cwd, self.env, self._log = cwd, env, log
        self.folder = names.config_folder(env)
        self.trust_file = os.path.join(self.folder, "trustedFolders.json")
        flags = flag_values(words, _FLAGS)
        system = names.system_folder(env)
        self._project_file = os.path.join(cwd, names.FOLDER_NAME, "settings.json")
        paths = [
            os.path.join(system, "system-defaults.json"),
            os.path.join(self.folder, "settings.json"),
            os.path.join(system, "settings.json"),
        ]
        self._layers = [(path, read_json(path, log, needed=True)) for path in paths]
        self.distrust = self._distrust()  # why the working directory is not trusted
        if self.distrust is None and self._project_file not in paths:
            self._layers.insert(
                2, (self._project_file, read_json(self._project_file, log, needed=True))
            )
        if "--skip-trust" in flags:
            self.distrust = None  # This comes too late for the project's settings.

        self.names = list(dict.fromkeys((*strings(self.value(_NAME_KEY)), names.MAIN_NAME)))
        markers = self.value("context.memoryBoundaryMarkers")
        self._markers = strings(markers) if isinstance(markers, list) else [".git"]
        self.flat_imports = self.value("context.importFormat") == "flat"
        chosen = (*strings(self.value("model.name")), *flags.get("model", ()))
        # An alias such as "auto" leaves the choice to a router.
        self.model = (
            chosen[-1] if chosen and chosen[-1].startswith("gemini-") else names.DEFAULT_MODEL
        )
        self.only_extensions = {name.lower() for name in _listed(flags.get("extensions", ()))}
        added = [
            *(
                one
                for _, own in self._layers
                for one in strings(_at(own, "context.includeDirectories"))
            ),
            *_listed(flags.get("folders", ())),
        ]
        self.workspace = list(dict.fromkeys((cwd, *map(self._folder, added))))
        self.memory_folder = os.path.join(self.folder, "tmp", self._slug(), "memory")

    def value(self, key: str) -> Any:
        values = (_at(settings, key) for _, settings in reversed(self._layers))
        return next((value for value in values if value is not None), None)

    def root_of(self, folder: str) -> str:
        return self._log.project_root(folder, self._markers) or folder

    def ignored_names(self) -> Iterator[IgnoredName]:
        """The names that some settings file asks for in vain."""
        above = (os.path.join(at, names.FOLDER_NAME, "settings.json") for at in parents(self.cwd))
        active = dict(self._layers)
        for path in dict.fromkeys((*active, *above)):
            settings = active[path] if path in active else read_json(path, self._log)
            unread = "untrusted" if path == self._project_file else "parent"
            causes = {_NAME_KEY: "overridden" if path in active else unread}
            for key in (_NAME_KEY, *_WRONG_KEYS):
                for name in strings(_at(settings, key)):
                    if name not in self.names:
                        yield IgnoredName(name, path, causes.get(key, key))

    def _distrust(self) -> str | None:
        variable = self.env.variables.get(names.TRUST_VARIABLE)
        if variable in ("true", "false"):
            return None if variable == "true" else names.TRUST_VARIABLE
        if self.value("security.folderTrust.enabled") is False:
            return None
        rules = read_json(self.trust_file, self._log, needed=True)
        for key in sorted(rules, key=len, reverse=True):
            folder = self._log.files.resolve(os.path.normpath(os.path.join(self.cwd, key)))
            if is_inside(
                self.cwd, os.path.dirname(folder) if rules[key] == "TRUST_PARENT" else folder
            ):
                return None if rules[key] in ("TRUST_FOLDER", "TRUST_PARENT") else "DO_NOT_TRUST"
        return "undecided"

    def _folder(self, written: str) -> str:
        spelled = self.env.home + written[1:] if written[:2] in ("~", "~/") else written
        return self._log.files.resolve(os.path.normpath(os.path.join(self.cwd, spelled)))

    def _slug(self) -> str:
        """The name of the folder in which Gemini CLI keeps this project's memory and sessions."""
        log, store = self._log, os.path.join(self.folder, "tmp")
        known = as_object(
            read_json(os.path.join(self.folder, "projects.json"), log).get("projects")
        )
        key = os.path.normcase(self.cwd)  # On Windows, it stores paths in lower case.
        if isinstance(slug := known.get(key), str):
            return slug
        markers = {
            name: os.path.join(store, name, ".project_root") for name in log.files.names(store)
        }
        owners = {
            name: content.decode(errors="replace").strip()
            for name, path in markers.items()
            if (content := log.files.content(path, 8192))
        }
        if own := [name for name in sorted(owners) if os.path.normcase(owners[name]) == key]:
            return own[0]
        stem = re.sub("[^a-z0-9]+", "-", os.path.basename(self.cwd).lower()).strip("-") or "project"
        slugs = (f"{stem}-{number}" if number else stem for number in count())
        return next(slug for slug in slugs if slug not in owners and slug not in known.values())


def _listed(values: Sequence[str]) -> list[str]:
    return strings([item for value in values for item in value.split(",")])
