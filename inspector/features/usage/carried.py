"""What a conversation carried in its context, and for which turns."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from inspector.features.layers.titles import call_subject
from inspector.model.layers import Layer, part_layers
from inspector.model.parts import FILE_KINDS
from inspector.model.request import Request
from inspector.model.timeline import Progress, Timeline
from inspector.providers import provider_by_id
from inspector.providers.catalogue import model_of, vocabulary_of

# A size guessed from a length is corrected by the usage, unless the two differ by more than this.
_LARGEST_CORRECTION = 2.5


class Topic(NamedTuple):
    """What some layers have in common, such as being the calls and results of one command."""

    kind: str  # "start", "tool", "file", "prompts", "replies" or "summary"
    tool: str = ""
    subject: str = ""  # a call's file or command, with secrets masked; or an instruction file


START = Topic("start")  # the system prompt, the tools and all else that the first request holds


class Carried(Struct):
    """One layer of the conversation, or the start, and the turns whose requests held it."""

    topic: Topic
    call: str | None  # the id of the tool call that it is, or answers
    place: tuple[int, int, int] | None  # as `Layer.place`, in its first turn
    tokens: float
    first: int
    last: int


def carried_layers(timeline: Timeline, progress: Progress) -> list[Carried]:
    """What the session started with, and its conversation, without the client's reminders."""
    requests, calls = timeline.requests, dict[str, Topic]()
    found: list[Carried] = []
    held: list[Carried] = []  # in the order of their places
    before: Request | None = None
    for turn, request in enumerate(requests, 1):
        progress(turn, len(requests))
        kept = request.messages.shared_length(before.messages) if before else 0
        while held and held[-1].place and held[-1].place[1] >= kept:
            held.pop().last = turn - 1
        layers = list(_new_layers(request, kept))
        sizes = [_guessed_size(layer, request) for layer in layers]
        rise, same_start = _rise(before, request, kept), before and _same_start(before, request)
        factor = _correction(rise, sum(sizes)) if same_start else 1
        added = 0.0
        for layer, size in zip(layers, sizes, strict=True):
            call = layer.block.get("tool_use_id") or layer.block.get("id")
            if topic := _topic(layer, calls, timeline.cwd, at_start=not kept):
                call = None if call is None else str(call)
                held.append(Carried(topic, call, layer.place, size * factor, turn, len(requests)))
                found.append(held[-1])
                added += size * factor
        if rise is not None and not same_start:
            # The first turn shows the size of the start, and a later one how much it changed.
            tokens = rise - added if before else max(rise - added, 0)
            found.append(Carried(START, None, None, tokens, turn, len(requests)))
        before = request
    return found


def _new_layers(request: Request, kept: int) -> Iterator[Layer]:
    for index, part in enumerate(request.messages.parts(kept), kept):
        yield from part_layers(part, "messages", index, request.provenance)


def _guessed_size(layer: Layer, request: Request) -> float:
    model = model_of(request)
    cost = provider_by_id(model.provider).tokens.layer_cost(layer, request, model)
    length = sum(len(text.encode(errors="replace")) for text in cost.texts)
    return cost.fixed + length / vocabulary_of(model).bytes_per_token


def _rise(before: Request | None, request: Request, kept: int) -> int | None:
    """By how many tokens the prompt grew; None if that is unknown, or if messages were removed."""
    if before is None:
        return request.usage.total if request.usage else None
    if before.usage and request.usage and kept == before.messages.length:
        return request.usage.total - before.usage.total
    return None


def _same_start(before: Request, request: Request) -> bool:
    was, now = ([part.digest for part in (*one.tools, *one.system)] for one in (before, request))
    return was == now


def _correction(rise: int | None, guessed: float) -> float:
    """Where a turn only adds messages, the rise in its usage is their true size."""
    factor = rise / guessed if rise and guessed else 1
    return factor if 1 / _LARGEST_CORRECTION < factor < _LARGEST_CORRECTION else 1


def _topic(layer: Layer, calls: dict[str, Topic], cwd: str | None, at_start: bool) -> Topic | None:
    kind, block = layer.label.kind, layer.block
    if kind == "tool-call":
        topic = Topic("tool", str(block.get("name") or layer.name), call_subject(block, cwd))
        calls[str(block.get("id"))] = topic
        return topic
    if kind == "tool-result":
        return calls.get(str(block.get("tool_use_id")))
    if kind in FILE_KINDS and layer.file and not at_start:
        return Topic("file", subject=layer.file)
    if kind in ("message", "thinking", "media"):
        return Topic("replies" if layer.role == "assistant" else "prompts")
    return Topic("summary") if kind == "summary" else None
