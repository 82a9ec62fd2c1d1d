"""The paths in a project's text that a fix would break by moving a file or a folder."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from inspector.features.fixes.project import Project
from inspector.features.fixes.steps import Rename, Step
from inspector.util.filesystem import FileSystem, forward_slashes
from inspector.util.storage import MIB

_MOST_READ = 200  # files of one moved folder


def with_outdated_paths(steps: Sequence[Step], before: Project) -> list[str]:
    """The moved or sent files that name the old place, or lead out of it with `../`."""
    found = []
    for step in steps:
        if not isinstance(step, Rename):
            continue
        if os.path.dirname(step.path) == os.path.dirname(step.target):
            continue
        # The last two names are enough to tell it, whichever folder a path starts from.
        old = "/".join(forward_slashes(step.path).split("/")[-2:])
        changes_depth = step.path.count(os.sep) != step.target.count(os.sep)
        found += [file.path for file in before.sent if old in file.text]
        for path in islice(_files_at(step.path, before.files), _MOST_READ):
            text = (before.files.content(path, MIB) or b"").decode(errors="replace")
            if old in text or (changes_depth and _leads_out(text, path, step.path)):
                found.append(path)
    return list(dict.fromkeys(found))


def _leads_out(text: str, path: str, moved: str) -> bool:
    depth = path.count(os.sep) - moved.count(os.sep)
    return "../" * max(depth, 1) in text


def _files_at(path: str, files: FileSystem) -> Iterator[str]:
    state = files.state(path)
    if state == "file":
        yield path
    elif state == "folder" and files.link_target(path) is None:
        for name in files.names(path):
            yield from _files_at(os.path.join(path, name), files)
