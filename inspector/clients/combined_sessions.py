"""The sessions of several clients in one list."""

from collections.abc import Iterator, Sequence

from inspector.clients.base import Client
from inspector.model.environment import Environment
from inspector.model.sessions import RecordedSession, SessionHead, newest_first
from inspector.model.timeline import Progress, no_progress
from inspector.model.watched import Watched


class CombinedSessions:
    """A `SessionFinder` that lists one project's sessions for each of several clients."""

    def __init__(self, clients: Sequence[Client], cwd: str, env: Environment) -> None:
        self._finders = [client.session_finder(cwd, env) for client in clients]

    def heads(self) -> Iterator[SessionHead]:
        for finder in self._finders:
            yield from finder.heads()

    def transcripts(self) -> Iterator[str]:
        for finder in self._finders:
            yield from finder.transcripts()

    def sessions(self, progress: Progress = no_progress) -> list[RecordedSession]:
        found = [session for finder in self._finders for session in finder.sessions(progress)]
        return newest_first(found)

    def subagents(self, transcript: str) -> tuple[RecordedSession, ...]:
        session = self.session(transcript)
        return session.subagents if session else ()

    def session(self, transcript: str) -> RecordedSession | None:
        return next(filter(None, (finder.session(transcript) for finder in self._finders)), None)

    def watched(self, sessions: Sequence[RecordedSession] = ()) -> Watched:
        watched = Watched()
        for finder in self._finders:
            watched |= finder.watched(sessions)
        return watched
