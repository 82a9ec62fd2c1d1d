"""The first thing that differs between two requests, in the order that the API caches them."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from inspector.analysis.contrast import (
    Entry,
    common_prefix,
    compared_texts,
    contrast,
    entries,
    framed_alike,
    identity,
    stand_in,
)
from inspector.catalogue import full_id, plain_id
from inspector.model.blocks import content_digest
from inspector.model.difference import Aspect, Difference, Excerpt, Place, Status
from inspector.model.layers import part_layers
from inspector.model.parts import TIERS, Label, Part, Tier
from inspector.model.snapshot import Snapshot

_DATE = re.compile(r"\d{8}")
_LEAD, _TAIL = 24, 32  # characters of an excerpt before and after the difference


class _Side(NamedTuple):
    """One request's layers from the first part that differs, and the place after the last."""

    entries: list[Entry]
    end: Place

    def place(self, index: int) -> Place:
        return self.entries[index].layer.place if index < len(self.entries) else self.end


def first_difference(
    before: Snapshot, after: Snapshot, *, same_timeline: bool = True
) -> Difference | None:
    """None if `after` only appends messages. What either request leaves unknown is no change.

    Within a timeline, no message is loaded unless its digest differs.
    """
    if not same_model(before.model, after.model):
        return Difference(tier="model", models=(before.model, after.model))
    for tier in TIERS[:2]:
        if found := _in_prompt(before, after, tier, same_timeline):
            return found
    return _in_messages(before, after, same_timeline)


def same_model(one: str, other: str) -> bool:
    """An alias names the same model as its dated id."""
    if one == other:
        return True
    dates = {date for name in (one, other) for date in _DATE.findall(name)}
    return len(dates) < 2 and plain_id(full_id(one)) == plain_id(full_id(other))


def comparable(before: Snapshot, after: Snapshot, tier: Tier) -> bool:
    """False where one request holds this tier as it was sent and the other does not."""
    if tier == "messages":
        return True
    return before.partial == after.partial and _typical(before, tier) == _typical(after, tier)


def _typical(snapshot: Snapshot, tier: Tier) -> bool:
    spans = (span for part in snapshot.parts(tier)[:1] for span in part.spans())
    return any(span.label.provenance == "typical" for span in spans)


def _in_prompt(
    before: Snapshot, after: Snapshot, tier: Tier, same_timeline: bool
) -> Difference | None:
    if before.parts(tier) is after.parts(tier):
        return None
    old, new = _cached_parts(before, tier), _cached_parts(after, tier)
    if same_timeline and [p.digest for _, p in old] == [p.digest for _, p in new]:
        return None
    if not comparable(before, after, tier):
        return None
    return _locate(_side(before, tier, old), _side(after, tier, new), tier, same_timeline)


def _cached_parts(snapshot: Snapshot, tier: Tier) -> list[tuple[int, Part]]:
    parts = enumerate(snapshot.parts(tier))
    return [(index, part) for index, part in parts if not part.body().get("defer_loading")]


def _side(snapshot: Snapshot, tier: Tier, parts: Sequence[tuple[int, Part]]) -> _Side:
    layers = [
        layer
        for index, part in parts
        for layer in part_layers(part, tier, index, snapshot.provenance)
    ]
    end = (TIERS.index(tier), parts[-1][0] + 1 if parts else 0, 0)
    return _Side(entries(layers), end)


def _in_messages(before: Snapshot, after: Snapshot, same_timeline: bool) -> Difference | None:
    start = before.messages.shared_length(after.messages) if same_timeline else 0
    if start == before.messages.length:
        return None
    pairs = zip_longest(before.messages.parts(start), after.messages.parts(start))
    for index, (was, now) in enumerate(pairs, start):
        if was is None:
            break
        if now is not None and same_timeline and was.digest == now.digest:
            continue
        if found := _in_message(
            _message_side(before, index, was), _message_side(after, index, now), same_timeline
        ) or _in_envelope(was, now, index):
            return found
    return None


def _message_side(snapshot: Snapshot, index: int, message: Part | None) -> _Side:
    if message is None:
        return _Side([], (2, index, 0))
    layers = list(part_layers(message, "messages", index, snapshot.provenance))
    return _Side(entries(layers), (2, index, len(message.body()["content"])))


def _in_message(old: _Side, new: _Side, same_timeline: bool) -> Difference | None:
    if _is_missing(old) or _is_missing(new):
        return None
    if _has_typical(old) != _has_typical(new):
        old, new = _files_of(old), _files_of(new)
    return _locate(old, new, "messages", same_timeline)


def _is_missing(side: _Side) -> bool:
    """A message that its source names but does not hold."""
    return any(
        layer.text is None and layer.label.kind == "other" and not stand_in(layer)
        for layer, _ in side.entries
        if not layer.span.sizes
    )


