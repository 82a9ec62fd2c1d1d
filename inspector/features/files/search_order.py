"""The client's search for instruction files, as rows to draw."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from inspector.features.why.file_text import file_title, needs_attention, reason_title
from inspector.model.load_result import SearchStep
from inspector.model.verdicts import FileVerdict, Subject, Verdicts, VerdictStatus
from inspector.util.formatting import short_path

_CAPTIONS = {
    "managed": "managed policy",
    "user": "your own",
    "memory": "auto memory",
    "extension": "extension",
}
_LAST = ("user", "managed", "memory", "extension")


class WalkRow(Struct, frozen=True, kw_only=True):
    """One line of the search order: a folder, a file, or the places that are empty."""

    kind: Literal["folder", "file", "absent"]
    text: str
    note: str = ""  # a folder's part in the walk, or a file's outcome
    path: str | None = None
    status: VerdictStatus | None = None  # a folder's is "sent" if anything in it is
    attention: bool = False
    depth: int = 0  # of imports
    climbing: bool = False  # its folder is on the way from the working directory to the root


def walk_rows(verdicts: Verdicts) -> Iterator[WalkRow]:
    """Folders that a read opened, the working directory and those above it, then all the others."""
    subject = verdicts.subject
    files = {file.path: file for file in verdicts.files}
    stops: dict[tuple[str, str], dict[str, SearchStep]] = defaultdict(dict)
    for step in verdicts.walk:
        steps = stops[step.scope if step.scope in _LAST else "", step.folder]
        if step.path not in steps or step.outcome == "sent":
            steps[step.path] = step

    def rank(stop: tuple[str, str]) -> tuple[int, int]:
        scope, folder = stop
        if scope:
            return 3 + _LAST.index(scope), 0
        if _holds(folder, subject.cwd):
            return 0, -len(folder)
        return (1 if _holds(subject.cwd, folder) else 2), 0

    for stop in sorted(stops, key=rank):
        scope, folder = stop
        steps = stops[stop]
        rows = list(_places(steps, files, folder, subject))
        below = rank(stop)[0] == 1
        # Reads open many folders that hold nothing.
        if below and all(row.kind == "absent" for row in rows):
            continue
        yield WalkRow(
            kind="folder",
            text=short_path(folder, subject.home),
            note=_CAPTIONS.get(scope) or _caption(folder, rank(stop)[0], subject),
            status="sent" if any(row.status == "sent" for row in rows) else None,
            climbing=rank(stop)[0] == 0,
        )
        yield from rows


def _outcome(step: SearchStep, subject: Subject) -> str:
    return (
        "Already sent"
        if step.outcome == "duplicate"
        else reason_title(step.outcome, subject.client)
    )


def _holds(folder: str | None, path: str | None) -> bool:
    if not folder or not path:
        return False
    top = folder.rstrip("/\\")
    return path.startswith(top) and path[len(top) : len(top) + 1] in ("", "/", "\\")


def _caption(folder: str, rank: int, subject: Subject) -> str:
    if folder == subject.cwd:
        return "working directory"
    return ("above the working directory", "opened by a read", "added folder")[rank]


def _places(
    steps: dict[str, SearchStep], files: dict[str, FileVerdict], folder: str, subject: Subject
) -> Iterator[WalkRow]:
    imports: dict[str | None, list[SearchStep]] = defaultdict(list)
    absent = []
    for step in steps.values():
        if step.outcome == "absent":
            absent.append(short_path(step.path, subject.home, folder).removeprefix(folder))
        elif not step.importer or step.path in files:  # Else an `@word` that names no file.
            imports[step.importer if step.importer in steps else None].append(step)

    def under(importer: str | None, depth: int) -> Iterator[WalkRow]:
        for step in imports.pop(importer, ()):
            file = files.get(step.path) if step.outcome != "duplicate" else None
            yield WalkRow(
                kind="file",
                text=short_path(step.path, subject.home, folder),
                note=file_title(file, subject) if file else _outcome(step, subject),
                path=step.path,
                status=file.status if file else None,
                attention=bool(file and needs_attention(file, subject)),
                depth=depth,
            )
            yield from under(step.path, depth + 1)

    yield from under(None, 0)
    if absent:
        yield WalkRow(kind="absent", text=", ".join(absent), note="Not there")
