"""A problem that a check found."""

from typing import Literal

from msgspec import Struct

from inspector.model.fixes import Fix

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")  # worst first


class Finding(Struct, frozen=True, kw_only=True):
    """A problem that a check found."""

    rule: str
    severity: Severity
    file: str | None = None
    line: int | None = None
    message: str
    fix: str
    remedy: str = ""  # `fix` without its command or line to paste, where it has one
    # For an extension: what tells it from the others in its file, or "" if it is the only one.
    command: str | None = None
    always_sent: str | None = None  # a file that this makes every session send, against its intent
    fixes: tuple[Fix, ...] = ()  # the edits that may cure it, best first and not yet proved
