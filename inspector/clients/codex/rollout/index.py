"""One pass over a rollout, which keeps the places of its items and none of their text."""

from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO

import msgspec
from msgspec import Meta, Raw, Struct, field
from msgspec.structs import astuple
from xxhash import xxh3_128

from inspector.model.timeline import Progress
from inspector.model.usage import Usage
from inspector.util.json_input import BadJson, LineCursor, decode_as

METADATA = "internal_chat_message_metadata_passthrough"
_Count = Annotated[int, Meta(ge=0, le=10**12)]


class InputItem(Struct, eq=False):
    """One item of a request's input, and where it is stored."""

    path: str
    offset: int
    length: int
    position: int | None  # in its line's `replacement_history`
    type: str
    role: str | None
    call_id: str | None
    digest: str
    kinds: list[str] | None
    time: str | None
    tokens: int | None = None  # of encrypted text, as the usage of the reply that made it says

    def kind_of(self, block: int) -> str | None:
        return self.kinds[block] if self.kinds and block < len(self.kinds) else None

    @property
    def is_reply(self) -> bool:
        return self.role == "assistant" or self.type == "reasoning" or self.type.endswith("_call")


class Answer(Struct):
    """The usage of one answered request."""

    usage: Usage
    reasoning_tokens: int
    id: str | None  # None in versions that have no usage records
    time: str | None


class Compaction(Struct):
    """A new history, in place of all items so far."""

    items: list[InputItem]
    compaction_response_id: str | None


class Task(Struct):
    """The settings with which a prompt is answered."""

    model: str | None = None
    effort: str | None = None


class TierChange(Struct):
    """A change of the service tier."""

    service_tier: str | None = None


RolloutEvent = InputItem | Answer | Compaction | Task | TierChange


class HistoryBase(Struct):
    """The file, and the place in it, from which a fork or a rewind goes on."""

    thread_id: str
    end_ordinal_exclusive: int


class BaseInstructions(Struct):
    """The prompt with which a session began."""

    text: str = ""
    provenance: dict[str, Any] | None = None


class SessionMeta(Struct):
    """The first row of a rollout."""

    id: str = ""
    cwd: str | None = None
    cli_version: str | None = None
    base_instructions: BaseInstructions | None = None
    history_base: HistoryBase | None = None
    agent_path: str | None = None
    source: object = None


class _Row(Struct):
    type: str = ""
    ordinal: int = 0
    timestamp: str | None = None
    payload: Raw = Raw(b"{}")


class _Kinds(Struct):
    content_item_kinds: list[str] | None = None


class _Item(Struct):
    type: str
    role: str | None = None
    call_id: str | None = None
    metadata: _Kinds | None = field(default=None, name=METADATA)
    # With the fields above, these are all that tell two items apart.
    content: Raw = Raw()
    output: Raw = Raw()
    encrypted_content: Raw = Raw()
    arguments: Raw = Raw()
    input: Raw = Raw()
    action: Raw = Raw()
    tools: Raw = Raw()
    reasoning: Raw = Raw()


_FIRST_RAW = _Item.__struct_fields__.index("content")


class _Tokens(Struct):
    input_tokens: _Count = 0
    cached_input_tokens: _Count = 0
    cache_write_input_tokens: _Count = 0
    output_tokens: _Count = 0
    reasoning_output_tokens: _Count = 0


class _UsageRecord(Struct):
    usage: _Tokens
    response_id: str = ""
    model: str | None = None


class _Counts(Struct):
    total_token_usage: _Tokens | None = None
    last_token_usage: _Tokens | None = None


class _RateLimits(Struct):
    plan_type: object = None


class _Message(Struct):
    type: str = ""
    info: _Counts | None = None
    rate_limits: _RateLimits | None = None
    thread_settings: TierChange | None = None


class _Compacted(Struct):
    replacement_history: list[_Item] | None = None
    compaction_response_id: str | None = None


