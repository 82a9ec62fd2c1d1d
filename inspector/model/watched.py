"""The paths whose change could change an answer."""

from __future__ import annotations

from operator import or_

from msgspec import Struct
from msgspec.structs import astuple


class Watched(Struct, frozen=True, omit_defaults=True):
    """Absolute paths, existing or not."""

    files: frozenset[str] = frozenset()  # only this very path matters
    folders: frozenset[str] = frozenset()  # anything directly inside matters
    # In these folders, a new folder matters, as does a new file whose name holds one of `names`.
    searched: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()  # in lower case

    def __or__(self, other: Watched) -> Watched:
        return Watched(*map(or_, astuple(self), astuple(other)))
