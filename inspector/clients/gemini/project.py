"""One prediction of what Gemini CLI loads, ready to explain any path."""

import os
import re
from collections import defaultdict
from functools import cached_property

from msgspec.structs import replace

from inspector.clients.common.load_log import LoadLog
from inspector.clients.common.project import VerbatimProject
from inspector.clients.common.tool_files import OTHER_TOOL, is_in_codex_folder, tool_of
from inspector.clients.gemini import CLIENT_ID, names
from inspector.clients.gemini.configuration import Configuration, IgnoredName
from inspector.clients.gemini.extension_files import extensions_folder
from inspector.clients.gemini.imports import imports_in, in_stored_case, non_imports
from inspector.clients.gemini.loader import Loader, folders_down
from inspector.clients.gemini.reasons import PUNCTUATION, REASONS
from inspector.clients.project_files import project_files
from inspector.model.environment import Environment, Options
from inspector.model.load_result import SentFile, SkippedFile
from inspector.util.file_index import FileIndex
from inspector.util.filesystem import FileSystem, is_inside

_NEAR_NAME = re.compile(
    r"[. _]?gemini(?:(?:\.md)?[._-](?:local|override))?(?:\.(?:md[xc]?|markdown|txt))+ *"
    r"|(?-i:GEMINI)",
    re.IGNORECASE,
)
_MENTION_ORDER = ("import-in-code", "import-trailing-text", "import-syntax")


