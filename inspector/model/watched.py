"""The paths whose change could change an answer."""

from __future__ import annotations

from msgspec import Struct


class Watched(Struct, frozen=True, omit_defaults=True):
    """Absolute paths, existing or not."""

    files: frozenset[str] = frozenset()  # only this very path matters
    folders: frozenset[str] = frozenset()  # anything directly inside matters

    def __or__(self, other: Watched) -> Watched:
        return Watched(self.files | other.files, self.folders | other.folders)
