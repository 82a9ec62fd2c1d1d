"""A fault in a project's instruction files, before it is put into words."""

from msgspec import Struct

from inspector.model.findings import Severity
from inspector.model.load_result import SentFile, SkippedFile


class Problem(Struct, frozen=True):
    rule: str
    severity: Severity
    file: str | None
    line: int | None = None
    last_line: int | None = None
    variant: str = ""  # which of a rule's faults it is
    detail: str = ""  # the pattern, key or characters at fault
    subject: SentFile | SkippedFile | None = None  # its cause and fix are the problem's
