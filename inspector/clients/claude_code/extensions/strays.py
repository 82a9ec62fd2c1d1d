"""Why a file that Claude Code never comes to is no extension, judged by its name and place."""

import os
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.claude_code.extensions.definitions import (
    FOLDERS,
    NEAR_SKILL_FILE,
    SKILL_FILE,
    Definition,
    DefinitionFinder,
    Place,
    misplaced_skill,
)
from inspector.clients.claude_code.extensions.plugins import MANIFEST, Plugin, read_plugin
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.model.blocks import as_object
from inspector.model.extensions import Cause, ExtensionKind
from inspector.model.fixes import AddToJsonList, Move, RemoveJson
from inspector.util.filesystem import is_inside, parents

SETTINGS_NAMES = ("settings.json", "settings.local.json")
_NEAR_FOLDERS: dict[ExtensionKind, re.Pattern[str]] = {
    "skill": re.compile(r"skills?", re.IGNORECASE),
    "command": re.compile(r"(?:slash[-_]?)?commands?", re.IGNORECASE),
    "agent": re.compile(r"(?:sub[-_]?)?agents?", re.IGNORECASE),
    "output-style": re.compile(r"output[-_ ]?styles?", re.IGNORECASE),
}


def kind_of_folder(name: str) -> ExtensionKind | None:
    return next((kind for kind, near in _NEAR_FOLDERS.items() if near.fullmatch(name)), None)


class Strays:
    """Explains the files that are meant as extensions, but lie where none is read."""

    def __init__(self, setup: Setup, finder: DefinitionFinder, plugins: Sequence[Plugin]) -> None:
        self._setup, self._finder = setup, finder
        self._plugins = {plugin.folder: plugin for plugin in plugins}
        self._user_folder = setup.configuration.user_folder

    def in_misspelled_folders(self, base: str) -> Iterator[Definition]:
        for name in self._setup.names(base):
            if name not in FOLDERS.values() and kind_of_folder(name):
                paths = self._finder.walk(os.path.join(base, name))
                yield from filter(None, map(self.definition, paths))

    def definition(self, path: str) -> Definition | None:
        """What a file is meant to define, with the cause that keeps it from loading."""
        place = self.place_of(path)
        top, *below = os.path.relpath(path, place.folder).split(os.sep) if place else [""]
        kind = kind_of_folder(top) if below else None
        name = os.path.basename(path)
        if not (place and kind):
            is_skill = name == SKILL_FILE
            return self._misplaced(path, place, "elsewhere") if is_skill else None
        folder = os.path.join(place.folder, FOLDERS[kind])
        if kind == "skill":
            return self._skill(path, below, place, is_spelled=top == "skills")
        if not name.lower().endswith(".md") and top != FOLDERS[kind]:
            return None
        one = self._finder.named(kind, path, os.path.join(place.folder, top), place)
        if top != FOLDERS[kind]:
            right = os.path.join(folder, *below)
            cause = Cause("wrong-location", other=right, edits=(Move(path, right),))
            return replace(one, cause=cause)
        return replace(one, cause=place.cause or one.cause or Cause("outside-project"))

    def _skill(
        self, path: str, below: list[str], place: Place, is_spelled: bool
    ) -> Definition | None:
        is_flat = len(below) == 1 and path.endswith(".md")
        if not (is_flat or NEAR_SKILL_FILE.fullmatch(below[-1])):
            return None
        if not is_spelled or len(below) != 2:
            variant = "flat" if is_flat else "deep" if is_spelled else ""
            return self._misplaced(path, place, variant)
        if below[-1] != SKILL_FILE:
            return None
        cause = place.cause or Cause("outside-project")
        if cause.code == "below-start-folder":  # in a folder that no search enters
            cause = Cause("nested-not-read", other=cause.other, waiting=True)
        return Definition("skill", below[0], path, replace(place, cause=None), cause)

    def _misplaced(self, path: str, place: Place | None, variant: str) -> Definition:
        setup = self._setup
        if not place:
            is_own = is_inside(path, setup.env.home) and not is_inside(path, setup.cwd)
            base = self._user_folder if is_own else os.path.join(setup.cwd, ".claude")
            place = Place(base, "user" if is_own else "project")
        one = misplaced_skill(path, os.path.join(place.folder, "skills"), place, variant)
        if variant == "elsewhere" and one.cause:
            # Another tool may read it where it is.
            return replace(one, cause=replace(one.cause, edits=()))
        return one

    def place_of(self, path: str) -> Place | None:
        """The nearest `.claude` or plugin folder above a file."""
        for folder in reversed(parents(path)[:-1]):
            if plugin := self._plugins.get(folder) or self._unknown_plugin(folder):
                return Place(folder, "plugin", plugin.cause, plugin)
            if folder == self._user_folder:
                return Place(folder, "user")
            if os.path.basename(folder) == ".claude":
                return Place(folder, "project", self._unsearched(folder))
        return None

    def _unknown_plugin(self, folder: str) -> Plugin | None:
        if self._setup.files.state(os.path.join(folder, MANIFEST)) != "file":
            return None
        plugin = read_plugin(self._setup, folder)
        used = next((one for one in self._plugins.values() if one.name == plugin.name), None)
        if used:
            return replace(plugin, cause=Cause("plugin-other-copy", other=used.folder))
        return replace(plugin, cause=Cause("plugin-not-installed", "folder", other=folder))

    def _unsearched(self, base: str) -> Cause | None:
        setup, folder = self._setup, os.path.dirname(base)
        if base == setup.default_folder:
            return Cause("config-dir-moved", other=self._user_folder)
        if folder in setup.project_folders:
            return None
        code = "below-start-folder" if is_inside(folder, setup.cwd) else "outside-project"
        return Cause(code, other=folder)

    def of_hooks(self, path: str) -> Cause:
        """Why the hooks in a JSON file are not read."""
        setup, place = self._setup, self.place_of(path)
        folder, name = os.path.split(path)
        if place and place.plugin:
            right = os.path.join(place.folder, "hooks", "hooks.json")
            if path == right and place.cause:
                return place.cause
            return Cause("wrong-location", "hook", other=right, edits=(Move(path, right),))
        if place and place.scope == "project" and folder == place.folder and name in SETTINGS_NAMES:
            above = os.path.dirname(folder)
            if folder != setup.default_folder and is_inside(setup.cwd, above):
                return Cause("parent-settings", other=above)
            return place.cause or Cause("outside-project", other=above)
        is_own = is_inside(path, self._user_folder) or path == setup.configuration.state_file
        right = setup.settings_path("user" if is_own else "project")
        events = as_object(setup.json(path).data.get("hooks"))
        added = [
            AddToJsonList(right, ("hooks", event), group)
            for event, groups in events.items()
            for group in (groups if isinstance(groups, list) else [groups])
        ]
        edits = (*added, RemoveJson(path, ("hooks",))) if added else ()
        return Cause("wrong-location", "hook", other=right, edits=edits)
