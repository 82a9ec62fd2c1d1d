"""Which paths the pattern of a `Read(…)` or `Edit(…)` deny rule names."""

import os
import re
from collections.abc import Sequence

from inspector.util.filesystem import forward_slashes, is_inside

ANYWHERE = ""  # the base of a pattern that starts at the root, on any drive
# On Windows, a backslash parts folders only in a deny rule that begins like this.
_WINDOWS_START = re.compile(r"[A-Za-z]:[\\/]|~?\\")


def anchored(
    pattern: str, own_base: str, working_folders: Sequence[str], home: str
) -> tuple[Sequence[str], str]:
    """The folders that a pattern starts from, and the `.gitignore` line that it is in each.

    `own_base` is what a single leading slash means in the rule's settings file.
    """
    if os.sep != "/" and _WINDOWS_START.match(pattern):
        pattern = re.sub(r"[\\/]+", "/", pattern)
        pattern = f"//{pattern[0]}{pattern[2:]}" if pattern[1:2] == ":" else pattern
    bases = [own_base] if pattern.startswith("/") else working_folders
    if pattern.startswith(("//", "~/")):
        bases, pattern = [ANYWHERE if pattern[0] == "/" else home], pattern[1:]
    return bases, "**" if pattern == "/**" else pattern.removeprefix("./")


def seen_from(base: str, path: str) -> str | None:
    """A path as the patterns of this base are tried on it; None if it lies elsewhere."""
    if base == ANYWHERE:
        return from_root(path)
    return forward_slashes(path[len(base) :]).lstrip("/") if is_inside(path, base) else None


def from_root(path: str) -> str:
    """An absolute path as a permission rule names it after `//`: `C:\\work` is `c/work`."""
    return re.sub(r"^(\w):", lambda drive: drive[1].lower(), forward_slashes(path)).lstrip("/")
