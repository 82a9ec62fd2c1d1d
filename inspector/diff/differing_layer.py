"""Name and place the first layer that differs between two stretches of layers."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from inspector.diff.layer_equality import (
    IndexedLayer,
    common_prefix,
    compared_texts,
    differing_aspect,
    framed_alike,
    identity,
)
from inspector.model.blocks import content_digest
from inspector.model.difference import Aspect, BlockPlace, ChangeStatus, Difference, Excerpt
from inspector.model.parts import Tier

_LEAD, _TAIL = 24, 32  # characters of an excerpt before and after the difference


class Stretch(NamedTuple):
    """One request's layers from the first part that differs, and the place after the last."""

    entries: list[IndexedLayer]
    end: BlockPlace

    def place(self, index: int) -> BlockPlace:
        return self.entries[index].layer.place if index < len(self.entries) else self.end


def locate(old: Stretch, new: Stretch, tier: Tier, same_timeline: bool) -> Difference | None:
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
            piece = {"added": now, "removed": was}.get(status)
            if piece and _continues_file(piece, new.entries[:index], old.entries[:index]):
                return _difference(tier, "changed", aspect, None, piece, places)
            return _difference(tier, status, aspect, was, now, places)
        if recut is None and _recut(was, now):
            recut = index
    if recut is None:
        return None
    was, now = old.entries[recut], new.entries[recut]
    return _difference(tier, "changed", "boundary", was, now, (old.place(recut), new.place(recut)))


def _continues_file(piece: IndexedLayer, *earlier: Sequence[IndexedLayer]) -> bool:
    """Whether a layer is the rest of a file that an import interrupted."""
    layer = piece.layer
    return layer.label.file_kind is not None and any(
        other.layer.label == layer.label and other.layer.place == layer.place
        for side in earlier
        for other in side
    )


def _behind_framing(side: Sequence[IndexedLayer], index: int) -> IndexedLayer:
    """A preamble comes and goes with the first of its files, which is the one to name."""
    entry = side[index]
    introduces = entry.layer.label.kind == "framing" and not entry.ends_block
    return side[index + 1] if introduces and side[index + 1].layer.file else entry


def _differ(was: IndexedLayer, now: IndexedLayer, same_timeline: bool) -> bool:
    if was.layer.text is None and now.layer.text is None and not same_timeline:
        return (
            identity(was.layer) != identity(now.layer)
            or differing_aspect(was, now, same_timeline) is not None
        )
    return differing_aspect(was, now, same_timeline) is not None


def _recut(was: IndexedLayer, now: IndexedLayer) -> bool:
    old, new = was.layer, now.layer
    if old.text is None or new.text is None or not framed_alike(old, new):
        return False
    if was.ends_block != now.ends_block or old.text != new.text:
        return old.tier != "tools"
    whole = was.ends_block and old.span.start == 0 and old.block.get("type") == "tool_result"
    return whole and content_digest(old.block) != content_digest(new.block)


def _what_happened(
    old: Sequence[IndexedLayer], new: Sequence[IndexedLayer], same_timeline: bool
) -> tuple[ChangeStatus, Aspect]:
    """Of the first of these layers on each side, which differ."""
    if not old or not new:
        return "removed" if old else "added", "text"
    was, now = old[0], new[0]

    def among(wanted: IndexedLayer, others: Sequence[IndexedLayer]) -> bool:
        namesakes = (other for other in others if identity(other.layer) == identity(wanted.layer))
        if identity(was.layer) != identity(now.layer) and wanted.layer.label.changes != "turn":
            return any(True for _ in namesakes)
        return any(differing_aspect(wanted, other, same_timeline) is None for other in namesakes)

    turn_ranges, was_there = among(was, new[1:]), among(now, old[1:])
    if turn_ranges or was_there:
        return (
            "moved" if turn_ranges and was_there else "added" if turn_ranges else "removed",
            "text",
        )
    return "changed", differing_aspect(was, now, same_timeline) or "unseen"


def _difference(
    tier: Tier,
    status: ChangeStatus,
    aspect: Aspect,
    was: IndexedLayer | None,
    now: IndexedLayer | None,
    places: tuple[BlockPlace, BlockPlace],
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

    # Where whole lines came or went, their words say more than the line break before them.
    whole_lines = at in (line_start, len(old), len(new))

    def rest(text: str) -> str:
        tail = text[at : at + _TAIL + 1]
        breaks = len(tail) - len(tail.lstrip("\r\n")) if whole_lines else 0
        tail = tail[:breaks] + tail[breaks:].partition("\n")[0]
        if len(tail) > _TAIL:
            return (tail.rpartition(" ")[0] if " " in tail[_TAIL // 2 :] else tail) + "…"
        return tail or text[at : at + 1]

    lead = new[max(line_start, at - _LEAD) : at]
    return Excerpt(new.count("\n", 0, at) + 1, at - line_start + 1, lead, rest(old), rest(new))
