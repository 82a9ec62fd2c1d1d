"""Find the few rows of a transcript that tell of extensions."""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import BinaryIO

from inspector.clients.claude_code.transcript.index import Extent, TranscriptIndex
from inspector.clients.claude_code.transcript.source import shared_index
from inspector.model.blocks import Json, as_object
from inspector.util.json_input import BadJson, decode
from inspector.util.storage import open_file

_RELEVANT = re.compile(
    rb'"type": ?"(?:hook_|async_hook_|skill_listing|agent_listing|mcp_instr|deferred_tools_delta'
    rb"|output_style_)"
    rb'|"name": ?"(?:Skill"|Agent"|Task"|mcp__)|<command-name>|stop_hook_summary| hook error: \['
)
_LONGEST_USER_ROW = 20_000  # a longer one is a tool's output, and need not be read


class _Scan:
    """The places of one transcript's relevant rows. Asked again, it reads only what is new."""

    def __init__(self, transcript: str) -> None:
        self._lock = threading.Lock()
        self._start(TranscriptIndex(transcript))

    def _start(self, index: TranscriptIndex) -> None:
        self._index = index
        self._found: list[tuple[int, Extent]] = []
        self._rows_seen = self._turn = 0

    def places(self, file: BinaryIO) -> list[tuple[int, Extent]]:
        with self._lock:
            if (index := shared_index(self._index.path, file)) is not self._index:
                self._start(index)
            rows = index.rows[self._rows_seen :]
            for row in rows:
                if row.type == "assistant" and (reply := index.turn_of.get(row.subject or "")):
                    self._turn = reply.number + 1
                is_output = row.type == "user" and row.length > _LONGEST_USER_ROW
                if not is_output and row.subject != "prompt_snapshot":
                    file.seek(row.offset)
                    if _RELEVANT.search(file.read(row.length)):
                        self._found.append((self._turn, row.extent))
            self._rows_seen += len(rows)
            return list(self._found)


# The window asks again each time that the open session grows.
_scan_of = lru_cache(maxsize=1)(_Scan)


def relevant_rows(transcript: str, last_turn: int | None) -> Iterator[tuple[int, Json]]:
    """The rows that may tell of an extension, each with the number of replies so far."""
    with open_file(transcript) as file:
        for turn, (offset, length) in _scan_of(transcript).places(file):
            if last_turn is not None and turn > last_turn:
                return
            file.seek(offset)
            with suppress(BadJson):
                yield turn, as_object(decode(file.read(length)))