def _has_typical(side: _Side) -> bool:
    return any(layer.provenance == "typical" for layer, _ in side.entries)


def _files_of(side: _Side) -> _Side:
    """Beside typical sizes, only the instruction files are known."""
    return _Side([e for e in side.entries if e.layer.span.content is not None], side.end)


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


def _locate(old: _Side, new: _Side, tier: Tier, same_timeline: bool) -> Difference | None:
    recut: int | None = None  # the first layer that is the same, but in a block that is not
    for index, (was, now) in enumerate(zip_longest(old.entries, new.entries)):
        if was is None or now is None or _differ(was, now, same_timeline):
            # A layer that joins or leaves a block changes that block, not only the next.
            start = index if recut is None else recut
            status, aspect = _what_happened(old.entries[index:], new.entries[index:], same_timeline)
            places = old.place(start), new.place(start)
            if status == "added":
                now = _behind_framing(new.entries, index)
            elif status == "removed":
                was = _behind_framing(old.entries, index)
            return _difference(tier, status, aspect, was, now, places)
        if recut is None and _recut(was, now):
            recut = index
    if recut is None:
        return None
    was, now = old.entries[recut], new.entries[recut]
    return _difference(tier, "changed", "boundary", was, now, (old.place(recut), new.place(recut)))


def _behind_framing(side: Sequence[Entry], index: int) -> Entry:
    """A preamble comes and goes with the first of its files, which is the one to name."""
    entry = side[index]
    introduces = entry.layer.label.kind == "framing" and not entry.ends_block
    return side[index + 1] if introduces and side[index + 1].layer.file else entry


def _differ(was: Entry, now: Entry, same_timeline: bool) -> bool:
    if was.layer.text is None and now.layer.text is None and not same_timeline:
        return (
            identity(was.layer) != identity(now.layer)
            or contrast(was, now, same_timeline) is not None
        )
    return contrast(was, now, same_timeline) is not None


def _recut(was: Entry, now: Entry) -> bool:
    old, new = was.layer, now.layer
    if old.text is None or new.text is None or not framed_alike(old, new):
        return False
    if was.ends_block != now.ends_block or old.text != new.text:
        return old.tier != "tools"
    whole = was.ends_block and old.span.start == 0 and old.block.get("type") == "tool_result"
    return whole and content_digest(old.block) != content_digest(new.block)


def _what_happened(
    old: Sequence[Entry], new: Sequence[Entry], same_timeline: bool
) -> tuple[Status, Aspect]:
    """Of the first of these layers on each side, which differ."""
    if not old or not new:
        return "removed" if old else "added", "text"
    was, now = old[0], new[0]

    def among(wanted: Entry, others: Sequence[Entry]) -> bool:
        namesakes = (other for other in others if identity(other.layer) == identity(wanted.layer))
        if identity(was.layer) != identity(now.layer) and wanted.layer.label.changes != "turn":
            return any(True for _ in namesakes)
        return any(contrast(wanted, other, same_timeline) is None for other in namesakes)

    stays, was_there = among(was, new[1:]), among(now, old[1:])
    if stays or was_there:
        return "moved" if stays and was_there else "added" if stays else "removed", "text"
    return "changed", contrast(was, now, same_timeline) or "unseen"


def _difference(
    tier: Tier,
    status: Status,
    aspect: Aspect,
    was: Entry | None,
    now: Entry | None,
    places: tuple[Place, Place],
) -> Difference:
    subject = was if status == "removed" else now
    offset: int | None = 0
    excerpt = replaced = None
    if status == "changed" and was and now:
        replaced = was.layer.label if was.layer.name != now.layer.name else None
        offset = None
        if aspect in ("text", "key-order"):
            offset = common_prefix(was.layer.text or "", now.layer.text or "")
        if aspect in ("text", "key-order", "fields"):
            excerpt = _excerpt(*compared_texts(was.layer, now.layer, aspect))
    return Difference(
        tier=tier,
        status=status,
        before_place=places[0],
        place=places[1],
        label=subject.layer.label if subject else None,
        replaced=replaced,
        aspect=aspect,
        offset=offset,
        excerpt=excerpt,
    )


def _excerpt(old: str, new: str) -> Excerpt:
    at = common_prefix(old, new)
    line_start = new.rfind("\n", 0, at) + 1

    def rest(text: str) -> str:
        tail = text[at : at + _TAIL + 1].partition("\n")[0]
        if len(tail) > _TAIL:
            return (tail.rpartition(" ")[0] if " " in tail[_TAIL // 2 :] else tail) + "…"
        return tail or text[at : at + 1]

    lead = new[max(line_start, at - _LEAD) : at]
    return Excerpt(new.count("\n", 0, at) + 1, at - line_start + 1, lead, rest(old), rest(new))
