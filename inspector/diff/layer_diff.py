"""Which layers were added, removed, changed or moved between two requests."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator

from inspector.diff.alignment import align, in_order
from inspector.diff.first_difference import comparable
from inspector.diff.layer_equality import (
    IndexedLayer,
    comparable_text,
    compared_texts,
    differing_aspect,
    identity,
    indexed_layers,
    is_dialogue,
    placeholder,
    shown_text,
)
from inspector.diff.text_diff import TextDiff
from inspector.model.difference import ChangeStatus, LayerChange
from inspector.model.layers import CountedRequest, Layer
from inspector.model.parts import TIERS, Tier


def layer_changes(
    before: CountedRequest, after: CountedRequest, same_timeline: bool
) -> list[LayerChange]:
    """What became of each layer, in the later request's order, with removed layers where they
    stood.

    A tier that only one of the two holds as it was sent is left out.
    """
    tiers = {tier for tier in TIERS if comparable(before.request, after.request, tier)}
    old, new = _Request(before, tiers), _Request(after, tiers)
    partners = _partners(old.entries, new.entries, same_timeline)
    cached = [(i, j) for j, i in sorted(partners.items()) if not new.entries[j].layer.deferred]
    in_place = {j: i for i, j in in_order(cached)}
    gone = deque(sorted(set(range(len(old.entries))) - set(partners.values())))
    anchors = deque(in_place.items())
    changes: list[LayerChange] = []

    def removed_before(index: int, tier: str) -> Iterator[LayerChange]:
        while gone and gone[0] < index and old.tier(gone[0]) <= TIERS.index(tier):
            yield old.alone(gone.popleft(), "removed")

    for j, entry in enumerate(new.entries):
        while anchors and anchors[0][0] < j:
            anchors.popleft()
        changes += removed_before(anchors[0][1] if anchors else len(old.entries), entry.layer.tier)
        if j not in partners:
            changes.append(new.alone(j, "added"))
            continue
        was, tokens = old.entries[partners[j]], (old.tokens[partners[j]], new.tokens[j])
        moved = j not in in_place and not entry.layer.deferred
        changes.append(_paired(was, entry, tokens, moved, same_timeline))
    changes += removed_before(len(old.entries), TIERS[-1])
    # A typical layer with no partner says nothing of what was sent.
    return [c for c in changes if (c.before and c.after) or c.layer.provenance != "typical"]


def text_diff(change: LayerChange) -> TextDiff | None:
    """The diff of a layer's text. None where the text is withheld."""
    was, now = change.before, change.after
    if any(layer and layer.text is None for layer in (was, now)):
        return None
    if was and now and change.aspect:
        return TextDiff(*compared_texts(was, now, change.aspect))
    text = shown_text(change.layer)
    return TextDiff(text if was else None, text if now else None)


class _Request:
    def __init__(self, counted: CountedRequest, tiers: set[Tier]) -> None:
        kept = [n for n, layer in enumerate(counted.layers) if layer.tier in tiers]
        self.entries = indexed_layers([counted.layers[n] for n in kept])
        self.tokens = [counted.tokens[n] if counted.tokens else None for n in kept]

    def tier(self, index: int) -> int:
        return self.entries[index].layer.place[0]

    def alone(self, index: int, status: ChangeStatus) -> LayerChange:
        layer, tokens = self.entries[index].layer, self.tokens[index]
        if status == "added":
            return LayerChange(status=status, before=None, after=layer, token_delta=tokens)
        return LayerChange(status=status, before=layer, after=None, token_delta=tokens and -tokens)


def _paired(
    was: IndexedLayer,
    now: IndexedLayer,
    tokens: tuple[int | None, int | None],
    moved: bool,
    same_timeline: bool,
) -> LayerChange:
    aspect = differing_aspect(was, now, same_timeline)
    if was.layer.tier != now.layer.tier and comparable_text(was.layer) == comparable_text(
        now.layer
    ):
        aspect, moved = None, True
    # What is not recorded is sized from the usage, so its size holds every error of the count.
    if now.layer.span.remainder:
        tokens = None, None
    return LayerChange(
        status="changed" if aspect else "moved" if moved else "same",
        before=was.layer,
        after=now.layer,
        aspect=aspect,
        token_delta=None if tokens[0] is None or tokens[1] is None else tokens[1] - tokens[0],
    )


def _partners(
    old: list[IndexedLayer], new: list[IndexedLayer], same_timeline: bool
) -> dict[int, int]:
    """For each layer of the later request that the earlier also has, its index there."""

    def content(layer: Layer) -> Hashable:
        if layer.text is None:
            return identity(layer), placeholder(layer) if same_timeline else None
        return (
            identity(layer),
            comparable_text(layer),
            str(layer.block.get("id") or layer.block.get("tool_use_id")),
        )

    partners = {
        j: i
        for run in align([content(e.layer) for e in old], [content(e.layer) for e in new])
        if run.same
        for i, j in zip(run.old, run.new, strict=True)
    }
    ways: tuple[Callable[[Layer], Hashable], ...] = (
        lambda layer: None if _is_repeated(layer) else content(layer),
        lambda layer: None if _is_repeated(layer) else identity(layer),
        # The same project may have been opened in another folder.
        lambda layer: layer.name if layer.file and layer.span.content is not None else None,
        # Text that no registry knows is named by its first words, which may be what changed.
        lambda layer: (layer.place, layer.label.kind == "other" or identity(layer)),
    )
    for key_of in ways:
        taken = set(partners.values())
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for i, (layer, _) in enumerate(old):
            if i not in taken:
                free[key_of(layer)].append(i)
        free.pop(None, None)
        for j, (layer, _) in enumerate(new):
            if j not in partners and (waiting := free.get(key_of(layer))):
                partners[j] = waiting.popleft()
    return partners


def _is_repeated(layer: Layer) -> bool:
    """Any number of such layers share a name, so the name does not say that two are the same."""
    return is_dialogue(layer) or (
        layer.tier == "messages" and layer.label.changes == "turn" and not layer.file
    )
