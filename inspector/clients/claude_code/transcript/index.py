"""One forward pass over a transcript that keeps offsets and small facts, and no text."""

import re
import threading
from datetime import datetime
from functools import lru_cache
from sys import intern
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from inspector.model.blocks import Json, positions, well_formed
from inspector.model.parts import TIERS
from inspector.model.request import Marker
from inspector.model.timeline import Progress
from inspector.model.usage import Usage
from inspector.providers.anthropic.usage import parse_usage
from inspector.providers.anthropic.wire import cleared_results
from inspector.util.filesystem import with_capital_drive
from inspector.util.json_input import BadJson, LineCursor, decode_as, timestamp
from inspector.util.secrets import mask_secrets

Extent = tuple[int, int]  # a line's offset and length

SYNTHETIC = "<synthetic>"  # the model of an error notice, which no request answered
# Versions that write no `cost-state` row on exit still record the command.
_EXITS = ("<command-name>/exit<", "<command-name>/quit<")
# A typed skill or command. Those that send no prompt, such as /clear, start with their name.
_PROMPT_COMMAND = re.compile(
    r"<command-message>[^<]*</command-message>\s*<command-name>([^<]+)</command-name>"
    r"(?:\s*<command-args>((?s:.*))</command-args>)?"
)
_FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit")
TITLE_TYPES = ("custom-title", "ai-title", "summary")  # the best first
_TITLE_RANKS = (*TITLE_TYPES, "prompt")
# Tool results are most of a transcript's bytes, and their first few say all that we index.
_LONG_LINE = 2048
_RESULT_HEAD = re.compile(
    rb'\{"parentUuid":"[^"]*","isSidechain":(true|false),(?:"\w+":"[^"\\]*",)*?"type":"user",'
    rb'"message":\{"role":"user","content":\[\{(?:"tool_use_id":"[^"]*",)?"type":"tool_result"'
)


class _Input(Struct, gc=False):
    file_path: Any = None


class _Block(Struct, gc=False):
    type: str | None = None
    name: Any = None
    text: Any = None
    input: _Input | str | list[Any] | None = None


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[_Block] | None = None
    usage: Raw = Raw()
    diagnostics: Any = None
    context_management: Any = None
    stop_reason: Any = "unstated"  # null in a row written while the reply was still arriving


class _Attachment(Struct, gc=False):
    type: str = ""


