"""The instruction files that Gemini CLI sends, at the start and after each read."""

import os
import re

from msgspec.structs import replace

from inspector.clients.common.load_log import LoadLog
from inspector.clients.gemini import names
from inspector.clients.gemini.configuration import Configuration
from inspector.clients.gemini.extension_files import extension_files
from inspector.clients.gemini.imports import ImportWriter
from inspector.model.load_result import Scope, SentFile, SkippedFile
from inspector.model.parts import FileKind
from inspector.util.filesystem import forward_slashes, is_inside, parents

_SENDING_ORDER = (*names.SYSTEM_SCOPES, "extension", "project")
_NEVER_READ = ("node_modules", ".git")


def sent_form(text: str, in_system: bool) -> str:
    text = text.strip(names.SPACES)
    return re.sub(r"\n{3,}", "\n\n", text) if in_system else text


def folders_down(top: str, folder: str) -> list[str]:
    return parents(folder)[len(parents(top)) - 1 :]


class Loader:
    """Follows Gemini CLI's search for instruction files, and logs what it finds."""

    def __init__(self, configuration: Configuration, log: LoadLog) -> None:
        self._configuration, self._log = configuration, log
        self._loaded: dict[str, str] = {}  # by real path: a file loads once

    def start(self) -> None:
        configuration, log = self._configuration, self._log
        found = self._load_folder(configuration.folder, "user")
        for path, name, is_on in extension_files(configuration, log):
            if is_on:
                found += self._load(path, os.path.dirname(path), "extension")
            elif log.exists(path):
                off = SkippedFile(path=path, kind="extension", reason="extension-disabled")
                log.skip(replace(off, detail=name), "extension", os.path.dirname(path))
        chains = (folders_down(configuration.root_of(top), top) for top in configuration.workspace)
        for folder in dict.fromkeys(folder for chain in chains for folder in chain):
            found += self._load_folder(folder, "project")
        memory = configuration.memory_folder
        if log.exists(index := os.path.join(memory, names.MEMORY_NAME)):
            found += self._load(index, memory, "memory")
        else:
            found += self._load_folder(memory, "memory")
        self._send(sorted(found, key=lambda entry: _rank(entry[0][0])))

    def read(self, path: str) -> None:
        """Log the files that the model's read of this file or folder brings in."""
        files = self._log.files
        real, state = files.real(path), files.state(path)
        top = self.workspace_of(real)
        if top and state in ("file", "folder") and not self.is_refused(path):
            for folder in folders_down(top, real if state == "folder" else os.path.dirname(real)):
                self._send(self._load_folder(folder, "project", path))

    def workspace_of(self, path: str) -> str | None:
        """The outermost workspace folder that holds a path."""
        holding = (top for top in self._configuration.workspace if is_inside(path, top))
        return min(holding, key=len, default=None)

    def is_refused(self, path: str) -> bool:
        """Whether Gemini CLI's read tool refuses a file, as an ignore file makes it do."""
        from pathspec import GitIgnoreSpec

        configuration, log = self._configuration, self._log
        if not is_inside(path, configuration.cwd):
            return False
        if any(name in _NEVER_READ for name in path[len(configuration.cwd) :].split(os.sep)):
            return True
        lists = []
        repository = log.project_root(configuration.cwd, [".git"])
        if (
            repository
            and configuration.value("context.fileFiltering.respectGitIgnore") is not False
        ):
            lists += [(at, ".gitignore") for at in folders_down(repository, os.path.dirname(path))]
        if configuration.value("context.fileFiltering.respectGeminiIgnore") is not False:
            lists.append((configuration.cwd, ".geminiignore"))
        refused = False
        for folder, name in lists:
            lines = (log.text(os.path.join(folder, name)) or "").lstrip("\ufeff").splitlines()
            try:
                spec = GitIgnoreSpec.from_lines(lines)
            except (ValueError, re.error):
                continue
            verdict = spec.check_file(forward_slashes(os.path.relpath(path, folder))).include
            refused = refused if verdict is None else verdict
        return refused

    def fault(self, path: str, kind: FileKind, scope: Scope) -> SkippedFile | None:
        """Why something that exists at a right place would not load."""
        configuration, log = self._configuration, self._log
        if scope == "project" and configuration.distrust:
            return SkippedFile(
                path=path,
                kind=kind,
                reason="untrusted-folder",
                detail=configuration.distrust,
                folder=configuration.cwd,
                settings=configuration.trust_file,
            )
        reason = log.fault(path) or (None if sent_form(log.text(path) or "", False) else "empty")
        return SkippedFile(path=path, kind=kind, reason=reason) if reason else None

    def _load_folder(
        self, folder: str, scope: Scope, read: str | None = None
    ) -> list[tuple[list[SentFile], str]]:
        paths = (os.path.normpath(os.path.join(folder, name)) for name in self._configuration.names)
        return [entry for path in paths for entry in self._load(path, folder, scope, read)]

    def _load(
        self, path: str, folder: str, scope: Scope, read: str | None = None
    ) -> list[tuple[list[SentFile], str]]:
        """The file followed by its imports, with the folder that it was found for; or nothing."""
        configuration, log = self._configuration, self._log
        is_above = folder != configuration.cwd and is_inside(configuration.cwd, folder)
        kind: FileKind = "ancestor" if scope == "project" and is_above else scope
        if not log.exists(path):
            log.step(path, scope, folder, read=read)
            return []
        if first := self._loaded.get(log.files.real(path)):
            if first != path:
                same = SkippedFile(path=path, kind=kind, reason="duplicate", other=first)
                log.skip(same, scope, folder)
            return []
        if fault := self.fault(path, kind, scope):
            log.skip(fault, scope, folder)
            return []
        self._loaded[log.files.real(path)] = path
        top = SentFile(path=path, kind=kind, scope=scope, text="", read=read)
        writer = ImportWriter(top, folder, configuration.root_of(os.path.dirname(path)), log)
        text = writer.flat() if configuration.flat_imports and not read else writer.nested(path)
        top = replace(top, text=sent_form(text, scope in names.SYSTEM_SCOPES))
        return [([top, *writer.imported], folder)]

    def _send(self, entries: list[tuple[list[SentFile], str]]) -> None:
        for files, folder in entries:
            for file in files:
                self._log.send(file, folder)


def _rank(file: SentFile) -> tuple[int, bytes]:
    """Extension and project files are sorted by path, as JavaScript sorts strings."""
    path = "" if file.scope in names.SYSTEM_SCOPES else file.path
    return _SENDING_ORDER.index(file.scope), path.encode("utf-16-be", "surrogatepass")
