"""The quickest pass over a transcript: its replies and a few facts, for adding up spending."""

import os
import re
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from inspector.clients.claude_code.transcript.index import (
    SYNTHETIC,
    TITLE_TYPES,
    is_kept_reply,
    reply_usage,
)
from inspector.clients.claude_code.transcript.source import READ_BUFFER
from inspector.clients.claude_code.transcript.subagents import parent_transcript
from inspector.model.blocks import well_formed
from inspector.model.errors import InputError
from inspector.model.sessions import Reply
from inspector.model.timeline import Progress
from inspector.model.transcript_summary import TranscriptFacts, TranscriptSummary
from inspector.model.usage import Usage
from inspector.providers.pricing import billed_model
from inspector.util.filesystem import with_capital_drive
from inspector.util.json_input import (
    MAX_LINE,
    BadJson,
    Bookmark,
    LineCursor,
    decode_as,
    is_complete,
    is_cut_short,
    timestamp,
)
from inspector.util.storage import open_file

# Most of a transcript's bytes are in lines whose start shows that they hold nothing we need.
_IRRELEVANT = re.compile(
    rb'\{(?:"type":"(?!(?:assistant|api-request-route|[a-z]+-title|summary)")'
    rb'|"parentUuid":"[^"]*","isSidechain":\w+,(?:"\w+":"[^"\\]*",)*?(?:"type":"user"|"attachment":))'
)
_LINE_ENDS = (b"}\n", b"}\r\n")


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Raw = Raw()
    stop_reason: Any = "unstated"


class _Params(Struct):
    model: Any = None


class _Request(Struct):
    id: Any = None
    params: _Params | None = None


