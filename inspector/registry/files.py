"""The files that a registry may read, and a record of those that it tried."""

import os

from inspector.model.errors import InputError
from inspector.model.watched import Watched
from inspector.registry.format import Registry
from inspector.storage import MIB, read_text

MAX_FILE_BYTES = 4 * MIB
MAX_RENDERED = 64 * MIB  # characters, so that variables and includes cannot multiply unchecked


class Files:
    """Each file is read once, so that every turn rendered with these sees the same text."""

    def __init__(self, registry: Registry, cwd: str | None = None) -> None:
        self.cwd = os.path.abspath(cwd or registry.folder)  # where providers look
        self._registry = registry
        self._roots = [os.path.join(os.path.realpath(f), "") for f in (registry.folder, self.cwd)]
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

    def allows(self, path: str) -> bool:
        """Judged by where its symlinks lead."""
        real = os.path.join(os.path.realpath(path), "")
        return self._registry.allow_outside or real.startswith(tuple(self._roots))

    def exists(self, path: str) -> bool:
        self._files.add(os.path.abspath(path))
        return os.path.isfile(path)

    def listing(self, folder: str) -> list[str]:
        """The paths in a folder, by name; none if it is missing."""
        self._folders.add(folder)
        try:
            return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise InputError.from_os(error, folder) from error

    def read(self, path: str) -> str:
        self._files.add(os.path.abspath(path))
        if not self.allows(path):
            cause = "it lies outside the registry's folder; pass --allow-outside if you trust it"
            raise InputError(cause, path)
        if path not in self._texts:
            self._texts[path] = read_text(path, MAX_FILE_BYTES)
        return self._texts[path]

    def spend(self, characters: int) -> None:
        """Called before that much text is put together."""
        self._rendered += characters
        if self._rendered > MAX_RENDERED:
            cause = f"it renders to more text than the limit of {MAX_RENDERED // MIB} MiB"
            raise InputError(cause, self._registry.path)
