"""The places where the client looks for instruction files, in its order."""

import os
from collections.abc import Iterator

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.loader.configuration import Configuration
from inspector.clients.claude_code.loader.reader import SearchPlace
from inspector.clients.claude_code.loader.skip_reason import SkipReason
from inspector.model.load_result import Scope
from inspector.model.parts import FileKind
from inspector.util.filesystem import is_inside, parents


class SearchPlaces:
    """Lists the places where Claude Code looks for instruction files."""

    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._cwd = configuration.cwd
        root = configuration.env.root and os.path.realpath(configuration.env.root)
        # From the top down to the working directory.
        self.folders = [at for at in parents(self._cwd) if not root or is_inside(at, root)]

    def managed(self, on_demand: bool = False) -> list[SearchPlace]:
        folder = self._configuration.managed_folder
        return [
            self._place(folder, "CLAUDE.md", "managed", "managed", on_demand),
            self._place(folder, names.RULES_FOLDER, "rule", "managed", on_demand),
        ]

    def user(self, on_demand: bool = False) -> list[SearchPlace]:
        folder = self._configuration.user_folder
        return [
            self._place(folder, "CLAUDE.md", "user", "user", on_demand),
            self._place(folder, "rules", "rule", "user", on_demand),
        ]

    def claude_files(self, folder: str, on_demand: bool = False) -> list[SearchPlace]:
        kind = self._kind(folder)
        shared = [self._place(folder, at, kind, "project", on_demand) for at in names.PROJECT_NAMES]
        local = self._place(folder, names.LOCAL_NAME, "local", "local", on_demand)
        rules = self.rules(folder, on_demand)
        places = [*shared, local, rules] if on_demand else [*shared, rules, local]
        return [place for place in places if not self._is_other_profile(place)]

    def rules(self, folder: str, on_demand: bool) -> SearchPlace:
        return self._place(folder, names.RULES_FOLDER, "rule", "project", on_demand)

    def outer_rules(self) -> list[SearchPlace]:
        """The rules folders of the working directory and those above, as a read consults them."""
        places = (self.rules(folder, on_demand=True) for folder in self.folders)
        return [place for place in places if not self._is_other_profile(place)]

    def agents_files(self, folder: str, on_demand: bool = False) -> Iterator[SearchPlace]:
        mode = self._configuration.mode
        off = None if mode.detail in (names.EITHER_MODE, names.BOTH_MODE) else mode
        for name in names.AGENTS_NAMES:
            yield self._place(folder, name, self._kind(folder), "project", on_demand, off)

    def memory(self) -> SearchPlace:
        configuration = self._configuration
        folder, name = os.path.split(configuration.memory_file)
        return self._place(folder, name, "memory", "memory", False, configuration.memory_disabled)

    def _kind(self, folder: str) -> FileKind:
        return "ancestor" if folder in self.folders[:-1] else "project"

    def _place(
        self,
        folder: str,
        name: str,
        kind: FileKind,
        scope: Scope,
        on_demand: bool,
        off: SkipReason | None = None,
    ) -> SearchPlace:
        configuration = self._configuration
        is_added = folder in configuration.added_folders and folder not in self.folders
        keeps_source = is_added and scope == "project" and not on_demand
        only_managed = configuration.mode.detail == names.MANAGED_MODE and not on_demand
        blocked = (
            (configuration.on_demand_disabled if on_demand else configuration.disabled)
            or (None if keeps_source else configuration.source_disabled(scope))
            or off
            or (configuration.mode if only_managed and scope not in ("managed", "memory") else None)
            or self._worktree_fault(folder, scope)
        )
        return SearchPlace(os.path.join(folder, name), kind, scope, folder, blocked, on_demand)

    def _worktree_fault(self, folder: str, scope: Scope) -> SkipReason | None:
        if scope not in ("project", "local"):
            return None
        if folder not in self.folders:
            is_copy = os.path.dirname(folder).endswith(os.sep + names.WORKTREES_FOLDER)
            below = is_copy and is_inside(folder, self._cwd)
            skips = below and self._configuration.version.follows("skips_worktree_copies")
            return SkipReason("worktree-copy", other=folder) if skips else None
        checkout = self._configuration.checkout
        if scope == "local" or not checkout or not is_inside(checkout.root, checkout.main):
            return None
        if is_inside(folder, checkout.main) and not is_inside(folder, checkout.root):
            return SkipReason("worktree-main-checkout", checkout.main, other=checkout.root)
        return None

    def _is_other_profile(self, place: SearchPlace) -> bool:
        """`~/.claude` is no project's while the configuration folder is elsewhere."""
        configuration = self._configuration
        default = os.path.join(configuration.env.home, ".claude")
        moved = configuration.user_folder != default
        if not (
            moved and place.folder == configuration.env.home and is_inside(place.path, default)
        ):
            return False
        return not configuration.exists(place.path) or configuration.version.follows(
            "skips_unused_config_folder"
        )
