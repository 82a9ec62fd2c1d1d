"""What is kept of a transcript between runs, so that spending can be added up quickly."""

from msgspec import Struct

from inspector.model.sessions import Reply


class TranscriptFacts(Struct, frozen=True, kw_only=True):
    """Where a transcript belongs, and how well it could be read."""

    cwd: str | None = None
    parent: str | None = None  # for a subagent: its session's transcript
    session_id: str | None = None  # None: the name of its session's transcript
    created: float | None = None  # seconds since 1970
    forked: bool = False  # it starts with replies that were copied from another transcript
    subscription: bool = False
    title_offset: int | None = None  # of the line that holds its title
    malformed_lines: int = 0
    first_malformed_line: int = 0
    stopped: str | None = None  # why the rest of the file could not be read


class TranscriptSummary(Struct, frozen=True, kw_only=True):
    """A transcript's replies and facts. It holds no text of a prompt, a command or a title."""

    facts: TranscriptFacts
    replies: tuple[Reply, ...]  # one for each turn, in order
    inline_replies: tuple[Reply, ...] = ()  # those of subagents that have no file of their own
    extends_earlier: bool = False  # the file was only appended to since the summary before
    bookmark: bytes = b""  # the reader's own note of where to go on
