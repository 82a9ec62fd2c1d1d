"""The links that a fix's moves would break, which other programs may depend on."""

import math
import os
from collections.abc import Iterator

from inspector.features.fixes.project import Project
from inspector.features.fixes.steps import Rename, Step
from inspector.util.filesystem import FileSystem, is_inside

_HIDDEN_DEPTH = 2  # as in .cursor/rules/style.mdc


def broken_link(steps: tuple[Step, ...], before: Project, after: Project) -> str | None:
    """A link that works now, and would lead nowhere after the steps."""
    files = before.files
    for move in (step for step in steps if isinstance(step, Rename)):
        for path in _likely_links(move.path, before.cwd, files):
            if files.link_target(path) is not None and files.state(path) != "broken-link":
                moved = move.target + path[len(move.path) :] if is_inside(path, move.path) else path
                if after.files.state(moved) == "broken-link":
                    return path
    return None


def _likely_links(moved: str, cwd: str, files: FileSystem) -> Iterator[str]:
    """What lies in or beside the moved path, and where other agents keep their files.

    Trying every file of a large project would take too long.
    """
    for folder in dict.fromkeys((os.path.dirname(moved), cwd)):
        yield from _below(folder, files, 1)
    for name in files.children(cwd)[1]:
        if name.startswith(".") and name != ".git":
            yield from _below(os.path.join(cwd, name), files, _HIDDEN_DEPTH)
    if files.link_target(moved) is None:
        yield from _below(moved, files, math.inf)


def _below(top: str, files: FileSystem, depth: float) -> Iterator[str]:
    """The files and links in this many levels of a folder."""
    pending = [(top, 1)]
    for folder, level in pending:
        names, folders = files.children(folder)
        yield from (os.path.join(folder, name) for name in names)
        if level < depth:
            pending += ((os.path.join(folder, name), level + 1) for name in folders)
