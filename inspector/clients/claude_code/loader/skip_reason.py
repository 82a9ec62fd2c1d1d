"""The reason that keeps a file from loading."""

from msgspec import Struct


class SkipReason(Struct, frozen=True):
    """A reason code, with the fields of `SkippedFile` that say whose fault it is."""

    reason: str
    detail: str | None = None
    settings: str | None = None
    other: str | None = None
