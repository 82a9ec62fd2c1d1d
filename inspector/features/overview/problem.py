"""A line of the Overview's list of problems, and what a source of such lines is given."""

from msgspec import Struct

from inspector.features.fixes.project import Project
from inspector.formats.dismissed import ProblemKey
from inspector.model.findings import Severity
from inspector.model.fixes import Fix
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import Progress
from inspector.tokens.counter import TokenCounter


class Inspection(Struct, frozen=True):
    """A project to look for problems in."""

    project: Project
    sessions: tuple[RecordedSession, ...]  # those of the chosen period, newest first
    counter: TokenCounter
    progress: Progress


class Problem(Struct, frozen=True, kw_only=True):
    """Something that does not reach the model or does not work."""

    key: ProblemKey
    severity: Severity
    place: str  # "CLAUDE.md:28" or "Hook: PostToolUse"
    message: str
    advice: str = ""
    file: str | None = None
    line: int | None = None
    transcript: str | None = None  # of a session that shows it
    turn: int | None = None
    fixes: tuple[Fix, ...] = ()  # best first
    action: str = "Fix…"  # the caption of the button that previews them
    safe: bool = False  # the first fix has been proved, and needs no decision
