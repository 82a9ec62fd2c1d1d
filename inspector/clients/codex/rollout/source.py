"""A Codex session as a timeline, followed as it grows."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from inspector.clients.codex.rollout import store
from inspector.clients.codex.rollout.index import InputItem, RolloutEvent, RolloutIndex, SessionMeta
from inspector.clients.codex.rollout.parts import ItemReader
from inspector.clients.codex.rollout.replay import Replay
from inspector.clients.common.sessions import session_title
from inspector.model.blocks import as_object
from inspector.model.timeline import TRANSCRIPT, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.util.json_input import skipped_lines_notice
from inspector.util.storage import open_file

_READ_BUFFER = 120 * 1024
_MISSING_BASE = (
    "This session continues another one whose file was not found, so the earlier part of the "
    "conversation is not shown."
)


class RolloutSource(Source):
    """A rollout as a source. A rewound session has several, and any of them opens it all."""

    def __init__(self, path: str) -> None:
        self._path, self._home = path, store.home_of(path)
        self._indexes: dict[str, RolloutIndex] = {}
        self._own: list[RolloutIndex] = []
        self._followed = 0  # the events of the last file that the replay has seen
        self._lacks_base = False
        self._reader = ItemReader(None, None)
        self._replay = Replay(self._reader)

    def read(self, progress: Progress = no_progress) -> Timeline:
        rollouts = store.rollouts_beside(self._path)
        paths = store.files_of_session(self._path, rollouts)
        own = [self._index(path, progress) for path in paths]
        if own != self._own or not self._replay.requests:
            self._start_again(own, rollouts, progress)
        for _, event in own[-1].events[self._followed :]:
            self._replay.follow(event, is_own=True)
        self._followed = len(own[-1].events)
        meta = own[-1].meta or SessionMeta()
        agent = _agent(meta)
        return Timeline(
            kind=TRANSCRIPT,
            path=self._path,
            title=self._title(meta, agent),
            requests=tuple(self._replay.requests),
            cwd=meta.cwd,
            agent=agent,
            subscription=any(index.subscription for index in own),
            notices=(
                *([_MISSING_BASE] if self._lacks_base else []),
                *(said for one in own for said in skipped_lines_notice(one.malformed, "malformed")),
            ),
            watched=Watched(frozenset(paths)),
        )

    def _index(self, path: str, progress: Progress) -> RolloutIndex:
        with open_file(path, _READ_BUFFER) as file:
            if path not in self._indexes or not self._indexes[path].cursor.still_valid(file):
                self._indexes[path] = RolloutIndex(path)
            self._indexes[path].read(file, progress)
        return self._indexes[path]

    def _start_again(
        self, own: list[RolloutIndex], rollouts: list[str], progress: Progress
    ) -> None:
        """Follow all that comes before the last file's own events."""
        self._own, self._followed, self._lacks_base = [], 0, False
        self._reader = ItemReader(own[-1].meta.cwd if own[-1].meta else None, self._home)
        self._replay = replay = Replay(self._reader)
        for index in own:
            inherited, meta = (
                self._inherited(index, rollouts, progress),
                index.meta or SessionMeta(),
            )
            # Without its start, a request is shown to have no recorded prompt at all.
            replay.begin(replace(meta, base_instructions=None) if self._lacks_base else meta)
            for event in inherited:
                replay.follow(event, is_own=False)
            for _, event in index.events if index is not own[-1] else ():
                replay.follow(event, is_own=True)
        self._own = own

    def _inherited(
        self, index: RolloutIndex, rollouts: list[str], progress: Progress
    ) -> list[RolloutEvent]:
        """The events from which a fork or a rewind goes on. Their file may have a base too."""
        events: list[RolloutEvent] = []
        seen, end = {index.path}, float("inf")
        while base := index.meta and index.meta.history_base:
            named = (path for path in rollouts if path.endswith(f"{base.thread_id}.jsonl"))
            if not (path := next((path for path in named if path not in seen), None)):
                self._lacks_base = True
                break
            seen.add(path)
            index, end = self._index(path, progress), min(end, base.end_ordinal_exclusive)
            events[:0] = (event for ordinal, event in index.events if ordinal < end)
        return events

    def _title(self, meta: SessionMeta, agent: str | None) -> str:
        given = self._home and store.given_title(self._home, meta.id)
        title = given or (agent and f"Subagent {agent}") or next(self._prompts(), None)
        return session_title(title or os.path.basename(self._path))

    def _prompts(self) -> Iterator[str]:
        """What the user typed, without loading the messages that Codex adds."""
        for _, item in self._own[0].events:
            if isinstance(item, InputItem) and item.role == "user":
                yield from self._reader.typed_texts(item)


def _agent(meta: SessionMeta) -> str | None:
    if "subagent" not in as_object(meta.source):
        return None
    return (meta.agent_path or "").rpartition("/")[2] or "subagent"
