"""Gemini CLI as a `Client`. Its parts are imported on first use, so that commands start fast."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from inspector.clients.base import LoadedProject, PublicNames
from inspector.clients.common.client import CommonClient
from inspector.clients.gemini import CLIENT_ID, names
from inspector.clients.reasons import Advice, Reason
from inspector.model.environment import Environment, Options
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.model.parts import LayerKind
from inspector.model.timeline import Source
from inspector.providers.google import PROVIDER_ID
from inspector.util.filesystem import FileSystem
from inspector.util.json_input import decode_as

if TYPE_CHECKING:
    from inspector.clients.common.next_session import FirstRequest
    from inspector.clients.common.sessions import SessionStore


class _Header(Struct, rename="camel"):
    session_id: object = None
    project_hash: object = None


class GeminiCli(CommonClient):
    """Google's coding agent."""

    id = CLIENT_ID
    provider_id = PROVIDER_ID
    terms = names.TERMS
    config_variable = names.HOME_VARIABLE
    file_phrases = ("--- context from: ",)
    unrecorded_scopes = names.SYSTEM_SCOPES
    imports_files = True
    tool_kinds = {"read_file": "read", "run_shell_command": "command"}

    @property
    def reasons(self) -> Mapping[str, Reason]:
        from inspector.clients.gemini.reasons import REASONS

        return REASONS

    @property
    def public_names(self) -> PublicNames:
        from inspector.clients.gemini.public_names import PUBLIC_NAMES

        return PUBLIC_NAMES

    @property
    def store(self) -> SessionStore:
        from inspector.clients.gemini.chats import store

        return store

    def load(
        self,
        cwd: str,
        env: Environment,
        options: Options,
        *,
        scan: bool = True,
        files: FileSystem | None = None,
    ) -> LoadedProject:
        from inspector.clients.gemini.project import GeminiProject

        return GeminiProject(cwd, env, options, scan, files)

    def advise(self, file: SentFile | SkippedFile, result: LoadResult) -> Advice:
        from inspector.clients.gemini.reasons import advise

        return advise(file, result)

    def first_prompt(self, result: LoadResult) -> FirstRequest:
        from inspector.clients.gemini.first_prompt import first_prompt

        return first_prompt(result)

    def user_paths(self, env: Environment) -> tuple[str, ...]:
        return (names.config_folder(env),)

    def sessions_folder(self, env: Environment) -> str:
        return os.path.join(names.config_folder(env), "tmp")

    def is_transcript(self, line: bytes) -> bool:
        header = decode_as(line, msgspec.json.Decoder(_Header))
        return bool(header.session_id and header.project_hash)

    def open_transcript(self, path: str) -> Source:
        from inspector.clients.gemini.chats.source import ChatSource

        return ChatSource(path)

    def comparable(self, text: str, kind: LayerKind) -> str:
        from inspector.clients.gemini.context_text import without_imports

        return without_imports(text).replace("\r\n", "\n").strip(names.SPACES)


CLIENT = GeminiCli()
