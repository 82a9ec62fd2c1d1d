"""A problem that a check found."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "note"]


class Finding(Struct, frozen=True, kw_only=True):
    rule: str
    severity: Severity
    file: str | None = None
    line: int | None = None
    message: str
    fix: str
