"""What the loader tried, and what came of it."""

from typing import Literal

from msgspec import Struct

from inspector.model.watched import Watched

FileKind = Literal["managed", "user", "project", "ancestor", "local", "rule", "import", "memory"]
Scope = Literal["managed", "user", "project", "local", "memory"]


class SentFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: str
    kind: FileKind
    scope: Scope
    text: str  # as sent, without the client's framing
    cut: bool = False
    importer: str | None = None


class SkippedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: str
    kind: FileKind
    reason: str
    waiting: bool = False  # reading some file would load it
    importer: str | None = None


class Trace(Struct, frozen=True, kw_only=True, omit_defaults=True):
    cwd: str
    start: tuple[SentFile, ...] = ()
    after_reads: tuple[SentFile, ...] = ()
    skipped: tuple[SkippedFile, ...] = ()
    model: str | None = None  # as flags, variables or settings name it; may be an alias
    watched: Watched = Watched()
