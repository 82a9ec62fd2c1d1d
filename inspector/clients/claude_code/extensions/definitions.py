"""Find the Markdown files that define skills, commands, subagents and output styles."""

import os
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.extensions.header import Header, read_header
from inspector.clients.claude_code.extensions.plugins import Plugin
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.model.extensions import Cause, Extension, ExtensionKind, ExtensionState
from inspector.model.fixes import Move
from inspector.util.git_checkout import is_in_absent_submodule
from inspector.util.storage import MIB

SKILL_FILE = "SKILL.md"
NEAR_SKILL_FILE = re.compile(r"skills?(?:\.(?:md|mdx|markdown|txt))+", re.IGNORECASE)
FOLDERS: dict[ExtensionKind, str] = {
    "skill": "skills",
    "command": "commands",
    "agent": "agents",
    "output-style": "output-styles",
}
_PROSE_ENDING = re.compile(r"(?:\.(?:md|mdx|mdc|markdown|txt))+\Z", re.IGNORECASE)
_DATA_ENDINGS = (".yaml", ".yml", ".toml", ".json")
_MANIFEST_KEYS = {"command": "commands", "agent": "agents", "output-style": "outputStyles"}
_SKIPPED_FOLDERS = (".git", "node_modules", ".venv")
_LARGEST_SKILL = 1_000_000
# Nesting a skill in such a folder is a common way to turn it off.
_SET_ASIDE = re.compile(
    r"[_.].*|(?:.*[-_.])?(?:archived?|archives|attic|backups?|bak|deprecated|disabled|drafts?"
    r"|inactive|legacy|off|old|retired|templates?|unused|wip)",
    re.IGNORECASE,
)
_DEEPEST_MISPLACED = 3
_MOST_FOLDERS = 2000  # A link or a manifest can point at the whole disk.


class Place(Struct, frozen=True):
    """A folder that holds `skills/` and the like, with the cause if nothing in it loads."""

    folder: str
    scope: str
    cause: Cause | None = None
    plugin: Plugin | None = None


class Definition(Struct, frozen=True):
    """A file that is meant to define an extension, with the cause if it is not read as one."""

    kind: ExtensionKind
    name: str  # as its path gives it
    path: str
    place: Place
    cause: Cause | None = None
    header: Header = Header()

    @property
    def prefix(self) -> str:
        return f"{self.place.plugin.name}:" if self.place.plugin else ""

    def extension(self, name: str, state: ExtensionState, cause: Cause | None) -> Extension:
        return Extension(
            kind=self.kind,
            name=name,
            state=state,
            path=self.path,
            scope=self.place.scope,
            plugin=self.place.plugin.name if self.place.plugin else None,
            cause=cause,
            description=self.header.text("description") or None,
            grants=self.header.grants,
        )


def searched_places(setup: Setup, kind: ExtensionKind) -> Iterator[Place]:
    """The managed, user, project and added folders, in that order."""
    configuration, checkout = setup.configuration, setup.configuration.checkout
    yield Place(os.path.join(configuration.managed_folder, ".claude"), "managed")
    yield Place(configuration.user_folder, "user")
    yield from (Place(os.path.join(at, ".claude"), "project") for at in setup.project_folders)
    if checkout and checkout.main != checkout.root:
        own = os.path.join(checkout.root, ".claude", FOLDERS[kind])
        if setup.files.state(own) == "absent":
            yield Place(os.path.join(checkout.main, ".claude"), "project")
    for folder in configuration.added_folders:
        cause = Cause("outside-project", "added") if kind == "output-style" else None
        yield Place(os.path.join(folder, ".claude"), "added", cause)


