"""What differs between two requests."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from inspector.model.layers import Layer
from inspector.model.parts import Label, Tier

ChangeStatus = Literal["same", "added", "removed", "changed", "moved"]
# In what a changed layer differs.
Aspect = Literal[
    "text",
    "key-order",  # the same JSON with its keys in another order
    "fields",  # the same text, but another id, signature, role or the like
    "boundary",  # the same text, cut into blocks or messages differently
    "unseen",  # its text is withheld
]
BlockPlace = tuple[int, int, int]  # as `Breakpoint.place`


class Excerpt(Struct, frozen=True):
    """The stretch of a line around the first character that differs."""

    line: int  # counted from 1, as is the column
    column: int
    lead: str  # the same on both sides
    was: str
    now: str


class Difference(Struct, frozen=True, kw_only=True):
    """The first thing in a request that is not as it was in another."""

    tier: Tier | Literal["model"]
    status: ChangeStatus = "changed"
    place: BlockPlace = (0, 0, 0)  # in the later request; every block before it is as it was
    # It differs from `place` only where deferred tools come or go.
    before_place: BlockPlace = (0, 0, 0)
    label: Label | None = None  # of the later request's layer, unless that was removed
    replaced: Label | None = None  # the layer of another name that stood there
    aspect: Aspect = "text"
    offset: int | None = None  # characters into the layer's text
    excerpt: Excerpt | None = None
    models: tuple[str, str] | None = None  # for the tier "model": before and after

    @property
    def layer(self) -> str | None:
        return self.label.name if self.label else None

    @property
    def file(self) -> str | None:
        return self.label.file if self.label else None


class LayerChange(Struct, frozen=True, kw_only=True, eq=False):
    """One layer in two requests."""

    status: ChangeStatus
    before: Layer | None
    after: Layer | None
    aspect: Aspect | None = None  # for a changed layer
    token_delta: int | None = None

    @property
    def layer(self) -> Layer:
        """The layer as it is now, unless it was removed."""
        layer = self.after or self.before
        assert layer is not None
        return layer


Marks = tuple[tuple[int, int], ...]  # the stretches of a line that differ from its counterpart


class DiffLine(Struct, frozen=True, gc=False):
    """A line of a text diff."""

    number: int  # counted from 1
    text: str
    marks: Marks = ()


class LinePair(Struct, frozen=True, gc=False):
    """A row of a text diff. A line that was added or removed may have no counterpart."""

    old: DiffLine | None
    new: DiffLine | None
    same: bool = False


class Fold(Struct, frozen=True, gc=False):
    """Unchanged lines that are left out."""

    first: int  # its number in the new text
    count: int
