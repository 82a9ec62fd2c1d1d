"""The optional part of a client that knows its skills, subagents, hooks, styles and servers."""

from collections.abc import Sequence
from typing import Protocol

from inspector.clients.reasons import Advice, PathFormatter
from inspector.model.extensions import Extension, ListEntry
from inspector.model.findings import Severity
from inspector.model.layers import Layer
from inspector.model.request import Request
from inspector.model.watched import Watched


class ProjectExtensions(Protocol):
    """One prediction of a project's extensions."""

    items: tuple[Extension, ...]

    @property
    def watched(self) -> Watched: ...

    def at(self, path: str) -> Sequence[Extension]:
        """Those that any file defines, or is meant to define."""

    def searched_files(self) -> list[str]:
        """The Markdown files of extensions, with those that lie beside them."""


class ExtensionSupport(Protocol):
    """What a client can say of any extension, whether it is predicted, recorded or saved."""

    PUBLIC_WORDS: frozenset[str]  # its reason codes, scopes and events, which redaction keeps

    def reason_title(self, code: str) -> str: ...

    def severity(self, extension: Extension) -> Severity | None:
        """How bad its cause is. None for the user's own choice, or the usual course."""

    def advise(self, extension: Extension, paths: PathFormatter) -> Advice: ...

    def facts(self, extension: Extension, paths: PathFormatter) -> list[tuple[str, str]]:
        """Labelled details, such as what a hook can pass on or what a subagent receives."""

    def with_record(
        self, predicted: Sequence[Extension], transcript: str, turn: int | None = None
    ) -> list[Extension]:
        """The extensions as a session's record shows them, up to a turn. The record wins."""

    def with_servers(self, extensions: Sequence[Extension], request: Request) -> list[Extension]:
        """The same, with each server's `entry` set to all that this request holds of it."""

    def entries(self, layer: Layer) -> list[ListEntry]:
        """The entries of a list of skills or subagents; none for any other layer."""

    def lost_hook_output(self, transcript: str) -> list[tuple[Extension, str]]:
        """What hooks printed in a session that did not all reach the model, with each hook."""
