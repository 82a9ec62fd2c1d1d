"""The steps that change the disk. Each one is atomic, and has an inverse that takes it back.

Their paths are real ones: no folder in them is a link.
"""

import hashlib
import os
import shutil
import stat
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from inspector.util.filesystem import FileSystem
from inspector.util.storage import MIB

LARGEST_FILE = 64 * MIB


class Write(Struct, frozen=True, tag=True):
    """A step that creates, replaces or deletes a file. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    new_mode: int = 0o666  # if it creates the file, before the umask

    def inverse(self) -> "Write":
        return replace(self, before=self.after, after=self.before)

    def fits(self, files: FileSystem) -> bool:
        if self.before is None:
            return files.state(self.path) == "absent"
        is_link = files.link_target(self.path) is not None
        return not is_link and files.content(self.path, LARGEST_FILE) == self.before

    def perform(self) -> None:
        if self.after is None:
            os.unlink(self.path)
            return
        # Until it has the old file's mode, a draft of private settings must not be readable.
        mode = self.new_mode if self.before is None else 0o600
        with open(self.draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if self.before is not None:
                _copy_owner(self.path, self.draft)
                shutil.copystat(self.path, self.draft)
            file.write(self.after)
            file.flush()
            os.fsync(file.fileno())
        os.replace(self.draft, self.path)

    @property
    def draft(self) -> str:
        """Where the new content is written first. The name is fixed, so recovery can find it."""
        folder, name = os.path.split(self.path)
        return os.path.join(folder, f".{name}.prompt-inspector")


class Rename(Struct, frozen=True, tag=True):
    """A step that moves a file, a link or a folder to a free name."""

    path: str
    target: str
    fingerprint: str

    def inverse(self) -> "Rename":
        return replace(self, path=self.target, target=self.path)

    def fits(self, files: FileSystem) -> bool:
        folder, name = os.path.split(self.path)
        # Where letter case is ignored, claude.md already opens as CLAUDE.md.
        is_free = (
            files.state(self.target) == "absent"
            or files.spelled(self.target, os.path.dirname(self.target)) == self.path
        )
        is_same = name in files.names(folder) and fingerprint(self.path, files) == self.fingerprint
        return is_free and is_same

    def perform(self) -> None:
        os.rename(self.path, self.target)


class ChangeMode(Struct, frozen=True, tag=True):
    """A step that changes some permissions of a file or folder, and leaves the others."""

    path: str
    before: int
    after: int

    def inverse(self) -> "ChangeMode":
        return replace(self, before=self.after, after=self.before)

    def fits(self, files: FileSystem) -> bool:
        exists = files.state(self.path) in ("file", "folder")
        return exists and not (files.mode(self.path) ^ self.before) & self.changed

    def perform(self) -> None:
        os.chmod(self.path, stat.S_IMODE(os.stat(self.path).st_mode) ^ self.changed)

    @property
    def changed(self) -> int:
        return self.before ^ self.after


class MakeFolder(Struct, frozen=True, tag=True):
    """A step that creates a folder."""

    path: str

    def inverse(self) -> "RemoveFolder":
        return RemoveFolder(self.path)

    def fits(self, files: FileSystem) -> bool:
        return files.state(self.path) == "absent"

    def perform(self) -> None:
        os.mkdir(self.path)


class RemoveFolder(Struct, frozen=True, tag=True):
    """A step that removes an empty folder."""

    path: str

    def inverse(self) -> MakeFolder:
        return MakeFolder(self.path)

    def fits(self, files: FileSystem) -> bool:
        return files.state(self.path) == "folder" and not files.names(self.path)

    def perform(self) -> None:
        os.rmdir(self.path)


Step = Write | Rename | ChangeMode | MakeFolder | RemoveFolder


def paths_of(step: Step) -> tuple[str, ...]:
    return (step.path, step.target) if isinstance(step, Rename) else (step.path,)


def can_perform(step: Step, files: FileSystem) -> bool:
    """Whether the files are as the step expects, with no link put in place of a folder."""
    folders = map(os.path.dirname, paths_of(step))
    is_direct = all(files.real(one) == one and files.state(one) == "folder" for one in folders)
    return is_direct and step.fits(files)


def fingerprint(path: str, files: FileSystem) -> str:
    """A link's target, a file's hash, or else the kind of thing that is there."""
    if (target := files.link_target(path)) is not None:
        return target
    content = files.content(path, LARGEST_FILE)
    return files.state(path) if content is None else hashlib.sha256(content).hexdigest()


def _copy_owner(path: str, draft: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(path)
        # Only root may give a file away, but anyone may keep one of their own groups.
        for owner in (-1, status.st_uid):
            with suppress(PermissionError):
                os.chown(draft, owner, status.st_gid)
