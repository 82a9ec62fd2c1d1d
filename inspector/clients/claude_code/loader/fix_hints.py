"""Searches for what a fix must name: the file that was meant, or a read that would load it."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from inspector.clients.claude_code import names_and_limits as names
from inspector.clients.claude_code.loader.copies import is_copied
from inspector.clients.claude_code.loader.document import Document, trim
from inspector.clients.claude_code.loader.file_tree import FileTree
from inspector.clients.claude_code.loader.front_matter import scoping
from inspector.clients.claude_code.loader.git_ignore import is_git_ignored
from inspector.clients.claude_code.loader.near_misses import owner
from inspector.clients.claude_code.loader.non_imports import mentions
from inspector.clients.claude_code.loader.simulator import LoadSimulator
from inspector.model.load_result import SkippedFile
from inspector.util.filesystem import forward_slashes, is_inside
from inspector.util.git_checkout import is_in_absent_submodule

_ORDINARY_FILES = ("*", "!.claude/", *(f"!{name}" for name in names.RIGHT_NAMES))
_FOREIGN = re.compile(r"(?:^|/)(?:vendor|third[_-]party|fixtures|testdata)/")


class FixHints:
    """Adds to a skipped file the facts that its fix needs."""

    def __init__(self, simulator: LoadSimulator) -> None:
        self._log = simulator.log
        self._reader = simulator.reader
        self._files = simulator.reader.files
        self._configuration = simulator.configuration
        self._listings: dict[str, dict[str, list[str]]] = {}
        self._mentions_by_line: dict[str, dict[int | None, list[SkippedFile]]] = {}

    @cached_property
    def tree(self) -> FileTree:
        return FileTree(self._files, self._configuration.cwd)

    def added(self, file: SkippedFile) -> SkippedFile:
        if file.also:
            file = replace(file, also=self.added(file.also))
        if file.reason == "importer-skipped" and file.importer:
            importer = self._log.lookup(file.importer)
            cause = importer.reason if isinstance(importer, SkippedFile) else None
            file = replace(file, detail=cause)
        if file.waiting and file.folder:
            return self._with_trigger(file, file.folder)
        if file.reason in ("import-missing", "broken-link") and is_in_absent_submodule(
            file.path, self._configuration.checkout, self._files
        ):
            return replace(file, detail=names.ABSENT_SUBMODULE)
        if file.missing and file.importer and file.reason != "importer-skipped":
            return self._with_meant_file(file, file.importer)
        if file.reason == "agents-md-shadowed" and file.other:
            return self._with_copy(self._with_bridge(file, file.other))
        if file.reason == "older-version":
            return self._with_copy(self._with_own_claude_file(file))
        if file.reason in ("other-tool", "rule-not-markdown") and file.other:
            file = self._with_globs(file)
        if file.reason in ("other-tool", "not-imported", "wrong-name"):
            return self._with_copy(file)
        if file.reason == "rule-not-markdown" and file.other:
            return replace(file, taken=self._files.state(file.other) != "absent")
        return file

    def _with_globs(self, file: SkippedFile) -> SkippedFile:
        """With the patterns by which Cursor scopes a rule."""
        document = self._reader.document(file.path)
        if not isinstance(document, Document) or document.scoping.fault != "key":
            return file
        renamed = document.source.replace("\nglobs:", "\npaths:", 1)
        return replace(file, patterns=scoping(renamed).patterns)

    def _with_copy(self, file: SkippedFile) -> SkippedFile:
        """With a file that loads and holds most of its text, which an import would repeat."""
        document = self._reader.document(file.path)
        if not isinstance(document, Document) or file.waiting:
            return file
        texts = {sent.path: sent.text for sent in self._log.sent if not sent.read}
        if file.instead:
            beside = self._reader.document(file.instead)
            texts = {file.instead: beside.text, **texts} if isinstance(beside, Document) else texts
        copy = next((path for path, text in texts.items() if is_copied(document.text, text)), None)
        return replace(file, copied_in=copy)

    def _with_own_claude_file(self, file: SkippedFile) -> SkippedFile:
        """With the CLAUDE.md of an AGENTS.md's folder, from which every version would import it."""
        folder = owner(file.path)
        if not folder or not is_inside(folder, self._configuration.cwd):
            return file
        return replace(file, instead=self._files.real(os.path.join(folder, "CLAUDE.md")))

    def _with_trigger(self, file: SkippedFile, folder: str) -> SkippedFile:
        trigger = self.tree.first_match(folder, file.patterns or _ORDINARY_FILES)
        return replace(file, trigger=trigger, searched=self.tree.covers(folder, file.patterns))

    def _with_bridge(self, file: SkippedFile, shadow: str) -> SkippedFile:
        """With the CLAUDE file from which an import would load an AGENTS.md."""
        document = self._reader.document(shadow)
        text = trim(document.text) if isinstance(document, Document) else ""
        if self._reader.target(shadow, text) == file.path:
            return replace(file, detail=text)
        folder = owner(file.path)
        if not folder or not is_inside(folder, self._configuration.cwd):
            return file
        bridge = shadow if owner(shadow) == folder else os.path.join(folder, "CLAUDE.md")
        if self._files.real(bridge) == self._files.real(file.path):
            return replace(file, other=bridge, taken=True, waiting=True, folder=folder)
        return replace(file, instead=self._files.real(bridge))

    def _with_meant_file(self, file: SkippedFile, importer: str) -> SkippedFile:
        guesses = self._guesses(file, importer)
        if not file.prose and self._is_ignored(file.path) and not self._is_ignored(importer):
            # A fresh checkout lacks it, and a tracked file of the same name is not what was meant.
            file = replace(file, detail=names.GIT_IGNORED)
            guesses = filter(self._is_ignored, guesses)
        meant = next((path for path in guesses if self._files.state(path) == "file"), None)
        if not meant or meant == importer:
            return file
        base = os.path.dirname(self._files.real(importer))
        near = os.path.splitdrive(meant)[0] == os.path.splitdrive(base)[0]
        instead = forward_slashes(os.path.relpath(meant, base) if near else meant)
        return replace(file, other=meant, instead=instead, prose=False)

    def _is_ignored(self, path: str) -> bool:
        return is_git_ignored(path, self._configuration.checkout, self._files)

    def _mentions(self, importer: str) -> dict[int | None, list[SkippedFile]]:
        if importer not in self._mentions_by_line:
            lines = self._mentions_by_line[importer] = {}
            document = self._reader.document(importer)
            for mention in (
                mentions(self._reader, importer, document) if isinstance(document, Document) else ()
            ):
                lines.setdefault(mention.line, []).append(mention)
        return self._mentions_by_line[importer]

    def _names_by_initial(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for name in self._files.names(folder):
                listing.setdefault(name[0], []).append(name)
        return self._listings[folder]

    def _is_foreign(self, path: str, importer: str) -> bool:
        """Whether a file belongs to a dependency or a sample that its importer is not part of."""
        apart = os.path.relpath(path, self._configuration.cwd)
        found = _FOREIGN.search(forward_slashes(apart))
        folder = os.path.join(self._configuration.cwd, apart[: found.end() - 1]) if found else None
        return folder is not None and not is_inside(importer, folder)

    def _guesses(self, missing: SkippedFile, importer: str) -> Iterator[str]:
        configuration = self._configuration
        written = (missing.written or "").partition("#")[0].replace("\\ ", " ")
        for mention in self._mentions(importer).get(missing.line, ()):
            if (mention.written or "").startswith(written) or written.startswith(
                mention.instead or ""
            ):
                yield mention.path
        if missing.prose:
            if "/" in written:
                yield missing.path + ".md"
            return
        folder, name = os.path.split(missing.path)
        written = written.rstrip(".,:;!?)]}").lstrip("/")
        for base in (os.path.dirname(importer), configuration.cwd, configuration.key):
            yield configuration.absolute(written, base)
        yield missing.path + ".md"
        namesakes = self.tree.named(name)
        yield from (path for path in namesakes if path.lower() == missing.path.lower())
        own = [path for path in namesakes if not self._is_foreign(path, importer)]
        if len(own) == 1:
            yield own[0]
        if siblings := self._names_by_initial(folder).get(name[:1]):
            from rapidfuzz.distance import OSA
            from rapidfuzz.process import extractOne

            most_edits = 1 + (len(name) > 12)
            if close := extractOne(name, siblings, scorer=OSA.distance, score_cutoff=most_edits):
                yield os.path.join(folder, close[0])
