"""The git checkout around a folder, from the files in `.git` alone."""

import os
import re

from msgspec import Struct

from inspector.model.environment import Environment
from inspector.util.filesystem import Disk, FileSystem, is_inside, parents
from inspector.util.storage import MIB

_LONGEST_POINTER = 8192
_SUBMODULE_PATH = re.compile(r"^[ \t]*path[ \t]*=(.+)", re.MULTILINE)


class Checkout(Struct, frozen=True):
    """A git working tree, and the repository that it belongs to."""

    root: str
    main: str  # the same as `root`, except in a linked worktree
    git_folder: str  # the one that all its worktrees share


def find_checkout(cwd: str, disk: FileSystem) -> Checkout | None:
    for root in reversed(parents(disk.real(cwd))):
        dot_git = os.path.join(root, ".git")
        if disk.state(dot_git) == "folder":
            return Checkout(root, root, dot_git)
        if disk.state(dot_git) == "file":
            own = _pointer(dot_git, disk) or dot_git
            shared = _pointer(os.path.join(own, "commondir"), disk)
            # A submodule has no shared folder, and a copied worktree is not pointed back to.
            if not shared or _pointer(os.path.join(own, "gitdir"), disk) != dot_git:
                return Checkout(root, root, own)
            parent, name = os.path.split(shared)
            return Checkout(root, parent if name == ".git" else shared, shared)
    return None


def is_in_absent_submodule(path: str, checkout: Checkout | None, disk: FileSystem) -> bool:
    """Whether a path leads into a submodule that is not checked out, as is usual in CI."""
    if not checkout:
        return False
    listed = disk.content(os.path.join(checkout.root, ".gitmodules"), MIB) or b""
    folders = (
        os.path.normpath(os.path.join(checkout.root, name.strip().strip('"')))
        for name in _SUBMODULE_PATH.findall(listed.decode(errors="replace"))
    )
    target = disk.real(path)
    return any(is_inside(target, folder) and not disk.names(folder) for folder in folders)


def project_key(cwd: str, env: Environment) -> str:
    """The folder under which the client files a project's memory and approvals."""
    disk, cwd = Disk(env.root), os.path.abspath(cwd)
    checkout = find_checkout(cwd, disk)
    return checkout.main if checkout else disk.real(cwd)


def worktrees(cwd: str, env: Environment) -> list[str]:
    """The main checkout, then every linked worktree. Empty outside git."""
    disk = Disk(env.root)
    if not (checkout := find_checkout(os.path.abspath(cwd), disk)):
        return []
    folder = os.path.join(checkout.git_folder, "worktrees")
    links = (_pointer(os.path.join(folder, name, "gitdir"), disk) for name in disk.names(folder))
    return [checkout.main, *sorted(os.path.dirname(link) for link in links if link)]


def project_roots(cwd: str, env: Environment) -> list[str]:
    """A working directory, and the same folder in each of its repository's worktrees."""
    trees = worktrees(cwd, env)
    own = max((tree for tree in trees if is_inside(cwd, tree)), key=len, default=cwd)
    below = os.path.relpath(cwd, own)
    return [cwd, *(os.path.normpath(os.path.join(tree, below)) for tree in trees)]


def _pointer(file: str, disk: FileSystem) -> str | None:
    """The real path that one of git's one-line files names."""
    text = (disk.content(file, _LONGEST_POINTER) or b"").decode(errors="replace")
    target = text.removeprefix("gitdir:").strip()
    if not target:
        return None
    return disk.real(os.path.normpath(os.path.join(os.path.dirname(file), target)))
