"""A `LoadedProject` for clients that send a file's text as it is."""

import codecs
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from inspector.clients.base import ProjectChecks
from inspector.clients.common import tool_files
from inspector.clients.common.checks import VerbatimChecks
from inspector.clients.common.load_log import LoadLog
from inspector.clients.reasons import Reason
from inspector.model.environment import Environment
from inspector.model.load_result import (
    GARBLED_LINES,
    Dropped,
    LoadResult,
    MarkedSource,
    SentFile,
    SkippedFile,
    is_virtual,
)
from inspector.util.file_index import FileIndex
from inspector.util.filesystem import parents

_MARKDOWN = (".md", ".mdx", ".mdc", ".markdown")


class VerbatimProject(ABC):
    """One prediction for a client that removes nothing from a file, not even a comment.

    A subclass runs its loader, calls `finish`, and judges the paths that the loader never met.
    """

    client_id: str
    reasons: Mapping[str, Reason]
    load_result: LoadResult

    extensions = None

    def __init__(self, log: LoadLog, env: Environment, cwd: str, root: str) -> None:
        self.log, self.files, self.env = log, log.files, env
        self.cwd, self.root = cwd, root

    @abstractmethod
    def judge(self, path: str) -> SkippedFile:
        """Why a path that the loader never met is not sent."""

    @abstractmethod
    def could_be_one(self, path: str) -> bool:
        """Whether a path's name suggests that it is meant for this client."""

    def finish(
        self, scan: bool, model: str | None, names: Sequence[str], folders: Sequence[str]
    ) -> None:
        """Set `load_result`. The scan looks for `names`, in the project and in these `folders`."""
        for path in self._likely_files(names, folders) if scan else ():
            if path not in self.log.skipped and self.files.state(path) == "file":
                judged = self.explain(path)
                if isinstance(judged, SkippedFile) and judged.reason != "not-imported":
                    self.log.exists(path)
                    self.log.skipped[path] = judged
        skipped = map(self.explain, self.log.skipped)
        self.load_result = LoadResult(
            cwd=self.cwd,
            client=self.client_id,
            home=self.env.home,
            start=tuple(file for file in self.log.sent if not file.read),
            after_reads=tuple(file for file in self.log.sent if file.read),
            skipped=tuple(file for file in skipped if isinstance(file, SkippedFile)),
            model=model,
            watched=self.log.watched,
            walk=tuple(self.log.walk),
            scanned=scan,
        )

    def _likely_files(self, names: Sequence[str], folders: Sequence[str]) -> Iterator[str]:
        chain = parents(self.cwd)
        above = chain[chain.index(self.root) : -1]
        inner = [os.path.join(at, *sub.split("/")) for at in above for sub in tool_files.SUBFOLDERS]
        parts = (*tool_files.NAME_PARTS, *(os.path.basename(name).lower() for name in names))
        listed = (
            os.path.join(folder, name)
            for folder in (*folders, *above, *inner)
            for name in sorted(self.files.names(folder))
        )
        for path in (*listed, *self._index.files(parts, tool_files.FOLDER_PARTS)):
            if self.could_be_one(path) or tool_files.tool_of(path):
                yield path
        for folder in (self.env.home, *chain):
            yield from (os.path.normpath(os.path.join(folder, name)) for name in names)

    @cached_property
    def _index(self) -> FileIndex:
        return FileIndex(self.files, self.cwd)

    @cached_property
    def _sent_by_real_path(self) -> dict[str, SentFile]:
        """The stored spelling counts too, where the file system ignores letter case."""
        found: dict[str, SentFile] = {}
        for file in self.log.sent:
            found.setdefault(self.files.real(file.path), file)
            if not is_virtual(file.path):
                found.setdefault(self.files.spelled(file.path, os.path.dirname(file.path)), file)
        return found

    @cached_property
    def _sent(self) -> dict[str, SentFile]:
        return {file.path: file for file in reversed(self.log.sent)}

    def explain(self, path: str) -> SentFile | SkippedFile:
        path = self._absolute(path)
        if path in self._sent:
            return self._sent[path]
        if same := self._sent_by_real_path.get(self.files.real(path)):
            return SkippedFile(path=path, kind=same.kind, reason="duplicate", other=same.path)
        if is_virtual(path):
            return SkippedFile(path=path, kind="user", reason="not-imported", missing=True)
        return self.log.skipped.get(path) or self.judge(path)

    def _absolute(self, path: str) -> str:
        return path if is_virtual(path) else os.path.normpath(os.path.join(self.cwd, path))

    def skipped(
        self, path: str, reason: str, other: str | None = None, detail: str | None = None
    ) -> SkippedFile:
        """A verdict by name and place. `other` is where the file belongs, or what replaces it."""
        return SkippedFile(
            path=path,
            kind="memory" if reason.startswith("memory") else "project",
            reason=reason,
            other=other,
            detail=detail,
            taken=other is not None and self.files.state(other) != "absent",
            missing=self.files.state(path) == "absent",
        )

    def not_imported(self, path: str) -> SkippedFile:
        """The verdict on a path that no rule covers."""
        is_folder = self.files.state(path) == "folder"
        return self.skipped(path, "not-imported", None, "folder" if is_folder else None)

    def text(self, path: str) -> str | None:
        if is_virtual(path):
            return self._sent[path].text if path in self._sent else None
        return self.log.text(self._absolute(path))

    def trimmed_text(self, path: str) -> str:
        return (self.text(path) or "").strip()

    def marked(self, path: str) -> MarkedSource | None:
        path = self._absolute(path)
        if (source := self.text(path)) is None:
            return None
        content = b"" if is_virtual(path) else self.log.content(path) or b""
        dropped, kept = [], len(source)
        if (sent := self._sent.get(path)) and sent.cut:
            kept = len(sent.text.removesuffix("\ufffd"))  # The cut may split a character.
            dropped.append(Dropped("file-cut", kept, len(source), *_lines(source, kept)))
        if "\0" in source or source.count("\ufffd") > content.count("\ufffd".encode()):
            line, counted = 1, 0
            for run in GARBLED_LINES.finditer(source, 0, kept):
                line, counted = line + source.count("\n", counted, run.start()), run.start()
                last = line + run[0].rstrip().count("\n")
                dropped.append(Dropped("garbled", *run.span(), line, last))
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        in_order = tuple(sorted(dropped, key=lambda one: one.start))
        return MarkedSource(
            path, source, in_order, content.decode("utf-16", "replace") if wide else None
        )

    def candidates(self) -> list[str]:
        skipped = sorted(self.load_result.skipped, key=lambda file: not file.waiting)
        paths = (*self._sent, *(file.path for file in skipped if file.reason != "duplicate"))
        return [path for path in paths if is_virtual(path) or self.files.state(path) == "file"]

    def other_markdown(self) -> list[str]:
        known = set(self.candidates())
        found = self._index.files((".md", ".markdown"))
        return [path for path in found if path.lower().endswith(_MARKDOWN) and path not in known]

    def checks(self) -> ProjectChecks:
        return VerbatimChecks(self, self.reasons, self.root)


def _lines(source: str, start: int) -> tuple[int, int]:
    """The first and the last line of a text's end."""
    return source.count("\n", 0, start) + 1, source.rstrip().count("\n") + 1