class _Line(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: Any = None
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    session_id: Any = None
    is_sidechain: bool | None = None
    message: _Message | str | None = None
    request_ref: str | None = None
    prompt_cache_requested: Any = None
    credential: Any = None


class _Place(Struct):
    """What the pass must remember to go on later."""

    cursor: Bookmark | None = None
    sidechain: bool | None = None  # of the file's own conversation
    title_rank: int = len(TITLE_TYPES)
    request_offset: int | None = None  # of the latest request record
    compacted_at: str | None = None


_LINE = msgspec.json.Decoder(_Line)
_REQUEST = msgspec.json.Decoder(_Request)


def summarize(
    path: str, earlier: TranscriptSummary | None, progress: Progress
) -> TranscriptSummary:
    """A transcript's summary. If the file has only grown since `earlier`, only the rest is read."""
    cursor = LineCursor(path)
    with open_file(path, READ_BUFFER) as file:
        place = msgspec.msgpack.decode(earlier.bookmark, type=_Place) if earlier else _Place()
        if not (place.cursor and cursor.resume(file, place.cursor)):
            earlier, place = None, _Place()
        scan = _Scan(path, earlier, place)
        if place.request_offset is not None:
            file.seek(place.request_offset)
            scan.last_request = file.readline()
        try:
            for offset, line in cursor.lines(file, progress):
                if not (scan.opened and _IRRELEVANT.match(line) and line.endswith(_LINE_ENDS)):
                    scan.take(offset, line, cursor.line_number)
                elif line.startswith(b'{"type":"api-request",'):
                    place.request_offset, scan.last_request = offset, line
            file.seek(cursor.offset)
            rest = file.readline(MAX_LINE)  # It may have been completed meanwhile.
            if rest.strip() and not (is_cut_short(rest) or is_complete(rest)):
                raise InputError("its last line is not one JSON object", path)
        except InputError as error:
            scan.note(stopped=f"{error.cause} (line {error.line})" if error.line else error.cause)
    place.cursor = cursor.bookmark()
    return TranscriptSummary(
        facts=scan.facts,
        replies=tuple(scan.replies.values()),
        inline_replies=tuple(scan.inline_replies.values()),
        extends_earlier=earlier is not None,
        bookmark=msgspec.msgpack.encode(place),
    )


class _Scan:
    """The replies and facts of the lines so far. It numbers turns as `TranscriptIndex` does."""

    def __init__(self, path: str, earlier: TranscriptSummary | None, place: _Place) -> None:
        earlier = earlier or TranscriptSummary(facts=TranscriptFacts(), replies=())
        self.facts = replace(earlier.facts, stopped=None)
        self.replies = {reply.id: reply for reply in earlier.replies}
        self.inline_replies = {reply.id: reply for reply in earlier.inline_replies}
        self.opened = bool(self.replies)  # until the opening facts are known, every line is decoded
        self.last_request = b""  # the latest request record, which is decoded only if need be
        self._path, self._place = path, place

    def note(self, **facts: Any) -> None:
        self.facts = replace(self.facts, **facts)

    def take(self, offset: int, line: bytes, number: int) -> None:
        try:
            self._take(decode_as(line, _LINE), offset, line)
        except BadJson:
            count, first = self.facts.malformed_lines, self.facts.first_malformed_line
            self.note(malformed_lines=count + 1, first_malformed_line=first or number)

    def _take(self, entry: _Line, offset: int, line: bytes) -> None:
        if not self.opened:
            self._take_opening(entry)
        if entry.type == "assistant" and isinstance(entry.message, _Message):
            self._take_reply(entry, entry.message, offset)
        elif entry.subtype == "compact_boundary":
            self._place.compacted_at = entry.timestamp
        elif entry.type == "api-request":
            self._place.request_offset, self.last_request = offset, line
        elif entry.type == "api-request-route":
            self.note(subscription=entry.credential == "login")
        elif entry.type in TITLE_TYPES[: self._place.title_rank + 1]:
            self._place.title_rank = TITLE_TYPES.index(entry.type)
            self.note(title_offset=offset)

    def _take_opening(self, entry: _Line) -> None:
        place = self._place
        if self.facts.created is None and (time := timestamp(entry.timestamp)):
            self.note(created=time.timestamp())
        if entry.type in ("user", "assistant", "attachment", "system"):
            if place.sidechain is None:
                place.sidechain = bool(entry.is_sidechain)
                session = entry.session_id if isinstance(entry.session_id, str) else None
                self.note(parent=parent_transcript(self._path, session))
            if self.facts.cwd is None and entry.cwd:
                self.note(cwd=with_capital_drive(well_formed(entry.cwd)))
            self.opened = bool(self.facts.cwd and self.facts.created)

    def _take_reply(self, entry: _Line, message: _Message, offset: int) -> None:
        if message.model == SYNTHETIC:
            return
        own = bool(entry.is_sidechain) == self._place.sidechain
        replies = self.replies if own else self.inline_replies
        key = message.id or entry.uuid or f"{self._path} {offset}"
        usage = reply_usage(bytes(message.usage), message.model, message.stop_reason is None)
        if is_kept_reply(usage, entry.timestamp, self._place.compacted_at):
            return
        if reply := replies.get(key):
            if usage and usage is not reply.usage:
                replies[key] = replace(reply, usage=usage)
            return
        ttl, time = entry.prompt_cache_requested, timestamp(entry.timestamp)
        model = self._billed_model(entry, message.model or "unknown")
        replies[key] = Reply(key, model, usage or Usage(), time, ttl if type(ttl) is str else None)
        if own and len(replies) == 1:
            self.note(forked=self._is_copy(entry, time))

    def _billed_model(self, entry: _Line, answered: str) -> str:
        if self.last_request and f'"{answered}"'.encode() not in self.last_request:
            request = decode_as(self.last_request, _REQUEST)
            asked = request.params and request.params.model
            if request.id == entry.request_ref and isinstance(asked, str):
                return billed_model(asked, answered)
        return answered

    def _is_copy(self, first: _Line, time: datetime | None) -> bool:
        """Whether the first reply was copied: it predates the file, or names what is not here."""
        own_id = os.path.splitext(os.path.basename(self.facts.parent or self._path))[0]
        return bool(
            (time and self.facts.created and time.timestamp() < self.facts.created)
            or (first.request_ref and not self.last_request)
            or first.session_id not in (None, own_id)
        )
