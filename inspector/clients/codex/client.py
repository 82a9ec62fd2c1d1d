"""Codex as a `Client`. Its parts are imported on first use, so that commands start fast."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw, Struct

from inspector.clients.base import LoadedProject, PublicNames
from inspector.clients.codex import CLIENT_ID, names
from inspector.clients.common.client import CommonClient
from inspector.clients.reasons import Advice, Reason
from inspector.model.environment import Environment, Options
from inspector.model.load_result import LoadResult, SentFile, SkippedFile
from inspector.model.parts import EditEffect, Label, Tier
from inspector.model.timeline import Source
from inspector.providers.openai import PROVIDER_ID
from inspector.util.filesystem import FileSystem
from inspector.util.json_input import decode_as

if TYPE_CHECKING:
    from inspector.clients.common.next_session import FirstRequest
    from inspector.clients.common.sessions import SessionStore


class _Row(Struct):
    type: object = None
    payload: Raw = Raw()


class Codex(CommonClient):
    """OpenAI's coding agent, Codex CLI."""

    id = CLIENT_ID
    provider_id = PROVIDER_ID
    terms = names.TERMS
    config_variable = names.HOME_VARIABLE
    file_phrases = ("agents.md instructions", "developer")
    tool_kinds = dict.fromkeys(("exec_command", "shell", "shell_command"), "command")

    @property
    def reasons(self) -> Mapping[str, Reason]:
        from inspector.clients.codex.reasons import REASONS

        return REASONS

    @property
    def public_names(self) -> PublicNames:
        from inspector.clients.codex.public_names import PUBLIC_NAMES

        return PUBLIC_NAMES

    @property
    def store(self) -> SessionStore:
        from inspector.clients.codex.rollout import store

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
        from inspector.clients.codex.project import CodexProject

        return CodexProject(cwd, env, options, scan, files)

    def advise(self, file: SentFile | SkippedFile, result: LoadResult) -> Advice:
        from inspector.clients.codex.reasons import advise

        return advise(file, result)

    def first_prompt(self, result: LoadResult) -> FirstRequest:
        from inspector.clients.codex.first_prompt import first_prompt

        return first_prompt(result)

    def user_paths(self, env: Environment) -> tuple[str, ...]:
        return (names.codex_home(env),)

    def sessions_folder(self, env: Environment) -> str:
        return os.path.join(names.codex_home(env), "sessions")

    def is_transcript(self, line: bytes) -> bool:
        row = decode_as(line, msgspec.json.Decoder(_Row))
        return row.type in ("session_meta", "response_item", "turn_context") and bool(row.payload)

    def open_transcript(self, path: str) -> Source:
        from inspector.clients.codex.rollout.source import RolloutSource

        return RolloutSource(path)

    def edit_effect(self, label: Label, tier: Tier, version: str | None) -> EditEffect:
        """Of the files, only the user's own reaches a running session."""
        is_own_file = label.file_kind == "user" and (label.file or "").endswith(names.OWN_NAMES)
        return "appended" if is_own_file else "frozen"


CLIENT = Codex()
