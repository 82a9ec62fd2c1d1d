"""The first thing that differs between two requests, in the order that the API caches them."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from inspector.diff.differing_layer import Stretch, locate
from inspector.diff.layer_equality import indexed_layers, placeholder, text_without_wrapper
from inspector.model.difference import Difference
from inspector.model.layers import Layer, part_layers
from inspector.model.parts import TIERS, Label, Part, Tier
from inspector.model.request import Request
from inspector.providers.catalogue import full_id, plain_id

_DATE = re.compile(r"\d{8}")


def first_difference(
    before: Request, after: Request, *, same_timeline: bool = True
) -> Difference | None:
    """The first thing that differs between two requests.

    None if `after` only appends messages. What either request leaves unknown is no change. Within a
    timeline, no message is loaded unless its digest differs.
    """
    if not same_model(before.model, after.model):
        return Difference(tier="model", models=(before.model, after.model))
    for tier in TIERS[:2]:
        if found := _in_prompt(before, after, tier, same_timeline):
            return found
    return _in_messages(before, after, same_timeline)


def next_difference(before: Request, after: Request, first: Difference) -> Difference | None:
    """The first difference in a later tier than `first`, for two requests of one timeline."""
    if first.tier == "tools" and (found := _in_prompt(before, after, "system", True)):
        return found
    # A reconstruction's messages are cut only roughly, so they differ from any record's.
    is_sure = first.tier in TIERS[:2] and before.provenance == after.provenance
    return _in_messages(before, after, True) if is_sure else None


def differing_tools(before: Request, after: Request) -> int:
    """How many cached tools were added, removed or changed between two requests of one timeline."""
    old, new = (
        {(str(part.body().get("name")), part.digest) for _, part in _cached_parts(one, "tools")}
        for one in (before, after)
    )
    return len({name for name, _ in old ^ new})


def same_model(one: str, other: str) -> bool:
    """An alias names the same model as its dated id."""
    if one == other:
        return True
    dates = {date for name in (one, other) for date in _DATE.findall(name)}
    return len(dates) < 2 and plain_id(full_id(one)) == plain_id(full_id(other))


def comparable(before: Request, after: Request, tier: Tier) -> bool:
    """Whether a tier of two requests can be compared.

    False where one request holds this tier as it was sent and the other does not.
    """
    if tier == "messages":
        return True
    return before.partial == after.partial and _typical(before, tier) == _typical(after, tier)


def _typical(request: Request, tier: Tier) -> bool:
    spans = (span for part in request.parts(tier)[:1] for span in part.spans())
    return any(span.label.provenance == "typical" for span in spans)


def _in_prompt(
    before: Request, after: Request, tier: Tier, same_timeline: bool
) -> Difference | None:
    if before.parts(tier) is after.parts(tier):
        return None
    old, new = _cached_parts(before, tier), _cached_parts(after, tier)
    if same_timeline and [p.digest for _, p in old] == [p.digest for _, p in new]:
        return None
    if not comparable(before, after, tier):
        return None
    return locate(_stretch(before, tier, old), _stretch(after, tier, new), tier, same_timeline)


def _cached_parts(request: Request, tier: Tier) -> list[tuple[int, Part]]:
    parts = enumerate(request.parts(tier))
    return [(index, part) for index, part in parts if not part.body().get("defer_loading")]


def _stretch(request: Request, tier: Tier, parts: Sequence[tuple[int, Part]]) -> Stretch:
    layers = [
        layer
        for index, part in parts
        for layer in part_layers(part, tier, index, request.provenance)
    ]
    end = (TIERS.index(tier), parts[-1][0] + 1 if parts else 0, 0)
    return Stretch(indexed_layers(layers), end)


def _in_messages(before: Request, after: Request, same_timeline: bool) -> Difference | None:
    start = before.messages.shared_length(after.messages) if same_timeline else 0
    if start == before.messages.length:
        return None
    if (before.provenance == "reconstructed") != (after.provenance == "reconstructed"):
        return _first_dropped(before, after, start)
    pairs = zip_longest(before.messages.parts(start), after.messages.parts(start))
    for index, (was, now) in enumerate(pairs, start):
        if was is None:
            break
        if now is not None and same_timeline and was.digest == now.digest:
            continue
        if found := _in_message(
            _message_stretch(before, index, was), _message_stretch(after, index, now), same_timeline
        ) or _in_envelope(was, now, index):
            return found
    return None


def _first_dropped(before: Request, after: Request, start: int) -> Difference | None:
    """Beside a reconstruction, whose layout is a guess, only a lost reply or file is sure."""

    def layers(request: Request) -> Iterator[Layer]:
        for index, message in enumerate(request.messages.parts(start), start):
            yield from part_layers(message, "messages", index, request.provenance)

    later = list(layers(after))
    if any(layer.text is None for layer in later):
        return None
    held = set(map(text_without_wrapper, later))
    for layer in layers(before):
        sure = layer.role == "assistant" or layer.span.content is not None
        if sure and layer.text is not None and text_without_wrapper(layer) not in held:
            return Difference(
                tier="messages",
                status="removed",
                place=layer.place,
                before_place=layer.place,
                label=layer.label,
                offset=0,
            )
    return None


def _message_stretch(request: Request, index: int, message: Part | None) -> Stretch:
    if message is None:
        return Stretch([], (2, index, 0))
    layers = list(part_layers(message, "messages", index, request.provenance))
    return Stretch(indexed_layers(layers), (2, index, len(message.body()["content"])))


def _in_message(old: Stretch, new: Stretch, same_timeline: bool) -> Difference | None:
    if _is_missing(old) or _is_missing(new):
        return None
    if _has_typical(old) != _has_typical(new):
        old, new = _files_of(old), _files_of(new)
    return locate(old, new, "messages", same_timeline)


def _is_missing(side: Stretch) -> bool:
    """A message that its source names but does not hold."""
    return any(
        layer.text is None and layer.label.kind == "other" and not placeholder(layer)
        for layer, _ in side.entries
        if not layer.span.sizes
    )


def _has_typical(side: Stretch) -> bool:
    return any(layer.provenance == "typical" for layer, _ in side.entries)


def _files_of(side: Stretch) -> Stretch:
    """Beside typical sizes, only the instruction files are known."""
    return Stretch([e for e in side.entries if e.layer.span.content is not None], side.end)


def _in_envelope(was: Part, now: Part | None, index: int) -> Difference | None:
    """A difference outside the layers: a message with no blocks, or a key beside its content."""
    if now is not None:
        old, new = ({**part.body(), "role": None, "content": None} for part in (was, now))
        if old == new:
            return None
    place = (2, index, 0)
    return Difference(
        tier="messages",
        status="removed" if now is None else "changed",
        place=place,
        before_place=place,
        label=Label(f"Message {index + 1}", "message"),
        aspect="fields",
    )