class DefinitionFinder:
    """Lists and reads the files of each kind. A file that is reached twice counts once."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._files = setup, setup.files
        self._first_paths: dict[tuple[ExtensionKind, str], str] = {}

    def find(self, kind: ExtensionKind, places: Iterable[Place]) -> list[Definition]:
        found: dict[str, Definition] = {}
        for place in places:
            for one in self._skills(place) if kind == "skill" else self._others(kind, place):
                # Two plugins of a marketplace may share a folder; the one that is on counts.
                if one.path not in found or (found[one.path].place.cause and not place.cause):
                    found[one.path] = one
        return [self.read(one) for one in found.values()]

    def read(self, one: Definition) -> Definition:
        real = self._files.real(one.path)
        self._setup.watch(one.path)
        content = self._files.content(one.path, _LARGEST_SKILL if one.kind == "skill" else MIB)
        cause = one.cause
        if content is None:
            cause = cause or self._unread(one.path)
        elif not (cause or one.place.cause):
            first = self._first_paths.setdefault((one.kind, real), one.path)
            cause = Cause("duplicate", other=first) if first != one.path else None
        header = read_header(one.path, content or b"")
        is_plain = not (
            header.fields or header.fault or NEAR_SKILL_FILE.fullmatch(os.path.basename(one.path))
        )
        if is_plain and cause and cause.edits and cause.code in ("wrong-name", "wrong-location"):
            cause = replace(cause, variant="plain")  # It may be a note, kept beside the others.
        return replace(one, cause=cause, header=header)

    def _unread(self, path: str) -> Cause:
        for link in (path, os.path.dirname(path)):
            if self._files.state(link) == "broken-link":
                checkout = self._setup.configuration.checkout
                variant = "submodule" * is_in_absent_submodule(link, checkout, self._files)
                return Cause("broken-link", variant, self._files.link_target(link), other=link)
        try:
            is_large = self._files.state(path) == "file" and self._files.read(path, 0) is None
        except OSError:
            is_large = False
        return Cause("too-large" if is_large else "unreadable")

    def _skills(self, place: Place) -> Iterator[Definition]:
        plugin, folders = place.plugin, [os.path.join(place.folder, "skills")]
        if plugin:
            # A marketplace that is its own plugins' folder lists the skills of each in full.
            is_shared = plugin.manifest.data.get("source") == "./" and plugin.paths("skills")
            folders = plugin.paths("skills") if is_shared else folders + plugin.paths("skills")
            if self._files.state(folders[0]) == "absent" and self._has_skill(plugin.folder):
                folders = [plugin.folder]
        for folder in folders:
            if plugin and self._has_skill(folder):
                path = os.path.join(folder, SKILL_FILE)
                yield Definition("skill", os.path.basename(folder), path, place)
            else:
                yield from self._skills_in(folder, place)

    def _has_skill(self, folder: str) -> bool:
        return self._files.state(os.path.join(folder, SKILL_FILE)) != "absent"

    def _skills_in(self, top: str, place: Place) -> Iterator[Definition]:
        for name in self._setup.names(top):
            folder = os.path.join(top, name)
            state = self._files.state(folder)
            if state == "file":
                if name.lower().endswith(".md") and not is_about_folder(name):
                    yield misplaced_skill(folder, top, place, "flat")
            elif state == "broken-link" or self._has_skill(folder):
                cause = Cause("bad-name", "synced") if name == "synced" else None
                yield Definition("skill", name, os.path.join(folder, SKILL_FILE), place, cause)
            elif name != "synced":
                yield from self._misnamed(folder, top, place)

    def _misnamed(self, folder: str, top: str, place: Place) -> Iterator[Definition]:
        """The would-be skills in a folder of `skills/` that has no SKILL.md."""
        for path in self.walk(folder, _DEEPEST_MISPLACED):
            parent, name = os.path.split(path)
            if parent == folder and NEAR_SKILL_FILE.fullmatch(name):
                right = os.path.join(folder, SKILL_FILE)
                cause = Cause("wrong-name", other=right, edits=(Move(path, right),))
                yield Definition("skill", os.path.basename(folder), path, place, cause)
            elif name == SKILL_FILE and not self._is_plugin(folder):
                yield misplaced_skill(path, top, place, "deep")

    def _is_plugin(self, folder: str) -> bool:
        return self._files.state(os.path.join(folder, ".claude-plugin")) == "folder"

    def _others(self, kind: ExtensionKind, place: Place) -> Iterator[Definition]:
        usual = os.path.join(place.folder, FOLDERS[kind])
        named = place.plugin.paths(_MANIFEST_KEYS[kind]) if place.plugin else []
        seen = set()
        for top in (*named, usual):
            is_file = self._files.state(top) == "file"
            for path in [top] if is_file and top in named else self.walk(top):
                if path in seen or not (_PROSE_ENDING.search(path) or path.endswith(_DATA_ENDINGS)):
                    continue
                seen.add(path)
                one = self.named(kind, path, os.path.dirname(top) if is_file else top, place)
                if named and top not in named and place.plugin:
                    cause = Cause("plugin-path-replaced", other=place.plugin.manifest.path)
                    one = replace(one, cause=cause)
                yield one

    def named(self, kind: ExtensionKind, path: str, top: str, place: Place) -> Definition:
        """A command, subagent or style below `top`, with the name that its path gives it."""
        *folders, name = os.path.relpath(path, top).split(os.sep)
        cause = None
        if not name.endswith(".md"):
            right = _PROSE_ENDING.sub(".md", path)
            cause = Cause("wrong-name", "ending")
            if right != path and not is_about_folder(name):
                cause = Cause("wrong-name", other=right, edits=(Move(path, right),))
        if kind == "command" and folders and self._has_skill(os.path.dirname(path)):
            if name == SKILL_FILE:
                return Definition(kind, ":".join(folders), path, place)
            skill = os.path.join(os.path.dirname(path), SKILL_FILE)
            cause = cause or Cause("shadowed", "skill-file", other=skill)
        return Definition(kind, ":".join((*folders, os.path.splitext(name)[0])), path, place, cause)

    def walk(self, top: str, depth: int = 40) -> Iterator[str]:
        """The files below a folder. Links are followed, but not to a folder seen already."""
        pending, seen = [(top, 0)], set[str]()
        while pending and len(seen) < _MOST_FOLDERS:
            folder, level = pending.pop(0)
            if level > depth or (real := self._files.real(folder)) in seen:
                continue
            seen.add(real)
            for name in self._setup.names(folder):
                path = os.path.join(folder, name)
                if self._files.state(path) != "folder":
                    yield path
                elif name not in _SKIPPED_FOLDERS:
                    pending.append((path, level + 1))


def is_about_folder(name: str) -> bool:
    """Whether this is a README or the like, which is not meant as an extension."""
    return name.lower().startswith(("readme", "index.", "license", "claude.", "agents.", "_", "."))


def misplaced_skill(path: str, skills: str, place: Place, variant: str) -> Definition:
    """A would-be skill, with the move that would put it into the folder `skills`."""
    folder, name = os.path.split(path)
    if folder == skills:
        name = os.path.splitext(name)[0]
        right = os.path.join(skills, name, SKILL_FILE)
        edits = () if name.upper() == "SKILL" else (Move(path, right),)
    else:
        name = os.path.basename(folder)
        right = os.path.join(skills, name, SKILL_FILE)
        is_inside_own = path.startswith(os.path.join(skills, name, ""))
        edits = () if is_inside_own else (Move(folder, os.path.dirname(right)),)
    between = os.path.relpath(folder, skills).split(os.sep) if variant == "deep" else []
    aside = next(filter(_SET_ASIDE.fullmatch, between), None)
    cause = Cause("wrong-location", "set-aside" if aside else variant, aside, right, edits=edits)
    return Definition("skill", name, path, place, cause)


def blocking_cause(one: Definition, setup: Setup, policy: str | None) -> Cause | None:
    """Why a file is not used, whatever it says. `policy` is its kind's name in managed settings."""
    place = one.place
    exempt = place.plugin or (place.scope == "managed" and one.kind != "command")
    # A wrong name in a folder that is never read is not the thing to fix.
    if place.cause and not place.plugin:
        return place.cause
    return (
        one.cause
        or setup.turned_off
        or setup.source_disabled(place.scope)
        or (setup.plugins_only(policy) if policy and not exempt else None)
        or place.cause
    )
