"""The types with which a client explains a file: a reason, its advice, and the paths in it."""

import ntpath
import posixpath
from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.findings import Severity
from inspector.model.fixes import Edit, FileSent, Fix, Move
from inspector.model.load_result import LoadResult, SkippedFile
from inspector.util.formatting import short_path
from inspector.util.shell import fix_command, is_windows_path

NO_CHANGE = "Nothing needs to change."


class Advice(Struct, frozen=True):
    """A cause in a sentence, with what to do about it."""

    explanation: str
    remedy: str = ""  # empty where none is needed
    action: Fix | str | None = None  # the edits that cure it, or else a command or a line to paste
    alternatives: tuple[Fix, ...] = ()  # further edits that may cure it, best first

    @property
    def fixes(self) -> tuple[Fix, ...]:
        """All the edits that may cure it, best first and not yet proved."""
        first = (self.action,) if isinstance(self.action, Fix) else ()
        return (*first, *self.alternatives)

    @property
    def snippet(self) -> str | None:
        """The action as text to copy."""
        return fix_command(self.action) if isinstance(self.action, Fix) else self.action

    @property
    def fix(self) -> str:
        """The remedy and its snippet in one line."""
        return f"{self.remedy.removesuffix('.')}: {self.snippet}" if self.snippet else self.remedy


class PathFormatter:
    """Names files as seen from a working directory, which may be that of another system."""

    def __init__(self, cwd: str | None, home: str | None, import_host: str | None = None) -> None:
        self.cwd, self.home, self.import_host = cwd or "", home, import_host
        self.os_path = ntpath if is_windows_path(self.cwd) else posixpath

    @classmethod
    def of(cls, result: LoadResult) -> "PathFormatter":
        return cls(result.cwd, result.home, result.import_host)

    def name(self, path: str | None) -> str:
        if path == self.cwd:
            return "the working directory"
        return short_path(path or "", self.home, self.cwd)

    def is_below(self, path: str) -> bool:
        return path.startswith(self.os_path.join(self.cwd, ""))

    def portable(self, path: str) -> str:
        """A path for a fix's id: relative if it lies below the working directory."""
        return self.relative(path, self.cwd) if self.is_below(path) else path

    def relative(self, path: str, folder: str) -> str:
        """A path from this folder, with forward slashes. One on another drive stays absolute."""
        same_drive = self.os_path.splitdrive(path)[0] == self.os_path.splitdrive(folder)[0]
        relative = self.os_path.relpath(path, folder) if same_drive else path
        return relative.replace(self.os_path.sep, "/")


def file_fix(file: SkippedFile, paths: PathFormatter, action: str, title: str, *edits: Edit) -> Fix:
    """A fix that lets a skipped file load from where it is."""
    return Fix(
        action=action,
        subject=paths.portable(file.path),
        title=title,
        reason=file.reason,
        edits=edits,
        goal=FileSent(file.path, or_waiting=True),
    )


def move_fix(file: SkippedFile, target: str, paths: PathFormatter) -> Fix:
    """A fix that moves a skipped file. It is safe only for a small slip in the name.

    Any other name, such as CODEX.md or AGENTS.local.md, may be another tool's, or be private.
    """
    (folder, own), (new_folder, right) = map(paths.os_path.split, (file.path, target))
    verb = "Rename" if folder == new_folder else "Move"
    title = f"{verb} {paths.name(file.path)} to {paths.name(target)}"
    stem = right.lower().removesuffix(".md")
    endings = (".md", ".markdown", ".md.txt", ".md.md")
    slips = (f"{stem.removesuffix('s')}.md", *(stem + ending for ending in endings))
    return replace(
        file_fix(file, paths, "move", title, Move(file.path, target)),
        goal=FileSent(target, or_waiting=True),
        safe=own.lower() in slips and folder == new_folder,
    )


class Reason(Struct, frozen=True):
    """Why a file, or a part of one, is not sent. This is all that the app knows of its code."""

    code: str
    title: str
    explain: Callable[[SkippedFile, PathFormatter], Advice]
    severity: Severity | None = None  # in `check`; None for the user's choice or the usual course
    note: str = ""  # shown beside the lines that are lost
    usual: bool = False  # it is how things are meant to be, so the file needs no attention
    titles: Mapping[str | None, str] = {}  # for the details that `title` does not fit

    def for_lines(
        self, path: str, paths: PathFormatter, lines: tuple[int, int] | None = None
    ) -> Advice:
        """The advice for text that is lost from a file. `lines` are the first and last lost."""
        detail = line_range(*lines) if lines else None
        return self.explain(
            SkippedFile(path=path, kind="project", reason=self.code, detail=detail), paths
        )


def line_range(first: int, last: int) -> str:
    return f"line {first:,}" if first == last else f"lines {first:,}–{last:,}"
