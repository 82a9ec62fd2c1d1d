"""The exact request behind an `api-request` record."""

import threading
from collections.abc import Sequence

from msgspec import Struct

from inspector.clients.claude_code import CLIENT_ID
from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.clients.claude_code.transcript.attachments import KnownTexts
from inspector.clients.claude_code.transcript.digest import (
    RequestDigests,
    growing_digests,
    without_markers,
)
from inspector.clients.claude_code.transcript.index import Extent, RecordedRequest, TranscriptIndex
from inspector.clients.claude_code.transcript.lines import Lines
from inspector.model.blocks import Json, positions
from inspector.model.parts import OTHER, History, Label, Part, Span
from inspector.model.request import Request
from inspector.providers.anthropic import PROVIDER_ID
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.providers.blocks import checked_blocks
from inspector.util.json_input import BadJson

ToolsAndSystem = tuple[tuple[Part, ...], tuple[Part, ...]]

MISSING_BODY: Json = {"role": "user", "content": [{"type": "text", "text": ""}]}
MISSING_SPAN = Span(
    Label("Missing message", "other", OTHER, detail="not in the transcript"), withheld=True
)
_MAX_GAP = 10_000  # how many messages a record may keep of a request that was never written


class Recordings:
    """Rebuilds the exact requests of turns that have a record."""

    def __init__(
        self,
        index: TranscriptIndex,
        lines: Lines,
        known: KnownTexts,
        segmenter: ClaudeCodeSegmenter,
    ) -> None:
        self.index = index
        self.lines = lines
        self.segmenter = segmenter
        self._known = known
        self._builder = MessagesBuilder(segmenter)
        self._prompts: dict[str, ToolsAndSystem | None] = {}
        self._histories: dict[str, History] = {}
        self._latest = History()
        self._messages: dict[str, Part] = {}
        self._runs: dict[str, list[Extent]] = {}
        self._hashed: dict[int, int] = {}  # a run's first row → how many of its rows are hashed
        self._all_hashed_before = 0  # so that each missing message is not sought from the start
        self._digests = RequestDigests()
        self._lock = threading.Lock()

    def catch_up(self) -> None:
        """Follow `base`, `keep` and `tail` through the new records, retries included."""
        records = self.index.records
        new = len(records) - len(self._histories)
        for request_id in [key for key, _ in zip(reversed(records), range(new), strict=False)][
            ::-1
        ]:
            recorded = records[request_id]
            record = recorded.record
            tail = [self._message(hash_, recorded) for hash_ in record.tail]
            if record.keep <= 0:
                history = self._latest.continued_as(tail)
            else:
                kept = self._histories.get(record.base or "", self._latest).prefix(record.keep)
                gap = range(kept.length, min(record.keep, kept.length + _MAX_GAP))
                history = kept.extended(
                    [*(self._message(f"gap {n}", recorded) for n in gap), *tail]
                )
            self._latest = self._histories[request_id] = history

    def _message(self, hash_: str, recorded: RecordedRequest) -> Part:
        if hash_ not in self._messages:
            self._messages[hash_] = _RecordedMessage(hash_, self, recorded)
        return self._messages[hash_]

    def request(self, recorded: RecordedRequest) -> Request:
        record = recorded.record
        prompt = self._prompt(record.shape_hash)
        tools, system = prompt or ((), ())
        return Request(
            model=record.model or "unknown",
            provenance="recorded",
            provider=PROVIDER_ID,
            client=CLIENT_ID,
            params=record.params,
            tools=tools,
            system=system,
            messages=self._histories[record.id],
            markers=record.markers,
            time=record.time,
            client_version=record.version,
            partial=prompt is None,
            verify=_Verification(self, recorded),
        )

    def verify(self, recorded: RecordedRequest) -> bool:
        request, record = self.request(recorded), recorded.record
        rebuilt = self._digests.of(request, self._shape(record.shape_hash))
        return hash(rebuilt) == record.digest_hash

    def _shape(self, shape_hash: str) -> Json:
        extent = self.index.shapes.get(shape_hash)
        shape = self.lines.entry(extent).get("shape") if extent else None
        return shape if isinstance(shape, dict) else {}

    def _prompt(self, shape_hash: str) -> ToolsAndSystem | None:
        if shape_hash not in self._prompts:
            shape = self._shape(shape_hash)
            self._prompts[shape_hash] = self.prompt_of(shape) if shape else None
        return self._prompts[shape_hash]

    def prompt_of(self, shape: Json) -> ToolsAndSystem | None:
        tools = shape.get("tools") or []
        try:
            system = checked_blocks(shape.get("system"), "system")
        except BadJson:
            return None
        if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
            return None
        return self._builder.prompt(tools, system, self._known.parts_of)

    def load(self, hash_: str, recorded: RecordedRequest) -> Json | None:
        """A message from its blob or, if it has none, from the rows that it was made of."""
        if hash_ in self.index.blobs:
            blob: Json | None = without_markers(self.lines.message(self.index.blobs[hash_][0]))
            return blob
        with self._lock:
            end = recorded.rows_before
            while hash_ not in self._runs and end > self._all_hashed_before:
                end = self._hash_run_before(end)
            if hash_ not in self._runs:
                self._all_hashed_before = max(self._all_hashed_before, recorded.rows_before)
        messages = [self.lines.message(extent) for extent in self._runs.get(hash_, ())]
        if not messages or not messages[0]:
            return None
        blocks = [block for message in messages if message for block in message["content"]]
        return {"role": messages[0]["role"], "content": without_markers(blocks)}

    def _hash_run_before(self, end: int) -> int:
        """Index each prefix of the last run of rows before `end`; return where that run starts."""
        rows = self.index.rows
        run: list[int] = []
        for number in range(end - 1, -1, -1):
            row = rows[number]
            if run and row.subject == "compact_boundary":
                break
            if row.type in ("user", "assistant"):
                if run and (row.type, row.subject) != (rows[run[0]].type, rows[run[0]].subject):
                    break
                run.append(number)
        if not run:
            return 0
        run.reverse()
        if self._hashed.get(run[0], 0) < len(run):
            extents = [rows[number].extent for number in run]
            contents = (
                without_markers((self.lines.message(e) or {}).get("content", [])) for e in extents
            )
            for count, hash_ in enumerate(growing_digests(rows[run[0]].type, contents), 1):
                self._runs.setdefault(hash_, extents[:count])
            self._hashed[run[0]] = len(run)
        return run[0]


