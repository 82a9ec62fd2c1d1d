"""One prediction of what Codex loads, ready to explain any path."""

import os
import re
from functools import cached_property

from msgspec.structs import replace

from inspector.clients.codex import CLIENT_ID, names
from inspector.clients.codex.configuration import Configuration
from inspector.clients.codex.loader import load_files
from inspector.clients.codex.reasons import REASONS
from inspector.clients.common.load_log import LoadLog
from inspector.clients.common.mentions import mentions
from inspector.clients.common.project import VerbatimProject
from inspector.clients.common.tool_files import OTHER_TOOL, tool_of
from inspector.clients.project_files import project_files
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.load_result import SentFile, SkippedFile, is_virtual
from inspector.util.filesystem import FileSystem, is_inside

_NEAR_NAME = re.compile(
    r"[. _]?(?:agents?(?P<extra>(?:\.md)?[._-](?:local|override))?|codex)"
    r"(?:\.(?:md[xc]?|markdown|txt))+ *|(?-i:AGENTS)",
    re.IGNORECASE,
)
_OLD_USER_NAME = "instructions.md"
_TOOL_FOLDERS = (".codex", ".agents", ".agent")


class CodexProject(VerbatimProject):
    """Codex's `LoadedProject`."""

    client_id = CLIENT_ID
    reasons = REASONS

    def __init__(
        self,
        folder: str,
        env: Environment,
        options: Options = Options(),
        scan: bool = True,
        files: FileSystem | None = None,
    ) -> None:
        cwd, files = project_files(folder, env, options, files)
        log, self._flags = LoadLog(files), options.flags
        self.configuration = configuration = Configuration(cwd, env, options.flags, log)
        super().__init__(log, env, configuration.cwd, configuration.root)
        load_files(configuration, log)
        if scan:
            for path, mention in self._mentions.items():
                if path.lower().endswith(".md"):
                    log.skipped.setdefault(path, mention)
        homes = dict.fromkeys((configuration.home, names.default_home(env)))
        self.finish(scan, configuration.model, configuration.names, list(homes))
        self.load_result = replace(self.load_result, import_host=self._override(self.cwd))

    def could_be_one(self, path: str) -> bool:
        folder, name = os.path.split(path)
        is_old = name == _OLD_USER_NAME and folder in self._places_of_old_name
        return name in self.configuration.names or is_old or bool(_NEAR_NAME.fullmatch(name))

    @property
    def _places_of_old_name(self) -> tuple[str, ...]:
        return (self.configuration.home, *self.configuration.folders)

    @cached_property
    def _mentions(self) -> dict[str, SkippedFile]:
        found: dict[str, SkippedFile] = {}
        for sent in (file for file in self.log.sent if not is_virtual(file.path)):
            for one in mentions(self.text(sent.path) or "", sent.path, self.env.home, self.files):
                skipped = SkippedFile(
                    path=one.path,
                    kind="import",
                    reason="import-unsupported",
                    importer=sent.path,
                    line=one.line,
                    written=one.written,
                )
                found.setdefault(one.path, skipped)
        return found

    def judge(self, path: str) -> SkippedFile:
        configuration, default = self.configuration, names.default_home(self.env)
        folder, name = os.path.split(path)
        if is_inside(path, default) and not is_inside(path, configuration.home):
            moved = configuration.home + path[len(default) :]
            return self.skipped(path, "config-dir-moved", moved)
        if path in self._mentions:
            return self._mentions[path]
        if entry := self._fallback_path(path):
            settings = configuration.source("project_doc_fallback_filenames")
            return replace(
                self.skipped(path, "fallback-not-a-name", None, entry), settings=settings
            )
        if name in configuration.names and (misplaced := self._misplaced(path)):
            return misplaced
        if name not in configuration.names and (tool := tool_of(path)):
            # A fallback name works only in a folder that Codex tries, and that has no file yet.
            main = os.path.join(folder, names.MAIN_NAME)
            skipped = self.skipped(path, OTHER_TOOL, self._override(self.cwd), tool)
            usable = folder in configuration.folders and self.files.state(main) == "absent"
            return replace(skipped, settings=configuration.user_file if usable else None)
        if name not in configuration.names and self.could_be_one(path):
            right = names.OVERRIDE_NAME if "override" in name.lower() else names.MAIN_NAME
            return self.skipped(path, "wrong-name", self._place(folder, right))
        return self.not_imported(path)

    def _override(self, folder: str) -> str | None:
        """The folder's override file, if it has one."""
        path = os.path.join(folder, names.OVERRIDE_NAME)
        return path if self.files.state(path) == "file" else None

    def _place(self, folder: str, name: str) -> str:
        """Where text belongs in a folder. An override file hides every other name."""
        return self._override(folder) or os.path.join(folder, name)

    def _fallback_path(self, path: str) -> str | None:
        """The fallback entry that names this file by a path, which Codex does not accept."""
        for entry in self.configuration.fallbacks:
            places = (os.path.join(folder, entry) for folder in self.configuration.folders)
            if "/" in entry and path in map(os.path.normpath, places):
                return entry
        return None

    def _misplaced(self, path: str) -> SkippedFile | None:
        """The verdict on a right name in a folder that Codex does not try."""
        configuration, checkout = self.configuration, self.configuration.checkout
        folder, name = os.path.split(path)
        if folder in configuration.folders or (
            folder == configuration.home and name in names.OWN_NAMES
        ):
            return None
        if (
            checkout
            and is_inside(checkout.root, checkout.main)
            and is_inside(folder, checkout.main)
            and not is_inside(folder, checkout.root)
        ):
            return self.skipped(path, "worktree-main-checkout")
        home = self.env.home
        personal = (home, configuration.home, os.path.join(home, ".config", "codex"))
        is_tool_folder = os.path.basename(folder) in _TOOL_FOLDERS
        if folder in personal or (is_tool_folder and os.path.dirname(folder) == home):
            right = os.path.join(configuration.home, names.MAIN_NAME)
            return self.skipped(path, "wrong-location", right)
        if is_tool_folder:
            return self.skipped(path, "wrong-location", self._place(os.path.dirname(folder), name))
        if is_inside(self.root, folder):
            reason = "above-root" if configuration.has_root else "no-project-root"
            return replace(self.skipped(path, reason), other=self.root)
        if is_inside(folder, self.cwd):
            return self._below(path)
        return self.skipped(path, "outside-project")

    def _below(self, path: str) -> SkippedFile:
        """The verdict on a file further down, with what would still stop it in its own folder."""
        below = self.skipped(path, "below-cwd")
        if below.missing:
            return below
        options = Options(flags=(*self._flags, "--cd", os.path.dirname(path)))
        try:
            there = CodexProject(self.cwd, self.env, options, False, self.files).explain(path)
        except InputError:
            return replace(below, detail="will-not-start")
        if isinstance(there, SentFile):
            return replace(below, detail="file-cut" if there.cut else None)
        if there.reason == "duplicate":
            return below
        return replace(below, detail=there.reason, other=there.other)
