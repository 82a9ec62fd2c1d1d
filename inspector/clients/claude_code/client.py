"""Claude Code as a `Client`. Its larger parts are imported on first use, so commands start fast."""

import os
from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct, field

from inspector.clients.base import (
    CaptureFormat,
    Client,
    DryRunner,
    LoadedProject,
    PublicNames,
    SessionFinder,
    Terms,
)
from inspector.clients.claude_code import CLIENT_ID, framing, versions
from inspector.clients.claude_code.locations import (
    config_folder,
    managed_folder,
    projects_folder,
    state_file,
)
from inspector.clients.claude_code.names_and_limits import AGENTS_WITHOUT_FILES
from inspector.clients.enforcement import Enforcement
from inspector.clients.extensions import ExtensionSupport
from inspector.clients.reasons import Advice, Reason
from inspector.clients.summaries import Summarizer
from inspector.clients.trimming import Trimming
from inspector.model.cache_report import Miss
from inspector.model.environment import Environment, Options
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.model.parts import EditEffect, Label, LayerKind, Tier, ToolKind
from inspector.model.request import Request
from inspector.model.sessions import KnownProject
from inspector.model.timeline import Source
from inspector.providers.anthropic import PROVIDER_ID
from inspector.providers.base import Segmenter
from inspector.util.filesystem import FileSystem
from inspector.util.json_input import decode_as

_TOOL_KINDS: dict[str, ToolKind] = {"Read": "read", "Bash": "command", "PowerShell": "command"}
_ROW_TYPES = ("user", "assistant", "attachment", "summary", "queue-operation", "api-request")


class _Row(Struct):
    type: object = None
    session: object = field(default=None, name="sessionId")
    subtype: object = None
    session_id: object = None  # as `--output-format stream-json` prints it


_ROW = msgspec.json.Decoder(_Row)


class ClaudeCode(Client):
    """Anthropic's coding agent."""

    id = CLIENT_ID
    provider_id = PROVIDER_ID
    tool_kinds = _TOOL_KINDS
    terms = Terms(
        name="Claude Code",
        agent="Claude",
        main_file="CLAUDE.md",
        reload="Start a new session, or run /compact in this one",
        measured_on=f"{versions.MEASURED_VERSION} for Linux",
        unrecorded_start=(
            "This transcript does not record the files sent at the start, because Claude Code "
            "2.1.267 and earlier did not record them."
        ),
        program="claude",
        reconstruction=(
            "this turn has no request record, so message boundaries are approximate and "
            "breakpoints inferred."
        ),
    )
    config_variable = "CLAUDE_CONFIG_DIR"
    file_phrases = framing.FILE_PHRASES
    note_phrases = framing.NOTE_PHRASES
    agents_without_files = AGENTS_WITHOUT_FILES
    has_dry_run = True
    imports_files = True

    @property
    def reasons(self) -> Mapping[str, Reason]:
        from inspector.clients.claude_code.reasons.table import REASONS

        return REASONS

    @property
    def public_names(self) -> PublicNames:
        from inspector.clients.claude_code import public_names

        return public_names

    @property
    def summaries(self) -> Summarizer:
        from inspector.clients.claude_code import summaries

        return summaries

    @property
    def trimming(self) -> Trimming:
        from inspector.clients.claude_code.savings import trimming

        return trimming

    @property
    def captures(self) -> CaptureFormat:
        from inspector.clients.claude_code import raw_bodies

        return raw_bodies

    @property
    def extensions(self) -> ExtensionSupport:
        from inspector.clients.claude_code.extensions import support

        return support

    @property
    def enforcement(self) -> Enforcement:
        from inspector.clients.claude_code.enforcement import support

        return support

    @property
    def dry_runner(self) -> DryRunner:
        from inspector.clients.claude_code.probe import dry_run

        return dry_run

    def load(
        self,
        cwd: str,
        env: Environment,
        options: Options,
        *,
        scan: bool = True,
        files: FileSystem | None = None,
    ) -> LoadedProject:
        from inspector.clients.claude_code.loader.load import load_project

        return load_project(cwd, env, options, scan=scan, files=files)

    def advise(self, file: SentFile | SkippedFile, result: LoadResult) -> Advice:
        from inspector.clients.claude_code.reasons.table import advise

        return advise(file, result)

    def next_session(self, cwd: str, env: Environment, options: Options) -> Source:
        from inspector.clients.claude_code.next_session import ProjectSource

        return ProjectSource(cwd, env, options)

    def sessions_folder(self, env: Environment) -> str:
        return projects_folder(env)

    def session_finder(self, cwd: str, env: Environment) -> SessionFinder:
        from inspector.clients.claude_code.sessions import ClaudeCodeSessions

        return ClaudeCodeSessions(cwd, env)

    def known_projects(self, env: Environment) -> list[KnownProject]:
        from inspector.clients.claude_code.sessions import known_projects

        return known_projects(env)

    def is_transcript(self, line: bytes) -> bool:
        row = decode_as(line, _ROW)
        printed = row.type == "system" and row.subtype and row.session_id
        return row.type in _ROW_TYPES or bool(row.type and row.session) or bool(printed)

    def open_transcript(self, path: str) -> Source:
        from inspector.clients.claude_code.transcript.source import TranscriptSource

        return TranscriptSource(path)

    def segmenter(self, registries: Sequence[str]) -> Segmenter:
        from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter

        return ClaudeCodeSegmenter(registries)

    def user_paths(self, env: Environment) -> tuple[str, ...]:
        return config_folder(env), state_file(env)

    def managed_paths(self, env: Environment) -> tuple[str, ...]:
        return managed_folder(env), os.path.join(config_folder(env), "remote-settings.json")

    def wrapped(self, file: SentFile) -> str:
        return framing.file_header(file.path, file.scope) + file.text

    def file_text(self, content: bytes) -> str:
        from inspector.clients.claude_code.loader.document import Document

        return Document.decode(content).text

    def comparable(self, text: str, kind: LayerKind) -> str:
        from inspector.clients.claude_code.loader.document import trim

        text = trim(text.replace("\r\n", "\n"))
        return framing.unquoted(text) if kind == "memory" else text

    def edit_effect(self, label: Label, tier: Tier, version: str | None) -> EditEffect:
        return versions.edit_effect(label, tier, version)

    def miss_fix(self, request: Request, miss: Miss) -> str | None:
        from inspector.clients.claude_code.cache_fixes import miss_fix

        return miss_fix(request, miss)


CLIENT = ClaudeCode()
