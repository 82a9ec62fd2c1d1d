"""One prediction of what Claude Code loads, ready to explain any path."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from inspector.clients.claude_code import CLIENT_ID
from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.loader import near_misses
from inspector.clients.claude_code.loader.document import Document, cut_memory, trim
from inspector.clients.claude_code.loader.file_tree import FileTree
from inspector.clients.claude_code.loader.fix_hints import FixHints
from inspector.clients.claude_code.loader.markdown import SPACES
from inspector.clients.claude_code.loader.non_imports import mentions
from inspector.clients.claude_code.loader.simulator import LoadSimulator
from inspector.clients.claude_code.loader.unloaded_files import UnloadedFileScan
from inspector.clients.claude_code.reasons.table import RANK
from inspector.model.load_result import LoadResult, MarkedSource, SentFile, SkippedFile
from inspector.model.watched import Watched
from inspector.util.filesystem import is_inside
from inspector.util.secrets import find_secrets, is_secret_file

if TYPE_CHECKING:
    from inspector.clients.claude_code.checks.project import ClaudeCodeChecks
    from inspector.clients.claude_code.extensions.prediction import ClaudeCodeExtensions

_LISTED_MENTIONS = ("import-in-html", "import-trailing-text")


class ClaudeCodeProject:
    """Claude Code's `LoadedProject`. Use it from one thread at a time."""

    def __init__(self, simulator: LoadSimulator, scan: bool) -> None:
        self._simulator = simulator
        self._log = simulator.log
        self._reader = simulator.reader
        self.files = simulator.reader.files
        self.env = simulator.configuration.env
        self.configuration = simulator.configuration
        self._near_misses = near_misses.NearMisses(self.configuration, self.files)
        self._hints = FixHints(simulator)
        self._scan = UnloadedFileScan(simulator)
        self._scan.scoped_rules()
        if scan:
            self._search()
        self.load_result = self._load_result(scan)

    @property
    def tree(self) -> FileTree:
        return self._hints.tree

    @cached_property
    def extensions(self) -> "ClaudeCodeExtensions":
        # Imported here, so that the commands about instruction files alone start fast.
        from inspector.clients.claude_code.extensions.prediction import ClaudeCodeExtensions
        from inspector.clients.claude_code.extensions.setup import Setup

        result = self.load_result
        setup = Setup(self.configuration, self.files)
        return ClaudeCodeExtensions(setup, result.start, self.tree if result.scanned else None)

    def _search(self) -> None:
        found = list(self.tree.files(near_misses.NAME_PARTS, near_misses.FOLDER_PARTS))
        for path in found:
            self._scan_around(path)
        for mention in self._mentions.values():
            has_backslash = mention.reason == "import-syntax" and "\\" in (mention.written or "")
            if (
                mention.reason in _LISTED_MENTIONS
                or has_backslash
                or self._log.lookup(mention.path)
            ):
                self._log.skip(mention)
        self._scan.lost_imports()
        for path in (*found, *self._near_misses.usual_places(self._simulator.places.folders)):
            if not near_misses.could_be_one(path) or self._log.lookup(self._as_opened(path)):
                continue
            judged = self._mentions.get(path) or self._near_misses.judge(path)
            if judged.reason != "not-imported" and self.files.state(path) == "file":
                self._reader.watch(path)
                self._log.skip(judged)

    def _as_opened(self, path: str) -> str:
        """`CLAUDE.md` for `claude.md`, where the file system opens the one as the other."""
        folder, name = os.path.split(path)
        for right in names.RIGHT_NAMES:
            if name != right and name.lower() == right.lower():
                opened = os.path.join(folder, right)
                if (
                    self.files.state(opened) != "absent"
                    and self.files.spelled(opened, folder) == path
                ):
                    return opened
        return path

    def _scan_around(self, path: str) -> None:
        cwd = self.configuration.cwd
        is_link = os.path.basename(path) == ".claude"
        folder = os.path.dirname(path) if is_link else near_misses.owner(self._as_opened(path))
        if folder and folder != cwd and is_inside(folder, cwd):
            self._scan.nested(folder)

    @cached_property
    def _mentions(self) -> dict[str, SkippedFile]:
        first: dict[str, SkippedFile] = {}
        for sent in self._log.sent:
            for mention in () if sent.scope == "memory" else self.mentions(sent.path):
                known = first.setdefault(mention.path, mention)
                if RANK[mention.reason] < RANK[known.reason]:
                    first[mention.path] = mention
        return first

    def mentions(self, path: str) -> Iterator[SkippedFile]:
        """The files that this one names after an `@` without importing them."""
        if document := self.document(path):
            yield from mentions(self._reader, path, document)

    def failed_imports(self) -> list[SkippedFile]:
        """Every import that loads nothing, in the files that are sent or waiting."""
        failed = {(one.importer, one.line, one.path): one for one in self._log.failed_imports}
        return [self._hints.added(one) for one in failed.values() if not self.is_sent(one.path)]

    def is_sent(self, path: str) -> bool:
        """Whether a file is sent, under this name or another."""
        return self._log.is_sent(path)

    def _load_result(self, scanned: bool) -> LoadResult:
        configuration = self.configuration
        skipped = self._log.skipped()
        sent = self._log.sent
        return LoadResult(
            cwd=configuration.cwd,
            client=CLIENT_ID,
            home=configuration.env.home,
            import_host=self._import_host(),
            start=tuple(file for file in sent if not file.read),
            after_reads=tuple(file for file in sent if file.read),
            skipped=tuple(map(self._hints.added, skipped) if scanned else skipped),
            model=configuration.model,
            watched=self._watched(scanned),
            walk=tuple(self._log.walk),
            ignored_settings=tuple(configuration.ignored),
            notices=tuple(self._notices(skipped)),
            scanned=scanned,
        )

    def _notices(self, skipped: list[SkippedFile]) -> Iterator[str]:
        version = self.configuration.version
        files: list[SentFile | SkippedFile] = [*self._log.sent, *skipped]
        if any(
            file.path.endswith("AGENTS.md") and file.kind != "import" and not _is_repeat(file)
            for file in files
        ):
            version.follows("reads_agents_md")
        yield from version.notices()
        for fault in self.configuration.filters.too_slow.values():
            yield (
                f'"{fault.detail}" in claudeMdExcludes takes too long to match, so it is treated '
                "as matching nothing. Claude Code may stall on it too; simplify it."
            )

    def _import_host(self) -> str:
        """A new CLAUDE.md would hide each AGENTS.md, so those stay the kind in use."""
        cwd = self.configuration.cwd
        for name in (*names.PROJECT_NAMES, *names.AGENTS_NAMES):
            if self.is_sent(path := os.path.join(cwd, name)):
                return self.files.real(path)
        sent = self._log.sent
        agents = any(file.path.endswith("AGENTS.md") and not file.importer for file in sent)
        return self.files.real(os.path.join(cwd, "AGENTS.md" if agents else "CLAUDE.md"))

    def _watched(self, scanned: bool) -> Watched:
        configuration, reader = self.configuration, self._reader
        for path in configuration.tried:
            reader.watch(path)
        for folder in self._simulator.places.folders:
            if not configuration.checkout or is_inside(folder, configuration.checkout.root):
                dot_git = os.path.join(folder, ".git")
                # A `.git` folder changes all the time; only a new one moves the project's root.
                if self.files.state(dot_git) != "folder":
                    reader.watch(dot_git)
        folders = frozenset((*reader.tried_folders, configuration.drop_ins))
        searched = self.tree.folders if scanned else frozenset()
        return Watched(
            frozenset(reader.tried_files), folders, searched, frozenset(near_misses.NAME_PARTS)
        )

    def explain(self, path: str) -> SentFile | SkippedFile:
        """Whether and why a file is sent, for any path at all.

        A relative one starts at the working directory.
        """
        if path != names.MANAGED_TEXT:
            path = self._as_opened(self.configuration.absolute(path))
        if not self._log.lookup(path):
            self._scan_around(path)
        self._scan.lost_imports()
        known = self._log.lookup(path)
        if isinstance(known, SentFile):
            return known
        mention = self._mentions.get(path)
        if mention and (not known or RANK[mention.reason] < RANK[known.reason]):
            return mention
        if not known:
            return self._in_unreadable_folder(path) or self._hints.added(self._unknown(path))
        # Through a linked folder outside the project, a file is known by its real folder.
        folder, name = os.path.split(path)
        direct = os.path.join(self.files.real(folder), name)
        if known.other == direct != path and not is_inside(path, self.configuration.cwd):
            return self.explain(direct)
        return self._hints.added(known)

    def _unknown(self, path: str) -> SkippedFile:
        """A path that the client never comes to, with what would make an import of it wrong."""
        file = self._near_misses.judge(path)
        if file.reason != "not-imported" or is_secret_file(path):
            return file
        if self.files.state(path) == "folder":
            return replace(file, detail="folder")
        has_key = any(
            one.is_key and not one.is_sample for one in find_secrets(self.text(path) or "")
        )
        if has_key:
            return replace(file, detail=names.HOLDS_SECRET)
        return replace(file, also=self._meant_imports.get(path))

    @cached_property
    def _meant_imports(self) -> dict[str, SkippedFile]:
        """The imports that name no file, by the file that each probably means."""
        return {one.other: one for one in self.failed_imports() if one.missing and one.other}

    def _in_unreadable_folder(self, path: str) -> SkippedFile | None:
        for file in self._log.skipped():
            if file.reason == "unreadable" and is_inside(path, file.path):
                return replace(file, path=path, other=file.path)
        return None

    def document(self, path: str) -> Document | None:
        if path == names.MANAGED_TEXT:
            return None
        document = self._reader.document(self.configuration.absolute(path))
        return document if isinstance(document, Document) else None

    def text(self, path: str) -> str | None:
        """A file's text, without front matter and comments, but neither trimmed nor cut."""
        if path == names.MANAGED_TEXT:
            return self.configuration.managed_text
        document = self.document(path)
        return document.text if document else None

    def trimmed_text(self, path: str) -> str:
        return trim(self.text(path) or "")

    def checks(self) -> "ClaudeCodeChecks":
        from inspector.clients.claude_code.checks.project import ClaudeCodeChecks

        return ClaudeCodeChecks(self)

    def marked(self, path: str) -> MarkedSource | None:
        if path == names.MANAGED_TEXT:
            return MarkedSource(path, self.configuration.managed_text)
        path = self.configuration.absolute(path)
        if not (document := self.document(path)):
            return None
        text, sent = document.text, self._log.sent_file(path)
        if path == self.configuration.memory_file:
            lead = len(text) - len(text.lstrip(SPACES))
            return document.marked(path, lead + len(cut_memory(trim(text))), "memory-cut")
        if sent:
            return document.marked(path, len(sent.text) if sent.cut else None)
        if not self.load_result.scanned:
            self._scan_around(path)
        found = self._scan.waiting.get(path)
        kept = len(self._simulator.on_demand_part(found, text)) if found else None
        return document.marked(path, kept)

    def candidates(self) -> list[str]:
        """Existing files: those sent, those waiting, those never sent, then memory's topics."""
        skipped = sorted(self._log.skipped(), key=lambda file: not file.waiting)
        walk = self._simulator.places.folders
        paths = [
            *(file.path for file in self._log.sent),
            *(file.path for file in skipped if file.reason != "duplicate"),
            *self._mentions,
            *filter(near_misses.could_be_one, self._near_misses.usual_places(walk)),
            *self._near_misses.in_subfolders(walk[-2:-1]),
            *self._markdown_in(os.path.dirname(self.configuration.memory_file)),
        ]
        return [
            path
            for path in dict.fromkeys(paths)
            if path == names.MANAGED_TEXT or self.files.state(path) == "file"
        ]

    def other_markdown(self) -> list[str]:
        known = set(self.candidates())
        endings = (".md", ".mdx", ".mdc", ".markdown")
        found = self.tree.files((".md", ".markdown"))
        return [path for path in found if path.lower().endswith(endings) and path not in known]

    def _markdown_in(self, path: str) -> list[str]:
        """Below a folder, which may be a link, or the file itself."""
        is_folder = self.files.state(path) == "folder"
        found = FileTree(self.files, path).files((".md",)) if is_folder else [path]
        return [file for file in found if file.endswith(".md")]


def _is_repeat(file: SentFile | SkippedFile) -> bool:
    return isinstance(file, SkippedFile) and file.reason == "duplicate"
