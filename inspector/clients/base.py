"""The `Client` interface: all that the app needs to know of one coding agent."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Protocol

from msgspec import Struct

from inspector.clients.enforcement import Enforcement
from inspector.clients.extensions import ExtensionSupport, ProjectExtensions
from inspector.clients.reasons import Advice, Reason
from inspector.clients.summaries import Summarizer, TimelineSummarizer
from inspector.clients.trimming import Trimming
from inspector.model.blocks import Json
from inspector.model.cache_report import Miss
from inspector.model.dry_run import DryRun, DryRunOptions, DryRunPlan
from inspector.model.environment import Environment, Options
from inspector.model.exchange import CaptureReader, Origin
from inspector.model.findings import Finding
from inspector.model.load_result import LoadResult, MarkedSource, Scope, SentFile, SkippedFile
from inspector.model.parts import EditEffect, Label, LayerKind, Span, Tier, ToolKind
from inspector.model.request import Request
from inspector.model.sessions import KnownProject, RecordedSession, SessionHead
from inspector.model.timeline import Progress, Source
from inspector.model.watched import Watched
from inspector.providers.base import Segmenter
from inspector.util.filesystem import FileSystem


class Terms(Struct, frozen=True, kw_only=True):
    """A client's own words, for the sentences that all clients share."""

    name: str  # "Claude Code"
    agent: str  # what users call the model in it: "Claude"
    main_file: str  # "CLAUDE.md"
    reload: str  # how to have a running session read its files again
    measured_on: str  # the version and system on which its rules were measured
    unrecorded_start: str  # a sentence on a transcript that does not show the start's files
    program: str  # the command that starts it: "claude"
    reconstruction: str  # how far a request that is rebuilt from its transcript can be trusted
    unrecorded_cost: str = ""  # a sentence on the requests that its transcripts leave out


class ProjectChecks(Protocol):
    """The mistakes in one project's files."""

    def findings(self) -> list[Finding]: ...

    def prose(self) -> Iterator[tuple[SentFile | SkippedFile, str]]:
        """What the user wrote in each file that loads, each line still at its own number."""


class LoadedProject(Protocol):
    """One prediction of what a client loads, ready to explain any path.

    It sees one state of the disk. Use it from one thread at a time.
    """

    load_result: LoadResult
    files: FileSystem
    env: Environment

    @property
    def extensions(self) -> ProjectExtensions | None:
        """None for a client whose skills, hooks and the like are not predicted."""

    def explain(self, path: str) -> SentFile | SkippedFile: ...

    def text(self, path: str) -> str | None:
        """A file's text without what the client removes, but neither trimmed nor cut."""

    def trimmed_text(self, path: str) -> str: ...

    def marked(self, path: str) -> MarkedSource | None:
        """A file's source, with the ranges that are lost."""

    def candidates(self) -> list[str]:
        """The existing files that are, or may be meant as, instructions."""

    def other_markdown(self) -> list[str]: ...

    def checks(self) -> ProjectChecks: ...


class SessionFinder(Protocol):
    """Lists a project's sessions. Asked again, it reads only what has changed."""

    def heads(self) -> Iterator[SessionHead]:
        """The start of each transcript, last written first."""

    def transcripts(self) -> Iterator[str]:
        """Each session's file, even if only its subagents had a turn."""

    def sessions(self, progress: Progress = ...) -> list[RecordedSession]:
        """The sessions that got a reply, newest first."""

    def session(self, transcript: str) -> RecordedSession | None: ...

    def subagents(self, transcript: str) -> tuple[RecordedSession, ...]:
        """A session's subagents, in the order that they started."""

    def watched(self, sessions: Sequence[RecordedSession] = ...) -> Watched:
        """The paths where more sessions, or more subagents of these, would appear."""


class PublicNames(Protocol):
    """The names that are the same for all of a client's users, which redaction keeps."""

    TOOLS: frozenset[str]
    AGENTS: frozenset[str]
    LABELS: frozenset[str]
    DETAILS: frozenset[str]
    FILE_LABEL: re.Pattern[str]
    PATH_NAMES: frozenset[str]
    PATH_ENDINGS: frozenset[str]
    VIRTUAL_PATHS: frozenset[str]
    REASONS: frozenset[str]
    REASON_DETAILS: frozenset[str]
    TOOL_PREFIX: str  # of an MCP server's tools


class CaptureFormat(Protocol):
    """What a client's own request bodies, and its folder of them, say of where they came from."""

    HIDDEN_THINKING: str

    def origin_of(self, body: Json, query_source: str | None) -> Origin | None: ...

    def holds_bodies(self, folder: str) -> bool: ...

    def folder_reader(self, folder: str) -> CaptureReader | None: ...