_ROW, _ITEM, _USAGE, _MESSAGE, _COMPACTED, _TASK, _META = (
    msgspec.json.Decoder(_Row),
    msgspec.json.Decoder(_Item),
    msgspec.json.Decoder(_UsageRecord),
    msgspec.json.Decoder(_Message),
    msgspec.json.Decoder(_Compacted),
    msgspec.json.Decoder(Task),
    msgspec.json.Decoder(SessionMeta),
)


class RolloutIndex:
    """The events of one rollout, each with its ordinal. Reading again adds only what is new."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.cursor = LineCursor(path)
        self.meta: SessionMeta | None = None
        self.events: list[tuple[int, RolloutEvent]] = []
        self.subscription = False
        self.malformed: list[int] = []  # line numbers
        self._total: _Tokens | None = None
        self._has_records = False

    def read(self, file: BinaryIO, progress: Progress) -> None:
        for offset, line in self.cursor.lines(file, progress):
            try:
                row = decode_as(line, _ROW)
                self.events += ((row.ordinal, one) for one in self._events(row, offset, len(line)))
            except BadJson:
                self.malformed.append(self.cursor.line_number)

    def _events(self, row: _Row, offset: int, length: int) -> Iterator[RolloutEvent]:
        payload = bytes(row.payload)

        def item(stored: _Item, position: int | None = None) -> InputItem:
            kinds = stored.metadata.content_item_kinds if stored.metadata else None
            what = stored.type, stored.role, stored.call_id
            return InputItem(
                self.path, offset, length, position, *what, _digest(stored), kinds, row.timestamp
            )

        match row.type:
            case "response_item":
                yield item(decode_as(payload, _ITEM))
            case "event_msg" if b'"token_count"' in payload or b'"thread_settings"' in payload:
                yield from self._of_message(decode_as(payload, _MESSAGE), row.timestamp)
            case "token_usage_record":
                record, self._has_records = decode_as(payload, _USAGE), True
                yield _answer(record.usage, record.response_id, record.model, row.timestamp)
            case "turn_context":
                yield decode_as(payload, _TASK)
            case "compacted":
                compacted = decode_as(payload, _COMPACTED)
                kept = compacted.replacement_history
                # The oldest versions store only the summary's text.
                items = [item(one, n) for n, one in enumerate(kept or ())]
                summary = (
                    [] if kept is not None else [item(_Item("compacted", content=row.payload))]
                )
                yield Compaction([*items, *summary], compacted.compaction_response_id)
            case "session_meta":
                self.meta = self.meta or decode_as(payload, _META)

    def _of_message(self, message: _Message, time: str | None) -> Iterator[RolloutEvent]:
        if message.thread_settings:
            yield message.thread_settings
        self.subscription |= bool(message.rate_limits and message.rate_limits.plan_type)
        # Versions without usage records repeat a count whenever the rate limits change.
        if (info := message.info) and not self._has_records:
            moved, self._total = info.total_token_usage != self._total, info.total_token_usage
            if moved and info.last_token_usage and info.last_token_usage.input_tokens:
                yield _answer(info.last_token_usage, None, None, time)


def _digest(item: _Item) -> str:
    digest = xxh3_128(f"{item.type} {item.role} {item.call_id}".encode())
    for raw in astuple(item)[_FIRST_RAW:]:
        digest.update(raw)
    return digest.hexdigest()


def _answer(tokens: _Tokens, reply: str | None, model: str | None, time: str | None) -> Answer:
    """OpenAI's `input_tokens` includes what was read and written."""
    read = min(tokens.cached_input_tokens, tokens.input_tokens)
    write = min(tokens.cache_write_input_tokens, tokens.input_tokens - read)
    uncached = tokens.input_tokens - read - write
    usage = Usage(uncached, read, write, output=tokens.output_tokens, model=model)
    return Answer(usage, tokens.reasoning_output_tokens, reply, time)