class GeminiProject(VerbatimProject):
    """Gemini CLI's `LoadedProject`."""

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
        log = LoadLog(files)
        self.configuration = configuration = Configuration(cwd, env, options.flags, log)
        super().__init__(log, env, cwd, configuration.root_of(cwd))
        self._loader = Loader(configuration, log)
        self._loader.start()
        reads = [os.path.normpath(os.path.join(cwd, path)) for path in options.reads]
        for path in reads:
            self._loader.read(path)
        if scan:
            self._list_nested_files(reads)
            for path, mention in self._mentions.items():
                if mention.reason != "import-in-code" and path.lower().endswith(".md"):
                    log.skipped.setdefault(path, self.judge(path))
        self._trace_missing_imports()
        folders = dict.fromkeys((configuration.folder, names.default_folder(env)))
        asked = [*configuration.names, *(one.name for one in self._ignored_names)]
        self.finish(scan, configuration.model, asked, list(folders))

    def _list_nested_files(self, reads: list[str]) -> None:
        """Those that the search below the working directory would not find."""
        configuration, paths = self.configuration, list[str]()
        parts = tuple(os.path.basename(name).lower() for name in configuration.names)
        for top in configuration.workspace[1:]:
            paths += FileIndex(self.files, top).files(parts)
        for read in reads:
            if holder := self._loader.workspace_of(read):
                folders = folders_down(holder, os.path.dirname(read))
                paths += (os.path.join(at, name) for at in folders for name in configuration.names)
        for path in map(os.path.normpath, paths):
            if nested := self._nested(path):
                self.log.skipped.setdefault(path, nested)

    def _trace_missing_imports(self) -> None:
        """Name the file that a missing import means, unless that file is listed for it already."""
        skipped, listed = self.log.skipped, defaultdict(list)
        for file in map(self.explain, skipped):
            if isinstance(file, SkippedFile) and file.reason == "import-trailing-text":
                listed[file.importer, file.line].append(file.written or "")
        for path, file in list(skipped.items()):
            if file.reason != "import-missing":
                continue
            root, bare = file.folder or self.root, path.rstrip(PUNCTUATION)
            if (file.written or "").startswith(tuple(listed[file.importer, file.line])):
                del skipped[path]
            elif meant := in_stored_case(path, root, self.files):
                skipped[path] = replace(file, other=meant)
            elif in_stored_case(bare, root, self.files) == bare:
                skipped[path] = replace(file, other=bare, detail="punctuation")

    def could_be_one(self, path: str) -> bool:
        named = self._owner(path) or self._ignored_name(path)
        return bool(named or _NEAR_NAME.fullmatch(os.path.basename(path)))

    def explain(self, path: str) -> SentFile | SkippedFile:
        """GEMINI_SYSTEM_MD names a file that takes the place of the built-in prompt."""
        file = super().explain(path)
        value = self.env.variables.get("GEMINI_SYSTEM_MD", "")
        named = f"{names.FOLDER_NAME}/system.md" if value.lower() in ("1", "true") else value
        is_system = file.path == os.path.normpath(os.path.join(self.cwd, named))
        if is_system and (text := self.text(file.path)):
            return SentFile(path=file.path, kind="user", scope="user", text=text)
        return file

    def _owner(self, path: str) -> str | None:
        """The folder for which Gemini CLI would read this path, if it has one of the names."""
        endings = (os.sep + os.path.normpath(name) for name in self.configuration.names)
        return next((path[: -len(end)] or os.sep for end in endings if path.endswith(end)), None)

    def _nested(self, path: str) -> SkippedFile | None:
        """The verdict on one of the names below a workspace folder, if no read has loaded it."""
        folder = self._owner(path)
        top = folder and self._loader.workspace_of(folder)
        if not (folder and top) or names.FOLDER_NAME in folder[len(top) :].split(os.sep):
            return None
        if not self.log.exists(path):
            return None
        refused = self._loader.is_refused(os.path.join(folder, "any-file"))
        return self._loader.fault(path, "project", "project") or SkippedFile(
            path=path,
            kind="project",
            reason="nested-not-read",
            waiting=True,  # Even an ignored folder can be listed or written to.
            folder=folder,
            detail="refused" if refused else None,
        )

    @cached_property
    def _mentions(self) -> dict[str, SkippedFile]:
        sources = dict.fromkeys(file.path for file in self.log.sent)
        found: list[SkippedFile] = []
        for path in sources:
            root = self.configuration.root_of(os.path.dirname(path))
            found += non_imports(path, self.env.home, root, self.log)
        found.sort(key=lambda one: _MENTION_ORDER.index(one.reason))
        return {one.path: one for one in reversed(found)}

    def _imported_by_skipped(self, path: str) -> SkippedFile | None:
        """The verdict on a file that only a file which does not load would import."""
        near = self._nested(os.path.join(os.path.dirname(path), names.MAIN_NAME))
        pending = [
            file
            for file in (*self.log.skipped.values(), *filter(None, [near]))
            if file.importer
            or file.reason in ("nested-not-read", "untrusted-folder", "extension-disabled")
            if file.reason not in _MENTION_ORDER
        ]
        seen = {file.path for file in pending}
        for importer in pending:
            for one in imports_in(self.log.text(importer.path) or "", importer.path):
                skipped = replace(one.skipped("importer-skipped"), waiting=importer.waiting)
                if one.path not in seen and self.files.state(one.path) == "file":
                    if one.path == path:
                        return skipped
                    seen.add(one.path)
                    pending.append(skipped)
        return None

    @cached_property
    def _ignored_names(self) -> list[IgnoredName]:
        return list(self.configuration.ignored_names())

    def _ignored_name(self, path: str) -> IgnoredName | None:
        named = (one for one in self._ignored_names)
        return next((n for n in named if path.endswith(os.sep + os.path.normpath(n.name))), None)

    def _is_in_reach(self, path: str, ignored: IgnoredName) -> bool:
        """Whether Gemini CLI would look for this path if the setting counted."""
        configuration = self.configuration
        folder = _folder_for(path, ignored)
        tops = configuration.workspace
        if ignored.cause == "parent":
            tops = [*tops, os.path.dirname(os.path.dirname(ignored.settings))]
        return folder == configuration.folder or any(
            folder in folders_down(configuration.root_of(top), top)
            or (
                is_inside(folder, top) and names.FOLDER_NAME not in folder[len(top) :].split(os.sep)
            )
            for top in tops
        )

    def _waits_for_read(self, folder: str) -> bool:
        """Whether a folder lies in the workspace, but is not searched at the start."""
        configuration = self.configuration
        return (
            folder != configuration.folder
            and self._loader.workspace_of(folder) is not None
            and not any(is_inside(top, folder) for top in configuration.workspace)
        )

    def judge(self, path: str) -> SkippedFile:
        return (
            self._nested(path)
            or self._imported_by_skipped(path)
            or self._mentions.get(path)
            or self._in_own_folder(path)
            or self._by_name(path)
        )

    def _in_own_folder(self, path: str) -> SkippedFile | None:
        """The verdict on a file among Gemini CLI's own."""
        configuration, default = self.configuration, names.default_folder(self.env)
        folder, memory = os.path.dirname(path), configuration.memory_folder
        index = os.path.join(memory, names.MEMORY_NAME)
        if is_inside(path, default) and not is_inside(path, configuration.folder):
            moved = configuration.folder + path[len(default) :]
            return self.skipped(path, "config-dir-moved", moved)
        if folder == memory:
            return self.skipped(path, "memory-topic-file", index)
        store = os.path.dirname(os.path.dirname(memory))
        if os.path.basename(folder) == "memory" and is_inside(path, store):
            return self.skipped(path, "memory-other-project", index)
        if is_inside(path, extensions_folder(configuration)) and path.lower().endswith(".md"):
            return self.skipped(path, "extension-not-listed")
        return None

    def _by_name(self, path: str) -> SkippedFile:
        configuration, home = self.configuration, self.env.home
        folder, owner = os.path.dirname(path), self._owner(path)
        if owner is None:
            ignored = None if is_in_codex_folder(path) else self._ignored_name(path)
            if ignored and self._is_in_reach(path, ignored):
                skipped = self.skipped(path, "setting-ignored", None, ignored.cause)
                below = _folder_for(path, ignored)
                later = below if self._waits_for_read(below) else None
                return replace(skipped, settings=ignored.settings, folder=later)
            if tool := tool_of(path):
                return self.skipped(path, OTHER_TOOL, None, tool)
            if self.could_be_one(path):
                return self.skipped(path, "wrong-name", os.path.join(folder, names.MAIN_NAME))
        elif is_inside(self.root, owner) and owner != self.root:
            return replace(self.skipped(path, "above-root"), other=self.root)
        elif owner in (home, os.path.join(home, ".config", "gemini")) and owner != self.cwd:
            right = os.path.join(configuration.folder, names.MAIN_NAME)
            return self.skipped(path, "wrong-location", right)
        elif names.FOLDER_NAME in owner.split(os.sep) and owner != configuration.folder:
            project = path.partition(os.sep + names.FOLDER_NAME + os.sep)[0]
            above = configuration.folder if is_inside(path, configuration.folder) else project
            return self.skipped(path, "wrong-location", os.path.join(above, names.MAIN_NAME))
        elif self.files.state(path) != "absent":
            return self.skipped(path, "outside-project")
        return self.not_imported(path)


def _folder_for(path: str, ignored: IgnoredName) -> str:
    """The folder for which Gemini CLI would read this path if the setting counted."""
    return path.removesuffix(os.sep + os.path.normpath(ignored.name)) or os.sep
