"""The files that a registry may read, and a record of those that it tried."""

from __future__ import annotations

import os

from inspector.formats.registry.types import Registry
from inspector.model.errors import InputError
from inspector.model.watched import Watched
from inspector.sources.registry.past import PastRegistry
from inspector.util.filesystem import Disk, is_inside
from inspector.util.storage import MIB, read_text

MAX_FILE_BYTES = 4 * MIB
MAX_RENDERED = 64 * MIB  # characters, so that variables and includes cannot multiply unchecked


class Files:
    """The files that one rendering of a registry reads.

    Each file is read once, so that every turn rendered with these sees the same text.
    """

    def __init__(
        self, registry: Registry, cwd: str | None = None, past: PastRegistry | None = None
    ) -> None:
        self.cwd = os.path.abspath(cwd or registry.folder)  # where providers look
        self._registry = registry
        self.revision = past.revision if past else None
        self._disk = past.disk if past else Disk()
        self._read_text = past.read_text if past else read_text
        self._roots = [self.real(folder) for folder in (registry.folder, self.cwd)]
        self._texts: dict[str, str] = {}
        self._files = {registry.path}
        self._folders: set[str] = set()
        self._rendered = 0

    @property
    def watched(self) -> Watched:
        return Watched(frozenset(self._files), frozenset(self._folders))

    def watch(self, watched: Watched) -> None:
        self._files |= watched.files
        self._folders |= watched.folders

    def real(self, path: str) -> str:
        """The path with its links followed."""
        return self._disk.resolve(path)

    def allows(self, path: str) -> bool:
        real = self.real(path)
        return self._registry.allow_outside or any(is_inside(real, root) for root in self._roots)

    def allows_above(self, path: str) -> bool:
        """Whether reading is allowed for an instruction file in a folder above ours, which may link
        to a file beside it.
        """
        beside = os.path.dirname(self.real(path)) == self.real(os.path.dirname(path))
        return beside or self.allows(path)

    def exists(self, path: str) -> bool:
        self._files.add(os.path.abspath(path))
        return self._disk.state(path) == "file"

    def listing(self, folder: str) -> list[str]:
        """The paths in a folder, by name; none if it is missing."""
        self._folders.add(folder)
        try:
            return [os.path.join(folder, name) for name in sorted(self._disk.entries(folder))]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise InputError.from_os(error, folder) from error

    def read(self, path: str, *, vetted: bool = False) -> str:
        """A file's text. `vetted`: a provider has found that it may be read, wherever it lies."""
        self._files.add(os.path.abspath(path))
        if not (vetted or self.allows(path)):
            cause = "it is outside the registry's folder; pass --allow-outside if you trust it"
            raise InputError(cause, path)
        if path not in self._texts:
            self._texts[path] = self._read_text(path, MAX_FILE_BYTES)
        return self._texts[path]

    def spend(self, characters: int) -> None:
        """Called before that much text is put together."""
        self._rendered += characters
        if self._rendered > MAX_RENDERED:
            cause = f"it renders to more text than the limit of {MAX_RENDERED // MIB} MiB"
            raise InputError(cause, self._registry.path)
