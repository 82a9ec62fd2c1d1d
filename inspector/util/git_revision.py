"""A repository as it was at a git revision, with the disk around it."""

import errno
import os
import stat
import subprocess
from collections.abc import Sequence

from msgspec import Struct

from inspector.model.errors import InputError
from inspector.util.filesystem import Disk, FileSystem, follow_links, is_inside
from inspector.util.process import find_program

_SECONDS = 30
_INERT = ("--no-pager", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# An empty list of protocols stops a partial clone's fetches on a git too old for the first switch.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}


def run_git(folder: str, *arguments: str) -> bytes:
    """Run git with none of the repository's hooks, monitors or fetches.

    `git status` still runs filters.
    """
    if not (git := find_program("git", outside=folder)):
        raise InputError("git could not be run: it is not on the PATH", folder)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [git, "-C", folder, *_INERT, *arguments],
            env=environment | _NO_FETCHING,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InputError(f"git could not be run: {error}", folder) from error
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"git failed: {complaint.removeprefix('fatal: ')}", folder)
    return done.stdout


class _Object(Struct, frozen=True):
    mode: int
    name: str


class GitRevision(Disk):
    """A file system that shows a repository at a revision."""

    def __init__(
        self,
        repository: str,
        revision: str,
        root: str | None = None,
        uncommitted: Sequence[str] = (),
    ) -> None:
        """Files with an `uncommitted` name are read from the disk if the revision lacks them."""
        super().__init__(root)
        self._uncommitted = uncommitted
        self._repository = repository
        self._objects = {repository: _Object(stat.S_IFDIR, "")}
        self._listings: dict[str, dict[str, bool]] = {repository: {}}
        self._blobs: dict[str, bytes] = {}
        self._submodules: list[str] = []
        listing = run_git(repository, "ls-tree", "-rtz", "--full-tree", self._tree(revision))
        for row in os.fsdecode(listing).split("\0")[:-1]:
            facts, _, relative = row.partition("\t")
            mode, kind, name = facts.split()
            path = os.path.join(repository, *relative.split("/"))
            self._objects[path] = _Object(int(mode, 8), name)
            folder, own_name = os.path.split(path)
            self._listings.setdefault(folder, {})[own_name] = kind != "blob"
            if kind == "commit":
                self._submodules.append(path)
        ignores_case = os.path.exists(os.path.join(repository, ".GIT"))
        self._folded = {path.casefold(): path for path in self._objects if ignores_case}

    def _tree(self, revision: str) -> str:
        asked = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        try:
            return run_git(self._repository, *asked).decode().strip()
        except InputError as error:
            cause = f"the revision {revision!r} cannot be read ({error.cause})"
            raise InputError(cause, self._repository) from error

    def _stored(self, path: str) -> str | None:
        """The path as the revision spells it, or None where the disk answers for it."""
        if not is_inside(path, self._repository):
            return None
        if any(is_inside(path, folder) for folder in self._submodules):
            return None
        if path not in self._objects:
            path = self._folded.get(path.casefold(), path)
        return (
            None
            if path not in self._objects and os.path.basename(path) in self._uncommitted
            else path
        )

    def _object(self, stored: str) -> _Object:
        if stored not in self._objects:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), stored)
        return self._objects[stored]

    def _blob(self, name: str) -> bytes:
        if name not in self._blobs:
            self._blobs[name] = run_git(self._repository, "cat-file", "blob", name)
        return self._blobs[name]

    def _own_target(self, path: str) -> str | None:
        """Of a path whose folder holds no link."""
        if (stored := self._stored(path)) is None:
            return super().link_target(path)
        found = self._objects.get(stored)
        return os.fsdecode(self._blob(found.name)) if found and stat.S_ISLNK(found.mode) else None

    def link_target(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        return self._own_target(os.path.join(self.resolve(folder), name))

    def resolve(self, path: str) -> str:
        return follow_links(path, self._own_target)

    def mode(self, path: str) -> int:
        if (stored := self._stored(self.real(path))) is None:
            return super().mode(self.real(path))
        if stat.S_ISLNK(mode := self._object(stored).mode):
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
        return mode

    def entries(self, folder: str) -> dict[str, bool]:
        real = self.real(folder)
        if (stored := self._stored(real)) is None:
            return super().entries(real)
        if not stat.S_ISDIR(self._object(stored).mode):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
        # In the disk's order, which is that of rules, so that a comparison shows no false moves.
        order = {name: place for place, name in enumerate(Disk().names(real))}
        listing = self._listings.get(stored, {})
        return dict(sorted(listing.items(), key=lambda item: order.get(item[0], len(order))))

    def children(self, folder: str) -> tuple[list[str], list[str]]:
        return FileSystem.children(self, folder)

    def read(self, path: str, limit: int) -> bytes | None:
        if (stored := self._stored(self.real(path))) is None:
            return super().read(self.real(path), limit)
        name = self._object(stored).name
        too_large = int(run_git(self._repository, "cat-file", "-s", name)) > limit
        return None if too_large else self._blob(name)