class _Line(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str | None = None
    session_id: Any = None
    timestamp: str | None = None
    cwd: str | None = None
    version: str | None = None
    entrypoint: str | None = None
    is_sidechain: bool | None = None
    # What `--output-format stream-json` prints marks a subagent's rows with this instead.
    parent_call: Any = msgspec.field(default=None, name="parent_tool_use_id")
    is_meta: bool | None = None
    is_compact_summary: Any = None
    message: _Message | str | None = None
    request_ref: str | None = None
    prompt_cache_requested: Any = None
    effort: Any = None
    attachment: _Attachment | None = None
    subtype: str | None = None
    content: Raw = Raw()
    hash: str | None = None
    shape_hash: str | None = None
    credential: Any = None
    custom_title: Any = None
    ai_title: Any = None
    summary: Any = None


class _RecordLine(Struct, rename="camel", gc=False):
    """An `api-request` line."""

    id: str
    shape_hash: str
    params: Raw
    timestamp: str | None = None
    version: str | None = None
    base: str | None = None
    keep: int = 0
    tail: tuple[str, ...] = ()
    cache_control: list[Raw] = []
    request_digest: str | None = None


class RequestRecord(Struct, gc=False):
    """What is kept of an `api-request` line. The values that records repeat are shared."""

    id: str
    shape_hash: str
    model: str | None
    params: Json  # apart from the model
    time: datetime | None
    version: str | None
    base: str | None
    keep: int
    tail: tuple[str, ...]
    markers: tuple[Marker, ...]
    digest_hash: int  # Python's hash of the request's digest, which takes less memory


class TranscriptRow(Struct, gc=False):
    """A line that is part of the conversation."""

    offset: int
    length: int
    type: str
    subject: str | None = None  # the reply's id, the attachment's type or the system subtype
    block_types: tuple[str | None, ...] = ()

    @property
    def extent(self) -> Extent:
        return self.offset, self.length


class RecordedRequest(Struct, gc=False):
    """A request's record, and the rows that were written just before it."""

    record: RequestRecord
    rows_since: int  # the rows from here …
    rows_before: int  # … to here were written between the request before and this one


class IndexedTurn(Struct, kw_only=True, gc=False):
    """One reply, which the client writes as a row per block."""

    id: str
    number: int  # from 0
    model: str
    rows: tuple[int, ...]
    request_id: str | None
    ttl: str | None
    time: str | None
    version: str | None
    effort: str | None
    compacted: bool
    results_cleared: bool
    after_exit: bool
    usage: Usage | None = None
    miss_reason: Json | None = None
    reads: tuple[str, ...] = ()


_ANY = msgspec.json.Decoder()
_LINE = msgspec.json.Decoder(_Line)
_RECORD = msgspec.json.Decoder(_RecordLine)
_OBJECT = msgspec.json.Decoder(Json)
_MARKER = msgspec.json.Decoder(Marker)


class TranscriptIndex:
    """The offsets of a transcript's rows, records and turns."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.cursor = LineCursor(path)
        self.lock = threading.Lock()  # for reading on, since an index may be shared
        self.rows: list[TranscriptRow] = []
        self.records: dict[str, RecordedRequest] = {}
        self.shapes: dict[str, Extent] = {}
        self.blobs: dict[str, tuple[Extent, int]] = {}  # with its lookback positions
        self.prompt_rows: list[int] = []
        self.turns: list[IndexedTurn] = []
        self.turn_of: dict[str, IndexedTurn] = {}
        self.kept_replies: set[str] = set()  # see `is_kept_reply`; they are not turns
        self.first_changed_turn = 0  # since the reader last reset it
        self.unreadable: list[int] = []  # line numbers
        self.inline_subagent_replies: set[str | None] = set()
        self.session_id: str | None = None
        self.cwd: str | None = None
        self.started: str | None = None
        self.updated: str | None = None
        self.interactive = False
        self.subscription = False
        self._titles: dict[str, str] = {}
        self._sidechain: bool | None = None
        self._compacted = self._cleared = self._exited = False
        self._compacted_at: str | None = None
        self._rows_at_last_request = 0

    @property
    def title(self) -> str | None:
        return next((self._titles[rank] for rank in _TITLE_RANKS if rank in self._titles), None)

    def read(self, file: BinaryIO, progress: Progress, max_turns: int | None = None) -> None:
        """Take in the lines that are new, or as many as hold `max_turns` turns."""
        for offset, line in self.cursor.lines(file, progress):
            if max_turns is not None and len(self.turns) >= max_turns:
                return
            head = _RESULT_HEAD.match(line) if len(line) > _LONG_LINE else None
            if head and line.endswith((b"}\n", b"}\r\n")):
                if (head[1] == b"true") == self._sidechain:
                    self.rows.append(
                        TranscriptRow(offset, len(line), "user", None, ("tool_result",))
                    )
                continue
            try:
                self._take(decode_as(line, _LINE), offset, line)
            except BadJson:
                self.unreadable.append(self.cursor.line_number)

    def _take(self, entry: _Line, offset: int, line: bytes) -> None:
        match entry.type:
            case "user" | "assistant" | "attachment" | "system":
                self._take_row(entry, TranscriptRow(offset, len(line), intern(entry.type)))
            case "api-request":
                record = _record(decode_as(line, _RECORD))
                record.base = self._known_id(record.base)
                self.records[record.id] = RecordedRequest(
                    record, self._rows_at_last_request, len(self.rows)
                )
                self._rows_at_last_request = len(self.rows)
            case "api-request-shape" if entry.shape_hash:
                self.shapes[entry.shape_hash] = (offset, len(line))
            case "api-request-blob" if entry.hash:
                self.blobs[entry.hash] = ((offset, len(line)), positions(_block_types(entry)))
            case "cost-state":
                self._exited = True
            case "api-request-route":
                self.subscription = entry.credential == "login"
            case "custom-title" | "ai-title" | "summary":
                if isinstance(title := entry.custom_title or entry.ai_title or entry.summary, str):
                    self._titles[entry.type] = well_formed(title)

    def _known_id(self, request_id: str | None) -> str | None:
        """The record's own copy of an id, which saves memory."""
        recorded = self.records.get(request_id or "")
        return recorded.record.id if recorded else request_id

    def _take_row(self, entry: _Line, row: TranscriptRow) -> None:
        sidechain = bool(entry.is_sidechain or entry.parent_call)
        if self._sidechain is None:
            self._sidechain = sidechain
        if sidechain != self._sidechain:
            # Old clients wrote their subagents into the main file.
            if entry.type == "assistant" and isinstance(entry.message, _Message):
                self.inline_subagent_replies.add(entry.message.id)
            return
        if isinstance(entry.session_id, str):
            self.session_id = self.session_id or entry.session_id
        self.cwd = self.cwd or (entry.cwd and with_capital_drive(entry.cwd))
        self.started = self.started or entry.timestamp
        self.updated = entry.timestamp or self.updated
        self.interactive |= entry.entrypoint is not None and not entry.entrypoint.startswith("sdk")
        row.block_types = _block_types(entry)
        if entry.attachment:
            row.subject = entry.attachment.type
            if row.subject == "prompt_snapshot":
                self.prompt_rows.append(len(self.rows))
        elif entry.type == "system":
            row.subject = entry.subtype
            if entry.subtype == "compact_boundary":
                self._compacted, self._compacted_at = True, entry.timestamp
            self._cleared |= entry.subtype == "microcompact_boundary"
            self._exited |= bytes(entry.content)[1:].decode(errors="replace").startswith(_EXITS)
        elif not isinstance(entry.message, _Message):
            raise BadJson("a row has no message")
        elif entry.type == "assistant":
            self._take_reply(entry, entry.message, row)
        elif not (entry.is_meta or entry.is_compact_summary):
            self._take_prompt(entry.message)
        self.rows.append(row)

    def _take_prompt(self, message: _Message) -> None:
        content = message.content or ()
        for text in [content] if isinstance(content, str) else [block.text for block in content]:
            if not isinstance(text, str):
                continue
            self._exited |= text.startswith(_EXITS)
            if "prompt" in self._titles:
                continue
            if command := _PROMPT_COMMAND.match(text):
                text = f"{command[1]} {command[2] or ''}"
            if text.strip() and not text.startswith("<"):
                self._titles["prompt"] = mask_secrets(well_formed(text.strip()[:1000]))[:200]

    def _take_reply(self, entry: _Line, message: _Message, row: TranscriptRow) -> None:
        row.subject = reply_id = message.id or entry.uuid or str(row.offset)
        if message.model == SYNTHETIC:
            return
        usage = reply_usage(bytes(message.usage), message.model, message.stop_reason is None)
        if is_kept_reply(usage, entry.timestamp, self._compacted_at):
            self.kept_replies.add(reply_id)
            return
        turn = self.turn_of.get(reply_id)
        if turn is None:
            ttl = entry.prompt_cache_requested
            turn = self.turn_of[reply_id] = IndexedTurn(
                id=reply_id,
                number=len(self.turns),
                model=intern(well_formed(message.model or "unknown")),
                rows=(),
                request_id=self._known_id(entry.request_ref),
                ttl=intern(ttl) if isinstance(ttl, str) else None,
                time=entry.timestamp,
                version=entry.version and intern(entry.version),
                effort=well_formed(entry.effort) if isinstance(entry.effort, str) else None,
                compacted=self._compacted,
                results_cleared=self._cleared,
                after_exit=self._exited and bool(self.turns),
            )
            self.turns.append(turn)
            self._compacted = self._cleared = self._exited = False
        row.subject = turn.id
        self.first_changed_turn = min(self.first_changed_turn, turn.number)
        turn.rows += (len(self.rows),)
        turn.usage = usage or turn.usage
        if message.context_management:
            turn.results_cleared |= cleared_results(message.context_management)
        if isinstance(message.diagnostics, dict):
            reason = message.diagnostics.get("cache_miss_reason")
            turn.miss_reason = reason if isinstance(reason, dict) else turn.miss_reason
        for block in message.content if isinstance(message.content, list) else ():
            path = block.input.file_path if isinstance(block.input, _Input) else None
            if block.name in _FILE_TOOLS and isinstance(path, str):
                turn.reads += (with_capital_drive(well_formed(path)),)


@lru_cache(maxsize=1)  # Each row of a reply repeats it.
def reply_usage(raw: bytes, model: str | None, unfinished: bool) -> Usage | None:
    usage = decode_as(raw, _ANY) if raw else None
    if not (usage and isinstance(usage, dict)):
        return None
    return replace(parse_usage(usage, model and intern(model)), output_unfinished=unfinished)


def is_kept_reply(usage: Usage | None, time: str | None, compacted_at: str | None) -> bool:
    """Whether a row repeats a reply from before the last compaction, which kept it as context.

    A fork writes such a reply behind the summary, with its old time and with zeros for its usage.
    """
    return bool(time and compacted_at and time < compacted_at and not (usage and usage.total))


def _block_types(entry: _Line) -> tuple[str | None, ...]:
    content = entry.message.content if isinstance(entry.message, _Message) else None
    if isinstance(content, str):
        return ("text",)
    return _shared(tuple(block.type for block in content or ()))


@lru_cache(maxsize=256)
def _shared(types: tuple[str | None, ...]) -> tuple[str | None, ...]:
    return types


def _record(line: _RecordLine) -> RequestRecord:
    return RequestRecord(
        line.id,
        intern(line.shape_hash),
        *_model_and_params(bytes(line.params)),
        timestamp(line.timestamp),
        line.version and intern(line.version),
        line.base,
        line.keep,
        line.tail,
        tuple(_marker(bytes(marker)) for marker in line.cache_control),
        hash(line.request_digest),
    )


@lru_cache(maxsize=8)
def _model_and_params(raw: bytes) -> tuple[str | None, Json]:
    params = decode_as(raw, _OBJECT)
    model = well_formed(str(params["model"])) if params.get("model") else None
    return model, {key: value for key, value in params.items() if key not in ("model", *TIERS)}


@lru_cache(maxsize=4096)
def _marker(raw: bytes) -> Marker:
    return decode_as(raw, _MARKER)
