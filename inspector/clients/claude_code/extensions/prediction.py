"""One prediction of every extension in a project, ready to explain any path."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from inspector.clients.claude_code.extensions import servers
from inspector.clients.claude_code.extensions.agents import judge_agents
from inspector.clients.claude_code.extensions.definitions import (
    FOLDERS,
    SKILL_FILE,
    Definition,
    DefinitionFinder,
    Place,
    searched_places,
)
from inspector.clients.claude_code.extensions.hooks import (
    Hooks,
    HookSource,
    front_matter_hooks,
    plugin_hooks,
)
from inspector.clients.claude_code.extensions.plugins import find_plugins
from inspector.clients.claude_code.extensions.scripts import program_and_script
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.extensions.skills import Skills
from inspector.clients.claude_code.extensions.strays import SETTINGS_NAMES, Strays
from inspector.clients.claude_code.extensions.styles import judge_styles
from inspector.clients.claude_code.loader.file_tree import FileTree
from inspector.model.extensions import KIND_NAMES, Cause, Extension, ExtensionKind
from inspector.model.load_result import SentFile
from inspector.model.watched import Watched
from inspector.util.filesystem import forward_slashes, is_inside, parents

# Where people put hooks or servers in vain, from a `.claude` folder.
_USUAL_MISTAKES = ("hooks.json", os.path.join("hooks", "hooks.json"), ".mcp.json", "mcp.json")
_CLAUDE_FOLDER = f"{os.sep}.claude{os.sep}"


class ClaudeCodeExtensions:
    """Claude Code's `ProjectExtensions`.

    Without a tree, the extensions below the working directory and those of plugins that are
    turned off are not looked for.
    """

    def __init__(self, setup: Setup, start: Sequence[SentFile], tree: FileTree | None) -> None:
        self._setup, self._tree = setup, tree
        self._finder = DefinitionFinder(setup)
        self._plugins = find_plugins(setup, unused=tree is not None)
        self._strays = Strays(setup, self._finder, self._plugins)
        judged = [*servers.judge_servers([*servers.server_sources(setup, self._plugins)], setup)]
        self._hooks = Hooks(setup, judged)
        found = {kind: self._finder.find(kind, self._places(kind)) for kind in FOLDERS}
        skills = Skills(setup).judge(sorted(found["skill"] + found["command"], key=_strength))
        items = [*skills, *judge_agents(found["agent"], setup, start, skills)]
        by_path = {one.path: one for one in items}
        owned = [
            front_matter_hooks(one, by_path[one.path], setup)
            for one in (*found["skill"], *found["command"], *found["agent"])
            if isinstance(one.header.fields.get("hooks"), dict)
        ]
        items += judge_styles(found["output-style"], setup)
        for source in (*self._hook_sources(), *owned):
            items += self._hooks.judge(source)
        items += judged
        items += self._misplaced() if tree else ()
        self.items = tuple(sorted(items, key=lambda one: list(KIND_NAMES).index(one.kind)))

    @property
    def watched(self) -> Watched:
        return self._setup.watched

    @cached_property
    def _nested_folders(self) -> list[str]:
        """The `.claude` folders below the working directory."""
        setup = self._setup
        files = self._tree.files((), ("/.claude/",)) if self._tree else ()
        owners = {path.rpartition(_CLAUDE_FOLDER)[0] for path in files}
        owners.update(folder for path in setup.opened for folder in parents(path)[:-1])
        # A `.claude` inside another is a template, or part of a plugin's copy.
        return [
            base
            for owner in sorted(owners - {setup.cwd})
            if is_inside(owner, setup.cwd)
            and _CLAUDE_FOLDER not in owner[len(setup.cwd) :]
            and setup.files.state(base := os.path.join(owner, ".claude")) == "folder"
        ]

    def _places(self, kind: ExtensionKind) -> Iterator[Place]:
        yield from searched_places(self._setup, kind)
        yield from (Place(one.folder, "plugin", one.cause, one) for one in self._plugins)
        for base in self._nested_folders:
            below = Cause("below-start-folder", other=os.path.dirname(base))
            yield Place(base, "nested", None if kind == "skill" else below)

    def _hook_sources(self) -> Iterator[HookSource]:
        yield from (
            HookSource(one.file, one.scope, one.cause) for one in self._setup.settings[::-1]
        )
        for plugin in self._plugins:
            yield from plugin_hooks(plugin)

    def _misplaced(self) -> Iterator[Extension]:
        setup, user_folder = self._setup, self._setup.configuration.user_folder
        own = [user_folder, *(os.path.join(folder, ".claude") for folder in setup.project_folders)]
        for base in dict.fromkeys(own):
            yield from map(self._absent, self._strays.in_misspelled_folders(base))
        paths = [os.path.join(base, name) for base in own for name in _USUAL_MISTAKES]
        for base in (*own, *self._nested_folders):
            paths += (os.path.join(base, name) for name in SETTINGS_NAMES)
        used = {one.file.path for one in setup.settings} | set(setup.configuration.tried)
        for path in dict.fromkeys(paths):
            if path not in used and setup.files.state(path) == "file":
                yield from self._in_json(path)

    def _absent(self, one: Definition) -> Extension:
        one = self._finder.read(one)
        name = one.header.text("name") if one.kind in ("agent", "output-style") else ""
        return one.extension(one.prefix + (name or one.name), "absent", one.cause)

    def _in_json(self, path: str) -> Iterator[Extension]:
        setup, file = self._setup, self._setup.json(path)
        scope = "project" if is_inside(path, setup.configuration.key) else "user"
        yield from self._hooks.judge(HookSource(file, scope, self._strays.of_hooks(path)))
        if path == setup.configuration.state_file:
            return
        source = servers.misplaced_servers(file, scope, setup)
        folder, name = os.path.split(path)
        if name == ".mcp.json" and os.path.basename(folder) != ".claude":
            code = "below-start-folder" if is_inside(path, setup.cwd) else "outside-project"
            source = servers.server_source(file, scope, Cause(code, other=folder))
        yield from servers.judge_servers([source], setup)

    @cached_property
    def _by_path(self) -> dict[str, list[Extension]]:
        by_path: dict[str, list[Extension]] = {}
        for one in self.items:
            if one.path:
                by_path.setdefault(one.path, []).append(one)
        return {self._setup.files.real(path): by_path[path] for path in reversed(by_path)} | by_path

    @cached_property
    def _hooks_by_script(self) -> dict[str, list[Extension]]:
        """A script stands for the hooks that name it."""
        setup, folders = self._setup, {one.name: one.folder for one in self._plugins}
        by_script: dict[str, list[Extension]] = {}
        for one in self.items:
            if one.kind == "hook" and one.command:
                folder = folders.get(one.plugin or "")
                program, script = program_and_script(one.command, setup, folder)
                if program or "/" in script:
                    path = setup.files.real(setup.configuration.absolute(script))
                    by_script.setdefault(path, []).append(one)
        return by_script

    def _hooks_that_mention(self, path: str) -> Iterator[Extension]:
        """The hooks that name a file of their own `hooks` folder anywhere in their command."""
        owner, found, name = path.rpartition(f"{_CLAUDE_FOLDER}hooks{os.sep}")
        tail = forward_slashes(found[1:] + name)
        mention = re.compile(rf"(?<!~/)(?<!HOME/){re.escape(tail)}(?![\w./-])")
        for one in self.items if found else ():
            is_own = one.kind == "hook" and (one.path or "").startswith(owner + _CLAUDE_FOLDER)
            if is_own and mention.search(re.sub(r"[\"'{}]", "", one.command or "")):
                yield one

    def at(self, path: str) -> Sequence[Extension]:
        if known := self._by_path.get(path) or self._by_path.get(self._setup.files.real(path)):
            return known
        if hooks := self._hooks_by_script.get(self._setup.files.real(path)):
            return hooks
        if self._setup.files.state(path) != "file":
            return ()
        if path.endswith(".json") and (found := list(self._in_json(path))):
            return found
        if hooks := list(self._hooks_that_mention(path)):
            return hooks
        if one := self._strays.definition(path):
            return (self._absent(one),)
        for folder in reversed(parents(path)[:-1]):
            for skill in self._by_path.get(os.path.join(folder, SKILL_FILE), ())[:1]:
                cause = Cause("not-imported", other=skill.path, waiting=True)
                return (
                    Extension(
                        kind="skill", name=skill.name, state="absent", path=path, cause=cause
                    ),
                )
        return ()

    def searched_files(self) -> list[str]:
        defined = [one for one in self.items if one.path and one.kind in FOLDERS]
        # Those of a marketplace that were never installed are nobody's instructions.
        own = [one for one in defined if not (one.cause and one.cause.variant == "not-installed")]
        paths = [one.path or "" for one in sorted(own, key=lambda one: not one.available)]
        folders = [plugin.folder for plugin in self._plugins if not plugin.cause]
        folders += (os.path.dirname(path) for path in paths if path.endswith(os.sep + SKILL_FILE))
        for folder in folders:
            paths += FileTree(self._setup.files, folder).files((".md",))
        return list(dict.fromkeys(paths))


def _strength(one: Definition) -> int:
    """Any skill beats any command, except in a plugin. Nested skills come last."""
    if one.place.scope == "nested":
        return 4
    return 2 + (one.kind == "skill") if one.place.plugin else int(one.kind == "command")
