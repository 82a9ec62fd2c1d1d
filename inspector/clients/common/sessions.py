"""Listing and summarizing sessions, for a client that only says where its session files are."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.base import Client
from inspector.clients.summaries import TimelineSummarizer, replies_of
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.sessions import (
    KnownProject,
    RecordedSession,
    SessionHead,
    in_starting_order,
    newest_first,
)
from inspector.model.timeline import Progress, Source, no_progress
from inspector.model.transcript_summary import TranscriptSummary
from inspector.model.watched import Watched
from inspector.util.filesystem import is_inside
from inspector.util.formatting import one_line
from inspector.util.git_checkout import project_roots
from inspector.util.secrets import mask_secrets
from inspector.util.storage import Stamp, open_file, stamp

_LONGEST_TITLE = 200
_SOURCES_KEPT = 4


class SessionFile(Struct, frozen=True, kw_only=True):
    """What the name and the start of a session's file say of it."""

    path: str
    id: str
    cwd: str | None
    started: datetime | None
    parent: str | None = None  # for a subagent: the id of the session that it belongs to
    interactive: bool = True
    client_version: str | None = None


class SessionStore(Protocol):
    """Where a client keeps its sessions. A module can implement this."""

    REPLY_MARK: bytes  # is in every file that holds a reply

    def session_files(self, env: Environment, roots: Sequence[str]) -> list[SessionFile]:
        """One file for each conversation. Those outside `roots`, if any, may be left out."""

    def session_file(self, path: str) -> SessionFile | None:
        """None if the path is no session file of this client's."""

    def parent_file(self, subagent: SessionFile) -> str | None: ...

    def watched(self, env: Environment, cwd: str, files: Sequence[SessionFile]) -> Watched: ...


def session_title(prompt: str) -> str:
    """A title shows in lists and screenshots, so it holds no key that was pasted in."""
    return one_line(mask_secrets(prompt[:1000]), _LONGEST_TITLE)


def files_in(store: SessionStore, env: Environment, project: str | None) -> list[SessionFile]:
    """The files of a project, or of all for None, last written first."""
    roots = project_roots(project, env) if project else []
    files = [
        file
        for file in store.session_files(env, roots)
        if project is None or (file.cwd and any(is_inside(file.cwd, root) for root in roots))
    ]
    return sorted(files, key=lambda file: stamp(file.path) or (), reverse=True)


def known_projects(store: SessionStore, env: Environment) -> list[KnownProject]:
    by_folder = defaultdict(list)
    for file in files_in(store, env, None):
        if file.cwd and not file.parent and (written := stamp(file.path)):
            by_folder[file.cwd].append(datetime.fromtimestamp(written[0] / 1e9, UTC))
    return [
        KnownProject(folder, len(times), times[0])
        for folder, times in by_folder.items()
        if os.path.isdir(folder)
    ]


class StoredSessions:
    """A `SessionFinder` over a `SessionStore`. Asked again, it reads only what has changed."""

    def __init__(self, client: Client, store: SessionStore, cwd: str, env: Environment) -> None:
        self._client, self._store, self._cwd, self._env = client, store, cwd, env
        self._files: list[SessionFile] = []
        self._summaries: dict[str, tuple[Stamp, RecordedSession | None]] = {}
        self._growing: dict[str, Source] = {}

    def _list(self) -> list[SessionFile]:
        self._files = files_in(self._store, self._env, self._cwd)
        return [file for file in self._files if not file.parent]

    def heads(self) -> Iterator[SessionHead]:
        for file in filter(self._has_reply, self._list()):
            cwd = file.cwd or self._cwd
            yield SessionHead(file.path, cwd, file.started, file.interactive, file.client_version)

    def _has_reply(self, file: SessionFile) -> bool:
        try:
            with open_file(file.path) as lines:
                return any(self._store.REPLY_MARK in line for line in lines)
        except InputError:
            return False

    def sessions(self, progress: Progress = no_progress) -> list[RecordedSession]:
        files, found = self._list(), []
        for done, file in enumerate(files):
            progress(done, len(files))
            if session := self._with_subagents(file):
                found.append(session)
        return newest_first(found)

    def subagents(self, transcript: str) -> tuple[RecordedSession, ...]:
        session = self.session(transcript)
        return session.subagents if session else ()

    def transcripts(self) -> Iterator[str]:
        return (head.path for head in self.heads())

    def session(self, transcript: str) -> RecordedSession | None:
        if not (file := self._store.session_file(transcript)):
            return None
        self._list()
        return self._with_subagents(file)

    def watched(self, sessions: Sequence[RecordedSession] = ()) -> Watched:
        return self._store.watched(self._env, self._cwd, self._files)

    def _with_subagents(self, file: SessionFile) -> RecordedSession | None:
        if not (session := self._summary(file)):
            return None
        own = (self._summary(other) for other in self._files if other.parent == file.id)
        return replace(session, subagents=in_starting_order(filter(None, own)))

    def _summary(self, file: SessionFile) -> RecordedSession | None:
        path, now = file.path, stamp(file.path)
        if path not in self._summaries or self._summaries[path][0] != now:
            source = self._growing.pop(path, None) or self._client.open_transcript(path)
            if path in self._summaries:
                self._growing = dict([*self._growing.items(), (path, source)][-_SOURCES_KEPT:])
            self._summaries[path] = now, self._read(file, source)
        return self._summaries[path][1]

    def _read(self, file: SessionFile, source: Source) -> RecordedSession | None:
        try:
            timeline = source.read()
        except InputError:
            return None
        if not timeline.requests:
            return None
        return RecordedSession(
            id=file.id,
            transcript=file.path,
            title=timeline.title,
            cwd=file.cwd,
            started=timeline.requests[0].time or file.started,
            updated=timeline.requests[-1].time,
            replies=replies_of(timeline),
            interactive=file.interactive,
            subscription=timeline.subscription,
            client_version=file.client_version,
            client=self._client.id,
            agent=timeline.agent,
        )


class StoredSummarizer(TimelineSummarizer):
    """A `Summarizer` over a `SessionStore`, which knows each file's id and its parent."""

    def __init__(self, client: Client, store: SessionStore) -> None:
        super().__init__(client)
        self._store = store

    def transcripts(self, env: Environment, project: str | None) -> list[str]:
        return [file.path for file in files_in(self._store, env, project)]

    def summarize(
        self, path: str, earlier: TranscriptSummary | None, progress: Progress
    ) -> TranscriptSummary:
        summary = super().summarize(path, earlier, progress)
        if not (file := self._store.session_file(path)):
            return summary
        parent = self._store.parent_file(file) if file.parent else None
        facts = replace(summary.facts, session_id=file.parent or file.id, parent=parent)
        return replace(summary, facts=facts)
