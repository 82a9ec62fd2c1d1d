"""Whether git ignores a path, by the lists in its checkout."""

import os

from inspector.clients.claude_code.loader import globs
from inspector.util.filesystem import FileSystem, forward_slashes, is_inside, parents
from inspector.util.git_checkout import Checkout
from inspector.util.storage import MIB


def is_git_ignored(
    path: str, checkout: Checkout | None, files: FileSystem, *, is_folder: bool = False
) -> bool:
    if not (checkout and is_inside(path, checkout.root)):
        return False
    lists = [(checkout.root, os.path.join(checkout.git_folder, "info", "exclude"))]
    above = (at for at in parents(path)[:-1] if is_inside(at, checkout.root))
    lists += ((at, os.path.join(at, ".gitignore")) for at in above)
    # The final slash lets a line that is only for folders match a folder.
    end = "/\0" if is_folder else ""
    for base, list_path in lists:
        text = (files.content(list_path, MIB) or b"").decode("utf-8-sig", "replace")
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if globs.selects(lines, forward_slashes(os.path.relpath(path, base)) + end):
            return True
    return False
