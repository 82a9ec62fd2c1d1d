"""An exported snapshot as a timeline. Nothing but the file itself is read."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct, convert
from msgspec.structs import replace

from inspector.clients import client_by_id, client_ids
from inspector.formats.snapshot import types as saved
from inspector.formats.snapshot.versions import current_document
from inspector.model.blocks import block_text, formatted
from inspector.model.errors import InputError
from inspector.model.parts import FILE_KINDS, TIERS, FileKind, History, MemoryPart, Part, Span, Tier
from inspector.model.request import Marker, Request
from inspector.model.timeline import SNAPSHOT, Progress, Source, Timeline, no_progress
from inspector.model.usage import Usage
from inspector.model.verdicts import Verdicts
from inspector.model.watched import Watched
from inspector.providers import provider_ids
from inspector.providers.blocks import checked_blocks, checked_message
from inspector.util.json_input import MAX_DOCUMENT, BadJson, decode, timestamp
from inspector.util.storage import read_bytes

# Turns name their parts by number, so a small file could describe an enormous request.
MAX_LAYERS = 1_000_000
_WRAPPING = 3  # the levels of JSON around a part's body

T = TypeVar("T")


_NAMED_KINDS: tuple[FileKind, ...] = ("rule", "import", "managed", "user", "local", "memory")


class SnapshotSource(Source):
    """An exported snapshot as a source."""

    def __init__(self, path: str) -> None:
        self._path = path

    def read(self, progress: Progress = no_progress) -> Timeline:
        try:
            document = current_document(decode(read_bytes(self._path, MAX_DOCUMENT), _WRAPPING))
            requests = _Assembly(document, progress).requests
        except BadJson as error:
            raise InputError(str(error), self._path) from error
        source, verdicts = document.source, None
        if document.verdicts:
            verdicts = convert(document.verdicts, Verdicts, from_attributes=True)
            verdicts = replace(
                verdicts, subject=replace(verdicts.subject, client=requests[0].client)
            )
        return Timeline(
            kind=SNAPSHOT,
            path=self._path,
            title=source.title,
            requests=tuple(requests),
            cwd=source.cwd,
            agent=source.agent,
            subscription=source.login,
            redacted=document.redacted,
            verdicts=verdicts,
            notices=tuple(dict.fromkeys((*_notices(document), *source.notices))),
            watched=Watched(frozenset((self._path,))),
        )


def _notices(document: saved.Document) -> Iterator[str]:
    if document.redacted:
        yield "Redacted: this snapshot contains sizes and structure, but no text, names or paths."
    if len(document.turns) == 1 and document.source.turns > 1:
        number, total = document.turns[0].number, document.source.turns
        yield f"This snapshot contains only turn {number:,} of {total:,}."


class _Size(Struct, frozen=True):
    characters: int = 0
    layers: int = 0

    def __add__(self, other: "_Size") -> "_Size":
        return _Size(self.characters + other.characters, self.layers + other.layers)

    def check(self) -> None:
        if self.characters > MAX_DOCUMENT or self.layers > MAX_LAYERS:
            raise BadJson(
                f"a turn is larger than the limit of {MAX_LAYERS:,} layers "
                f"or {MAX_DOCUMENT:,} characters"
            )


class _Assembly:
    """Follows every reference now, so that a damaged file is refused when it is opened."""

    def __init__(self, document: saved.Document, progress: Progress) -> None:
        self._sizes: dict[Part | History, _Size] = {}
        self._parts: list[tuple[Tier, Part]] = []
        for index, part in enumerate(document.parts):
            progress(index, len(document.parts))
            self._parts.append((part.tier, self._part(part, f"parts[{index}]")))
        self._prompts = [self._prompt(prompt) for prompt in document.prompts]
        self.requests: list[Request] = []
        for turn in document.turns:
            self.requests.append(self._request(turn))

    def _part(self, part: saved.Part, where: str) -> Part:
        body = part.body
        if part.tier == "messages":
            body = checked_message(body, f"{where}.body")
            texts = [block_text(block) for block in body["content"]]
        elif part.tier == "system":
            texts = [block_text(block) for block in checked_blocks([body], f"{where}.body")]
        else:
            texts = [formatted(body)]
        place = (0, 0)
        for span in part.spans:
            if (span.block, span.start) < place:
                raise _damaged(f"the spans of {where} overlap or are out of order")
            place = (span.block + 1, 0) if span.end is None else (span.block, span.end)
        if {span.block for span in part.spans} != set(range(len(texts))):
            raise _damaged(f"the spans of {where} do not match its blocks")
        held = MemoryPart(body, list(map(_span, part.spans)), part.digest)
        self._sizes[held] = _Size(sum(map(len, texts)), max(len(part.spans), 1))
        return held

    def _named(self, indexes: Sequence[int], tier: Tier) -> tuple[Part, ...]:
        entries = [_item(self._parts, index, "part") for index in indexes]
        if any(found != tier for found, _ in entries):
            raise _damaged(f"a part of another tier stands among the {tier}")
        return tuple(part for _, part in entries)

    def _prompt(self, prompt: saved.Prompt) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        tools, system = self._named(prompt.tools, "tools"), self._named(prompt.system, "system")
        sum((self._sizes[part] for part in (*tools, *system)), _Size()).check()
        return tools, system

    def _history(self, messages: saved.Messages) -> History:
        base = History()
        if messages.base is not None:
            base = _item(self.requests, messages.base, "earlier turn").messages
        if messages.keep > base.length:
            raise _damaged("a turn keeps more messages than its base has")
        history = base.prefix(messages.keep)
        size = self._sizes.get(history, _Size())
        for part in self._named(messages.add, "messages"):
            history = History(history, part)
            size = self._sizes[history] = size + self._sizes[part]
            size.check()
        return history

    def _request(self, turn: saved.Turn) -> Request:
        tools, system = _item(self._prompts, turn.prompt, "prompt")
        time = timestamp(turn.time)
        if turn.time is not None and time is None:
            raise _damaged(f"the time of turn {turn.number} is not an ISO 8601 time")
        if turn.provider not in provider_ids():
            raise BadJson(
                f"turn {turn.number} is for an API that this release does not know; upgrade "
                "Prompt Inspector to open it"
            )
        return Request(
            model=turn.model,
            provenance=turn.provenance,
            provider=turn.provider,
            client=_client(turn, tools),
            params={k: v for k, v in turn.params.items() if k not in ("model", *TIERS)},
            tools=tools,
            system=system,
            messages=self._history(turn.messages),
            markers=tuple(Marker(marker.path, marker.value) for marker in turn.markers),
            markers_inferred=turn.markers_inferred,
            sent_model=turn.sent_model,
            time=time,
            client_version=turn.client_version,
            usage=convert(turn.usage, Usage, from_attributes=True) if turn.usage else None,
            reply_id=turn.reply_id,
            miss_reason=turn.miss_reason,
            compacted=turn.compacted,
            results_cleared=turn.results_cleared,
            resumed=turn.resumed,
            reads=turn.reads,
            partial=turn.partial,
            count_method=turn.counter,
            overhead=turn.overhead,
            verify=None if turn.verified is None else partial(bool, turn.verified),
        )


def _span(saved_span: saved.Span) -> Span:
    """A saved span. The first release kept two of a label's facts only in its words."""
    span = convert(saved_span, Span, from_attributes=True)
    label = span.label
    if label.kind in FILE_KINDS and not label.file_kind:
        words = label.name.lower().split()[:2]
        label = replace(label, file_kind=next((k for k in _NAMED_KINDS if k in words), None))
    return replace(
        span, label=replace(label, frozen=label.frozen or "frozen" in (label.detail or ""))
    )


def _client(turn: saved.Turn, tools: Sequence[Part]) -> str | None:
    """Who built a turn. The first release did not say, and knew only the default client."""
    if turn.client in client_ids():
        return turn.client
    labels = (span.label for part in tools for span in part.spans())
    built_in = any(label.kind == "tool" and label.bundle for label in labels)
    return (
        client_by_id(None).id if turn.client_version or turn.markers_inferred or built_in else None
    )


def _item(items: Sequence[T], index: int, what: str) -> T:
    if index >= len(items):
        raise _damaged(f"it refers to {what} {index}, which it does not contain")
    return items[index]


def _damaged(cause: str) -> BadJson:
    return BadJson(f"the snapshot is damaged: {cause}")
