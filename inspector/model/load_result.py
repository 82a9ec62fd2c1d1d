"""Which instruction files a client sends, which it skips, and where it looked."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from inspector.model.parts import FileKind
from inspector.model.watched import Watched

Scope = Literal["managed", "user", "project", "local", "memory", "extension"]
# A run of lines that each hold something which could not be decoded.
GARBLED_LINES = re.compile(r"(?m)(?>(?:^[^\n\ufffd\0]*+[\ufffd\0].*+\n?)+)")


class SentFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An instruction file that reaches the model."""

    path: str
    kind: FileKind
    scope: Scope
    text: str  # as sent, without the client's framing
    cut: bool = False
    importer: str | None = None
    line: int | None = None  # of the import, in the importer
    read: str | None = None  # the read that loaded it; None at the start
    inlined: bool = False  # an import whose text is also part of its importer's
    spelled: str | None = None  # the stored name, if it differs from `path` in letter case


class SkippedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A path that is not sent, with the facts that its explanation and its fix name."""

    path: str
    kind: FileKind
    reason: str
    waiting: bool = False  # reading some file would load it
    importer: str | None = None
    line: int | None = None  # of the import, in the importer
    written: str | None = None  # the import as it stands there, without its `@`
    detail: str | None = None  # the pattern, flag, variable, mode or tool at fault
    settings: str | None = None  # the settings file that `detail` comes from, or that would help
    other: str | None = None  # the file sent in its place, the file meant, or where it belongs
    taken: bool = False  # something exists already at the place where it belongs
    instead: str | None = None  # the import path that would work, or the file to import it from
    missing: bool = False  # nothing exists at the path
    prose: bool = False  # the `@` word is probably not meant as an import, like `@types/node`
    folder: str | None = None  # reads in this folder or below count; the base of `patterns`
    patterns: tuple[str, ...] = ()  # of a scoped rule
    trigger: str | None = None  # an existing file whose read would load it
    searched: bool = False  # every file that could be a `trigger` was tried
    copied_in: str | None = None  # a file that loads and already holds most of its text
    also: SkippedFile | None = None  # a second fault, which bears on the fix

    @property
    def matches_nothing(self) -> bool:
        """Whether it is a project's rule that waits for a file which does not exist."""
        is_own = self.folder and self.path.startswith(self.folder)
        return bool(self.patterns and self.searched and is_own and not self.trigger)


class SearchStep(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One place that the client tries."""

    path: str
    scope: Scope
    folder: str  # the stop of the walk that it belongs to
    outcome: str  # "sent", "absent" or a reason code
    importer: str | None = None
    read: str | None = None  # the read that led here; None at the start


class IgnoredSettings(Struct, frozen=True, omit_defaults=True):
    """A settings file that the client ignores whole."""

    path: str
    cause: str
    line: int | None = None


class LoadResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The files that a session is sent and not sent, and every place that was tried."""

    cwd: str
    client: str | None = None  # the id of the client whose rules these are
    start: tuple[SentFile, ...] = ()
    after_reads: tuple[SentFile, ...] = ()
    skipped: tuple[SkippedFile, ...] = ()
    model: str | None = None  # as flags, variables or settings name it; may be an alias
    watched: Watched = Watched()
    home: str | None = None
    import_host: str | None = None  # the file in which a new import would load from the start
    walk: tuple[SearchStep, ...] = ()  # in the order tried; an import follows its importer
    ignored_settings: tuple[IgnoredSettings, ...] = ()
    notices: tuple[str, ...] = ()  # what else bears on this prediction, such as an older client
    scanned: bool = False  # the folders below `cwd` were searched


class Dropped(Struct, frozen=True):
    """A range of a file's source that does not reach the model as written."""

    reason: Literal["in-frontmatter", "in-comment", "memory-cut", "file-cut", "garbled"]
    start: int
    end: int
    first_line: int
    last_line: int


class MarkedSource(Struct, frozen=True):
    """A file as the client decodes it, line ends and BOM kept, with what is lost of it."""

    path: str
    source: str
    dropped: tuple[Dropped, ...] = ()  # by start; a garbled range may lie inside another
    intended: str | None = None  # if garbled: the text in the encoding that its BOM names


def is_virtual(path: str) -> bool:
    """Whether this names text from a client's settings, as `<managed-settings>` does."""
    return path.startswith("<") and path.endswith(">")


def is_inlined(file: SentFile | SkippedFile | None) -> bool:
    """Whether a file's tokens are already among those of its importer."""
    return isinstance(file, SentFile) and file.inlined
