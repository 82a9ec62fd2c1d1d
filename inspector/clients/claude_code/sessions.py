"""The sessions of a project, and the projects that Claude Code has been used in."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from inspector.clients.claude_code.locations import chosen_folder_name, folder_name, projects_folder
from inspector.clients.claude_code.transcript.index import IndexedTurn, TranscriptIndex
from inspector.clients.claude_code.transcript.source import READ_BUFFER, subagent_facts, title_of
from inspector.clients.claude_code.transcript.subagents import SubagentsBeside, read_head
from inspector.model.environment import Environment
from inspector.model.errors import InputError
from inspector.model.sessions import (
    KnownProject,
    RecordedSession,
    Reply,
    SessionHead,
    in_starting_order,
    newest_first,
)
from inspector.model.timeline import Progress, no_progress
from inspector.model.usage import Usage
from inspector.model.watched import Watched
from inspector.providers.pricing import billed_model
from inspector.util.git_checkout import project_roots
from inspector.util.json_input import timestamp
from inspector.util.storage import open_file

_NAME_PREFIX = 200  # Longer folder names end in a checksum, so only this much is shared.
_INDEXES_KEPT = 4


class ClaudeCodeSessions:
    """Lists a folder's sessions, with those of its subfolders and worktrees.

    Asked again, it reads only what has changed.
    """

    def __init__(self, cwd: str, env: Environment) -> None:
        self._cwd = cwd
        self._env = env
        self._summaries: dict[str, tuple[tuple[int, int], RecordedSession | None]] = {}
        self._growing: dict[str, TranscriptIndex] = {}
        self._heads: dict[str, TranscriptIndex] = {}
        self._beside = SubagentsBeside()

    def folders(self) -> list[str]:
        """The folders that may hold the project's transcripts."""
        roots = project_roots(self._cwd, self._env)
        names = [folder_name(root)[:_NAME_PREFIX] for root in roots]
        # An editor may start Claude Code in `c:\`, where a terminal starts it in `C:\`.
        starts = tuple(name.lower() for name in (*names, chosen_folder_name(self._env)) if name)
        folders = _entries(projects_folder(self._env))
        return [folder.path for folder in folders if folder.name.lower().startswith(starts)]

    def watched(self, sessions: Sequence[RecordedSession] = ()) -> Watched:
        # Only the newest sessions are likely to start more subagents.
        subagents = (os.path.splitext(one.transcript)[0] + "/subagents" for one in sessions[:3])
        projects = projects_folder(self._env)
        own = os.path.join(projects, chosen_folder_name(self._env) or folder_name(self._cwd))
        return Watched(folders=frozenset((projects, own, *self.folders(), *subagents)))

    def heads(self) -> Iterator[SessionHead]:
        """Each transcript, last written first, indexed only as far as its first turn."""
        for head in self._own_heads():
            if head.turns and head.cwd:
                started, version = timestamp(head.started), head.turns[0].version
                yield SessionHead(head.path, head.cwd, started, head.interactive, version)

    def transcripts(self) -> Iterator[str]:
        return (head.path for head in self._own_heads())

    def _own_heads(self) -> Iterator[TranscriptIndex]:
        roots = project_roots(self._cwd, self._env)
        for path in _newest_first([p for f in self.folders() for p in _transcripts(f)]):
            head = self._heads.get(path)
            if head is None or not head.turns:
                head = self._heads[path] = read_head(path)
            # Folder names collide, so only the rows can say where a session was started.
            if head.cwd and any(_within(head.cwd, root) for root in roots):
                yield head

    def sessions(self, progress: Progress = no_progress) -> list[RecordedSession]:
        """The sessions, newest first. A session that got no reply is left out."""
        paths = list(self.transcripts())
        found = []
        for done, path in enumerate(paths):
            progress(done, len(paths))
            if session := self.session(path):
                found.append(session)
        return newest_first(found)

    def session(self, transcript: str) -> RecordedSession | None:
        """One session with its subagents."""
        session = self._summary(transcript)
        if session is None:
            return self._forked_only(transcript)
        return replace(session, subagents=self.subagents(transcript))

    def _forked_only(self, transcript: str) -> RecordedSession | None:
        """A session that only ran forked skills has no turn, so its first fork stands for it."""
        forks = self.subagents(transcript)
        if not forks:
            return None
        name, title = Path(transcript).stem, read_head(transcript).title or forks[0].title
        return replace(forks[0], id=name, title=title, agent=None, subagents=forks[1:])

    def subagents(self, transcript: str) -> tuple[RecordedSession, ...]:
        """A session's subagents. This does not index the session's own transcript."""
        in_folder = Path(os.path.splitext(transcript)[0], "subagents").rglob("agent-*.jsonl")
        files = [*in_folder, *self._beside.of(transcript)]
        return in_starting_order(filter(None, (self._summary(str(file)) for file in files)))

    def _summary(self, path: str) -> RecordedSession | None:
        try:
            status = os.stat(path)
            stamp = (status.st_size, status.st_mtime_ns)
            if path not in self._summaries or self._summaries[path][0] != stamp:
                self._summaries[path] = (stamp, _summarise(self._indexed(path)))
        except (OSError, InputError):
            return None
        return self._summaries[path][1]

    def _indexed(self, path: str) -> TranscriptIndex:
        index = self._growing.pop(path, None)
        with open_file(path, READ_BUFFER) as file:
            if index is None or not index.cursor.still_valid(file):
                index = TranscriptIndex(path)
            index.read(file, no_progress)
        if path in self._summaries or not self._summaries:
            self._growing[path] = index
            if len(self._growing) > _INDEXES_KEPT:
                del self._growing[next(iter(self._growing))]
        return index


def known_projects(env: Environment) -> list[KnownProject]:
    """The projects that still exist, last used first."""
    projects = []
    for folder in _entries(projects_folder(env)):
        paths = _newest_first(_transcripts(folder.path))
        cwd = next(filter(None, (read_head(path).cwd for path in paths)), None)
        if cwd and os.path.isdir(cwd):
            updated = datetime.fromtimestamp(_modified(paths[0]), UTC)
            projects.append(KnownProject(cwd, len(paths), updated))
    return sorted(projects, key=lambda project: project.updated, reverse=True)


def _summarise(index: TranscriptIndex) -> RecordedSession | None:
    if not index.turns:
        return None
    agent, description = subagent_facts(index.path)
    name = Path(index.path).stem
    return RecordedSession(
        id=name,
        transcript=index.path,
        title=title_of(index, description) or name,
        cwd=index.cwd,
        started=timestamp(index.started),
        updated=timestamp(index.updated),
        replies=tuple(_reply(index, turn) for turn in index.turns),
        interactive=index.interactive,
        subscription=index.subscription,
        client_version=index.turns[-1].version,
        agent=agent,
    )


def _reply(index: TranscriptIndex, turn: IndexedTurn) -> Reply:
    recorded, usage = index.records.get(turn.request_id or ""), turn.usage or Usage()
    asked = recorded and recorded.record.model
    model = billed_model(asked, usage.model) if asked else turn.model
    return Reply(turn.id, model, usage, timestamp(turn.time), turn.ttl)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _transcripts(folder: str) -> list[str]:
    # Old clients kept their subagents' files beside the sessions.
    entries = _entries(folder)
    return [
        e.path for e in entries if e.name.endswith(".jsonl") and not e.name.startswith("agent-")
    ]


def _newest_first(paths: list[str]) -> list[str]:
    return sorted(paths, key=_modified, reverse=True)


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def _within(path: str, folder: str) -> bool:
    return Path(path).is_relative_to(folder)
