"""Gemini CLI's imports, whose text is written into the file that imports them."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from msgspec.structs import replace

from inspector.clients.common.load_log import LARGEST_FILE, LoadLog
from inspector.clients.common.mentions import mentions
from inspector.clients.gemini import names
from inspector.model.errors import InputError
from inspector.model.load_result import SentFile, SkippedFile
from inspector.util.filesystem import FileSystem, is_inside, parents
from inspector.util.storage import MIB

_IMPORT = re.compile(r"(?<![^ \t\r\n])@([A-Za-z./][^ \t\r\n]*)")
_CODE = re.compile(r"(`+).*?\1", re.DOTALL)
_URL = re.compile(r"(?:file|https?)://")
_MOST_IMPORTS = 20_000  # Repeats multiply at every hop.
_ERRORS = {
    "import-external": "Path traversal attempt",
    "unreadable": "EACCES: permission denied, open '{}'",
    "not-a-file": "EISDIR: illegal operation on a directory, read",
}
_NO_SUCH_FILE = "ENOENT: no such file or directory, access '{}'"


class Import(NamedTuple):
    """An `@` word that Gemini CLI takes for an import."""

    path: str
    written: str
    importer: str
    line: int
    start: int
    end: int

    def skipped(self, reason: str, missing: bool = False, folder: str | None = None) -> SkippedFile:
        return SkippedFile(
            path=self.path,
            kind="import",
            reason=reason,
            importer=self.importer,
            line=self.line,
            written=self.written,
            missing=missing,
            folder=folder,
        )


def _code_edges(text: str) -> list[int]:
    """An offset lies in code if an odd number of these are at or before it."""
    return [edge for found in _CODE.finditer(text) for edge in found.span()] if "@" in text else []


def imports_in(text: str, importer: str) -> Iterator[Import]:
    edges, line, counted = _code_edges(text), 1, 0
    for found in _IMPORT.finditer(text):
        if not bisect_right(edges, found.start()) % 2:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            path = os.path.normpath(os.path.join(os.path.dirname(importer), found[1]))
            yield Import(path, found[1], importer, line, *found.span())


def non_imports(path: str, home: str, root: str, log: LoadLog) -> Iterator[SkippedFile]:
    """The files that this one names after an `@` without importing them.

    One that lies outside `root`, where no import can reach it, has the detail "outside".
    """
    text = log.text(path) or ""
    edges = _code_edges(text)
    for one in mentions(text, path, home, log.files):
        parsed = _IMPORT.match(text, one.offset)
        if bisect_right(edges, one.offset) % 2:
            reason = "import-in-code"
        elif parsed and parsed[1] == one.written:
            continue
        else:
            reason = "import-trailing-text" if parsed else "import-syntax"
        skipped = Import(one.path, one.written, path, one.line, 0, 0).skipped(reason)
        if not is_inside(log.files.real(one.path), log.files.real(root)):
            skipped = replace(skipped, detail="outside", folder=root)
        yield skipped


def in_stored_case(path: str, root: str, files: FileSystem) -> str | None:
    """The existing file whose path differs from this one only in letter case, below `root`."""
    if not is_inside(path, root):
        return None
    stored, *below = dropwhile(lambda one: not is_inside(one, root), parents(path))
    for name in map(os.path.basename, below):
        if files.state(os.path.join(stored, name)) == "absent":
            same = (one for one in sorted(files.names(stored)) if one.lower() == name.lower())
            if not (name := next(same, "")):
                return None
        stored = os.path.join(stored, name)
    return stored if files.state(stored) == "file" else None


class ImportWriter:
    """Writes the imports into one instruction file, and logs each of them."""

    def __init__(self, top: SentFile, folder: str, root: str, log: LoadLog) -> None:
        """No import may lie outside `root`. `folder` is the stop of the search that found `top`."""
        self._top, self._folder, self._log = top, folder, log
        self._root = log.files.real(root)
        self._size = 0
        self.imported: list[SentFile] = []  # depth first, with repeats

    def nested(self, path: str, chain: tuple[str, ...] = ()) -> str:
        """A file's text with each import in the place of its `@` word."""
        text, pieces, end = self._log.text(path) or "", [], 0
        for one in imports_in(text, path):
            if len(chain) == names.MOST_HOPS:
                missing = not self._log.exists(one.path)
                self._log.skip(
                    one.skipped("import-too-deep", missing), self._top.scope, self._folder
                )
                continue
            pieces += [text[end : one.start], self._replacement(one, chain)]
            end = one.end
        return "".join((*pieces, text[end:]))

    def _replacement(self, one: Import, chain: tuple[str, ...]) -> str:
        if fault := self._fault(one):
            error = _ERRORS.get(fault, _NO_SUCH_FILE).format(one.path)
            return f"<!-- Import failed: {one.written} - {error} -->"
        if one.path in chain:
            return f"<!-- File already processed: {one.written} -->"
        self._add(one)
        return (
            f"<!-- Imported from: {one.written} -->\n{self.nested(one.path, (*chain, one.path))}\n"
            f"<!-- End of import from: {one.written} -->"
        )

    def flat(self) -> str:
        """The file and then each import once, with the `@` words left as they are."""
        top = self._top.path
        texts = {os.path.dirname(top): self._log.text(top) or ""}
        pending = list(imports_in(self._log.text(top) or "", top))
        while pending:
            one = pending.pop()
            if not self._fault(one) and one.path not in texts:
                texts[one.path] = self._add(one)
                pending += imports_in(texts[one.path], one.path)
        return "\n\n".join(
            f"--- File: {path} ---\n{text.strip(names.SPACES)}\n--- End of File: {path} ---"
            for path, text in texts.items()
        )

    def _fault(self, one: Import) -> str | None:
        """Log an import that fails, and return its reason."""
        log, missing = self._log, not self._log.exists(one.path)
        if _URL.match(one.written) or not is_inside(log.files.real(one.path), self._root):
            reason: str | None = "import-external"
        else:
            reason = "import-missing" if missing else log.fault(one.path)
        if reason:
            log.skip(one.skipped(reason, missing, self._root), self._top.scope, self._folder)
        return reason

    def _add(self, one: Import) -> str:
        text = self._log.text(one.path) or ""
        self._size += len(text)
        if len(self.imported) == _MOST_IMPORTS or self._size > LARGEST_FILE:
            limit = f"{_MOST_IMPORTS:,} imports or {LARGEST_FILE // MIB} MiB"
            raise InputError(f"its imports add up to more than {limit}", self._top.path)
        self.imported.append(
            SentFile(
                path=one.path,
                kind="import",
                scope=self._top.scope,
                text=text,
                importer=one.importer,
                line=one.line,
                read=self._top.read,
                inlined=True,
            )
        )
        return text
