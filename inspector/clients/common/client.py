"""The base of a client that is built from the common parts.

Every command imports every client, so all else is imported on first use.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from inspector.clients.base import Client, SessionFinder
from inspector.clients.summaries import Summarizer
from inspector.model.environment import Environment, Options
from inspector.model.load_result import LoadResult
from inspector.model.sessions import KnownProject
from inspector.model.timeline import Source

if TYPE_CHECKING:
    from inspector.clients.common.next_session import FirstRequest
    from inspector.clients.common.sessions import SessionStore


class CommonClient(Client):
    """A `Client` whose sessions are listed from a `SessionStore`, with typical layers to come."""

    reloads_at_compaction = False

    @property
    @abstractmethod
    def store(self) -> SessionStore: ...

    @abstractmethod
    def first_prompt(self, result: LoadResult) -> FirstRequest:
        """The first request of a session that is sent these files."""

    def next_session(self, cwd: str, env: Environment, options: Options) -> Source:
        from inspector.clients.common.next_session import NextSession

        return NextSession(self, self.first_prompt, cwd, env, options)

    def session_finder(self, cwd: str, env: Environment) -> SessionFinder:
        from inspector.clients.common.sessions import StoredSessions

        return StoredSessions(self, self.store, cwd, env)

    def known_projects(self, env: Environment) -> list[KnownProject]:
        from inspector.clients.common.sessions import known_projects

        return known_projects(self.store, env)

    @property
    def summaries(self) -> Summarizer:
        from inspector.clients.common.sessions import StoredSummarizer

        return StoredSummarizer(self, self.store)
