"""A Gemini CLI session as a timeline, followed as it grows."""

import json
import os
from typing import BinaryIO

from inspector.clients.common.sessions import session_title
from inspector.clients.gemini.chats import store
from inspector.clients.gemini.chats.replay import Replay
from inspector.model.blocks import Json, as_object, well_formed
from inspector.model.errors import InputError
from inspector.model.timeline import TRANSCRIPT, Progress, Source, Timeline, no_progress
from inspector.model.watched import Watched
from inspector.util.json_input import (
    BOM,
    MAX_DOCUMENT,
    MAX_LINE,
    BadJson,
    LineCursor,
    decode,
    is_complete,
    skipped_lines_notice,
)
from inspector.util.storage import open_file, read_bytes


class ChatSource(Source):
    """A session file as a source: lines that change its messages, or else one older object."""

    def __init__(self, path: str) -> None:
        self._path, self._cwd = path, store.cwd_of(path)
        self._start_again()

    def _start_again(self) -> None:
        self._cursor, self._replay = LineCursor(self._path), Replay(self._cwd)
        self._malformed: list[int] = []

    def read(self, progress: Progress = no_progress) -> Timeline:
        with open_file(self._path) as file:
            first = file.readline(MAX_LINE).removeprefix(BOM)
            if first.strip() and not is_complete(first):
                self._read_object()
            else:
                self._read_lines(file, progress)
        replay = self._replay
        summary = replay.header.get("summary")
        title = (summary if isinstance(summary, str) else None) or replay.first_prompt
        return Timeline(
            kind=TRANSCRIPT,
            path=self._path,
            title=session_title(title or os.path.basename(self._path)),
            requests=tuple(replay.requests),
            cwd=self._cwd,
            agent="subagent" if replay.header.get("kind") == "subagent" else None,
            notices=tuple(skipped_lines_notice(self._malformed, "malformed")),
            watched=Watched(frozenset((self._path,))),
        )

    def _read_lines(self, file: BinaryIO, progress: Progress) -> None:
        if not self._cursor.still_valid(file):
            self._start_again()
        for _, line in self._cursor.lines(file, progress):
            try:
                self._replay.follow(_row(line))
            except BadJson:
                self._malformed.append(self._cursor.line_number)

    def _read_object(self) -> None:
        self._start_again()
        try:
            self._replay.follow(_row(read_bytes(self._path, MAX_DOCUMENT)))
        except BadJson as error:
            raise InputError(str(error), self._path) from error


def _row(raw: bytes) -> Json:
    """A row in which no string holds a lone surrogate, so that it can be hashed and shown."""
    row = as_object(decode(raw.removeprefix(BOM)))
    if b"\\ud" not in raw.lower():
        return row
    return as_object(json.loads(well_formed(json.dumps(row, ensure_ascii=False))))
