"""The reason that keeps a file from loading."""

from msgspec import Struct


class SkipReason(Struct, frozen=True):
    """A reason code, with the setting or other file that causes it."""

    reason: str
    detail: str | None = None
    settings: str | None = None
    other: str | None = None