class DryRunner(Protocol):
    """Has the installed client build a request that goes nowhere."""

    def prepare(
        self, folder: str, env: Environment, options: Options, choices: DryRunOptions
    ) -> DryRunPlan:
        """Runs nothing. Raises InputError, with the reason, where a dry run is ruled out."""

    def installed_version(self, plan: DryRunPlan, progress: Progress = ...) -> str: ...

    def perform(
        self, plan: DryRunPlan, version: str, progress: Progress = ..., *, borrow: bool = ...
    ) -> DryRun: ...

    def side_effects(self, plan: DryRunPlan) -> list[str]: ...

    def differences(self, plan: DryRunPlan) -> list[str]: ...


class Client(ABC):
    """A coding agent: which files it loads and why not, and where and how it records sessions.

    The members that are not abstract are optional.
    """

    id: str
    provider_id: str
    terms: Terms
    config_variable: str  # the variable that moves its configuration folder
    # Lower-case phrases, one of which is in every message that holds a file, or a note on one.
    file_phrases: tuple[str, ...]
    note_phrases: tuple[str, ...] = ()
    agents_without_files: tuple[str, ...] = ()  # the subagents that get no instruction files
    tool_kinds: ClassVar[Mapping[str, ToolKind]] = {}  # by the tool's name
    unrecorded_scopes: tuple[Scope, ...] = ()  # the files that no transcript shows
    reloads_at_compaction: bool = True  # whether compaction reads the start's files again
    has_dry_run: bool = False  # whether `dry_runner` has one, which spares importing it
    imports_files: bool = False  # whether a line `@./path` in its main file brings that file in

    @property
    @abstractmethod
    def reasons(self) -> Mapping[str, Reason]: ...

    @property
    @abstractmethod
    def public_names(self) -> PublicNames: ...

    @abstractmethod
    def load(
        self,
        cwd: str,
        env: Environment,
        options: Options,
        *,
        scan: bool = True,
        files: FileSystem | None = None,
    ) -> LoadedProject:
        """Predict a session's files. Without `scan`, those that are not sent are not looked for."""

    @abstractmethod
    def advise(self, file: SentFile | SkippedFile, result: LoadResult) -> Advice:
        """Why a file is or is not sent, and what to do about it."""

    @abstractmethod
    def next_session(self, cwd: str, env: Environment, options: Options) -> Source: ...

    @abstractmethod
    def sessions_folder(self, env: Environment) -> str: ...

    @abstractmethod
    def session_finder(self, cwd: str, env: Environment) -> SessionFinder: ...

    @abstractmethod
    def known_projects(self, env: Environment) -> list[KnownProject]: ...

    @abstractmethod
    def is_transcript(self, line: bytes) -> bool:
        """Whether this line of JSON is one of its transcripts'. May raise BadJson."""

    @abstractmethod
    def open_transcript(self, path: str) -> Source: ...

    def segmenter(self, registries: Sequence[str]) -> Segmenter | None:
        """What names its layers in request bodies. None if the app reads no bodies of its."""
        return None

    @property
    def summaries(self) -> Summarizer:
        return TimelineSummarizer(self)

    @property
    def trimming(self) -> Trimming | None:
        return None

    @property
    def captures(self) -> CaptureFormat | None:
        return None

    @property
    def extensions(self) -> ExtensionSupport | None:
        return None

    @property
    def enforcement(self) -> Enforcement | None:
        return None

    @property
    def dry_runner(self) -> DryRunner | None:
        return None

    def user_paths(self, env: Environment) -> tuple[str, ...]:
        """The user's own configuration, which is all that a fix may change outside the project."""
        return ()

    def managed_paths(self, env: Environment) -> tuple[str, ...]:
        """An organisation's policy, which no fix may change."""
        return ()

    def wrapped(self, file: SentFile) -> str:
        """A file's text with the heading that it gets in a request."""
        return file.text

    def file_text(self, content: bytes) -> str:
        """What is sent of a file with this content."""
        return content.decode(errors="replace")

    def comparable(self, text: str, kind: LayerKind) -> str:
        """A file's text in a form that is the same on disk and in a request."""
        return text.replace("\r\n", "\n").strip()

    def is_copy(self, span: Span, text: str) -> bool:
        """Whether a file with this text is what a request holds in that span."""
        sent, now = (self.comparable(one, span.label.kind) for one in (span.content or "", text))
        return now.startswith(sent) if span.cut else now == sent

    def edit_effect(self, label: Label, tier: Tier, version: str | None) -> EditEffect:
        """How an edit to a layer reaches a session that is already running."""
        return "frozen"

    def miss_fix(self, request: Request, miss: Miss) -> str | None:
        """What its user can do about a cache miss; None where the provider's advice holds."""
        return None