class _Verification(Struct):
    """A request's `verify`. A closure would take several times the memory, on every turn."""

    source: Recordings
    recorded: RecordedRequest

    def __call__(self) -> bool:
        return self.source.verify(self.recorded)


class _RecordedMessage(Part):
    __slots__ = ("_recorded", "_source", "_spans")

    def __init__(self, hash_: str, source: Recordings, first_named_by: RecordedRequest) -> None:
        super().__init__(hash_)
        self._source = source
        self._recorded = first_named_by
        self._spans: Sequence[Span] | None = None

    def body(self) -> Json:
        return self._source.load(self.digest, self._recorded) or MISSING_BODY

    def spans(self) -> Sequence[Span]:
        if self._spans is None:
            body = self._source.load(self.digest, self._recorded)
            self._spans = self._source.segmenter.message(body) if body else [MISSING_SPAN]
        return self._spans

    def _recent_rows(self) -> range | None:
        """The rows that a message with no blob is made of, and others; None if it may be older."""
        recorded = self._recorded
        if recorded.record.keep <= 0 and recorded.rows_since:
            return None
        return range(recorded.rows_since, recorded.rows_before) or None

    def max_positions(self) -> int:
        index = self._source.index
        if self.digest in index.blobs:
            return index.blobs[self.digest][1]
        if (recent := self._recent_rows()) is None:
            return super().max_positions()
        rows = index.rows[recent.start : recent.stop]
        return max(
            positions(kind for row in rows if row.type == role for kind in row.block_types)
            for role in ("user", "assistant")
        )

    def may_contain(self, words: Sequence[str]) -> bool:
        index, lines = self._source.index, self._source.lines
        if self.digest in index.blobs:
            return lines.hold((index.blobs[self.digest][0],), words)
        if (recent := self._recent_rows()) is None:
            return True
        rows = index.rows[recent.start : recent.stop]
        return lines.hold(tuple(row.extent for row in rows if row.block_types), words)
