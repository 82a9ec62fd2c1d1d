"""A transcript as a timeline, followed as it grows."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from typing import BinaryIO
from weakref import WeakValueDictionary

from msgspec.structs import replace

from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.clients.claude_code.transcript.attachments import KnownTexts
from inspector.clients.claude_code.transcript.index import IndexedTurn, TranscriptIndex
from inspector.clients.claude_code.transcript.lines import Lines
from inspector.clients.claude_code.transcript.reconstructed import Reconstruction
from inspector.clients.claude_code.transcript.recorded import Recordings
from inspector.clients.claude_code.transcript.subagents import parent_transcript, read_head
from inspector.clients.section_patterns import registry_files
from inspector.model.errors import InputError
from inspector.model.request import Request
from inspector.model.timeline import TRANSCRIPT, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.util.formatting import pluralize
from inspector.util.json_input import BadJson, decode, skipped_lines_notice
from inspector.util.storage import MIB, open_file, read_bytes

# This indexes twice as fast as the default buffer.
READ_BUFFER = 120 * 1024
_IN_USE: WeakValueDictionary[str, TranscriptIndex] = WeakValueDictionary()


def shared_index(path: str, file: BinaryIO) -> TranscriptIndex:
    """An index of a whole transcript. That of an open source is reused, and read on to the end.

    Another thread may add rows to it later.
    """
    if index := _IN_USE.get(path):
        with index.lock:
            if index.cursor.still_valid(file):
                index.read(file, no_progress)
                return index
    index = TranscriptIndex(path)
    index.read(file, no_progress)
    _IN_USE[path] = index
    return index


class TranscriptSource(Source):
    """A transcript as a source, followed as it grows."""

    def __init__(self, path: str, max_turns: int | None = None) -> None:
        self._path = path
        self._max_turns = max_turns
        self._index = TranscriptIndex(path)
        self._turns: _Turns | None = None

    def read(self, progress: Progress = no_progress) -> Timeline:
        with open_file(self._path, READ_BUFFER) as file, self._index.lock:
            if not self._index.cursor.still_valid(file):
                self._index, self._turns = TranscriptIndex(self._path), None
            self._index.read(file, progress, self._max_turns)
            timeline = self._timeline()
        if self._max_turns is None:
            _IN_USE[self._path] = self._index
        return timeline

    def _timeline(self) -> Timeline:
        index = self._index
        registries = registry_files(index.cwd)
        if self._turns is None or not self._turns.requests:
            self._turns = _Turns(index, registries)
        self._turns.catch_up()
        agent, description = subagent_facts(self._path)
        return Timeline(
            kind=TRANSCRIPT,
            path=self._path,
            title=title_of(index, description) or os.path.basename(self._path),
            requests=tuple(self._turns.requests),
            cwd=index.cwd,
            agent=agent,
            subscription=index.subscription,
            notices=(
                *self._turns.segmenter.problems,
                *skipped_lines_notice(index.unreadable, "malformed"),
                *_inline_subagents_notice(len(index.inline_subagent_replies)),
            ),
            watched=Watched(frozenset((self._path, *registries))),
        )


class _Turns:
    """The requests of an index. Only those that new lines could alter are built again."""

    def __init__(self, index: TranscriptIndex, registries: Sequence[str]) -> None:
        lines = Lines(index.path)
        known = KnownTexts(index, lines)
        self.segmenter = ClaudeCodeSegmenter(registries, known)
        self.requests: list[Request] = []
        self._index = index
        self._recordings = Recordings(index, lines, known, self.segmenter)
        self._reconstruction = Reconstruction(self._recordings)
        self._prompts_seen = 0

    def catch_up(self) -> None:
        index = self._index
        self._recordings.catch_up()
        start = min(index.first_changed_turn, len(self.requests))
        if len(index.prompt_rows) > self._prompts_seen and start:
            # A new prompt snapshot tells of the last turn, and of earlier ones that lack tools.
            start -= self.requests[start - 1].provenance == "reconstructed"
            row = index.prompt_rows[max(self._prompts_seen - 1, 0)]
            since = bisect_left(index.turns, row, key=lambda turn: turn.rows[0])
            start = min([start, *(n for n in range(since, start) if self.requests[n].partial)])
        del self.requests[start:]
        self._prompts_seen = len(index.prompt_rows)
        for turn in index.turns[start:]:
            self.requests.append(self._request(turn))
        index.first_changed_turn = len(index.turns)

    def _request(self, turn: IndexedTurn) -> Request:
        recorded = self._index.records.get(turn.request_id or "")
        if recorded:
            request = self._recordings.request(recorded)
        else:
            request = self._reconstruction.request(turn, lambda t: self.requests[t.number].messages)
        resumed = turn.after_exit
        if recorded and recorded.record.keep == 0 and turn.number:
            # Only a new process starts its records afresh and yet sends the same first message.
            resumed |= request.messages.shared_length(self.requests[-1].messages) > 0
        return replace(
            request,
            usage=turn.usage,
            reply_id=turn.id,
            miss_reason=turn.miss_reason,
            compacted=turn.compacted,
            results_cleared=turn.results_cleared,
            resumed=resumed,
            reads=turn.reads,
        )


def _inline_subagents_notice(replies: int) -> list[str]:
    count = pluralize(replies, "reply", "replies")
    said = f"This file also contains {count} of subagents, which the turns and the cost leave out."
    return [said] if replies else []


def title_of(index: TranscriptIndex, description: str | None) -> str | None:
    """A transcript's title. A forked skill has no task or prompt, so its session names it."""
    if own := description or index.title:
        return own
    parent = parent_transcript(index.path, index.session_id)
    title = read_head(parent).title if parent else None
    return title and f"Subagent of “{title}”"


def subagent_facts(transcript: str) -> tuple[str | None, str | None]:
    """A subagent's type and task, from the file beside its transcript; else two Nones."""
    in_folder = "subagents" in transcript.split(os.sep)[-4:-1]
    if not (in_folder or os.path.basename(transcript).startswith("agent-")):
        return None, None
    try:
        meta = decode(read_bytes(os.path.splitext(transcript)[0] + ".meta.json", MIB))
    except (InputError, BadJson):
        meta = None
    match meta:
        case {"agentType": str(agent), "description": str(description)}:
            return agent, f"{agent}: {description}"
        case {"agentType": str(agent)}:
            return agent, None
    return "subagent", None
