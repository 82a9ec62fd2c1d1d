"""Matching the layers of a redacted snapshot to another source's.

Each export numbers its aliases anew, so an alias says nothing about which layer it is.
"""

import re
from collections.abc import Hashable
from difflib import SequenceMatcher

from msgspec.structs import replace

from inspector.model.layers import CountedRequest, Layer, layers_of
from inspector.model.parts import TIERS, History, Label, MemoryPart, Part

_NUMBER = re.compile(r"(?<=[a-z][- ])\d+")


def with_labels_of(other: CountedRequest, redacted: CountedRequest) -> CountedRequest:
    """The redacted request, with each alias replaced by the label of the other's matching layer."""
    aliased = [layer for layer in redacted.layers if _is_alias(layer.label)]
    public = {layer.name for layer in redacted.layers if not _is_alias(layer.label)}
    candidates = [layer for layer in other.layers if layer.file or layer.name not in public]
    labels = {_position(layer): _unmatched(layer.label) for layer in aliased}
    for kind in set(map(_kind, aliased)):
        ours, theirs = ([la for la in side if _kind(la) == kind] for side in (aliased, candidates))
        sizes = SequenceMatcher(None, _sizes(redacted, ours), _sizes(other, theirs), autojunk=False)
        for _, start, end, other_start, other_end in sizes.get_opcodes():
            pairs = zip(ours[start:end], theirs[other_start:other_end], strict=False)
            labels |= {_position(layer): partner.label for layer, partner in pairs}

    def relabelled(tier: int, index: int, part: Part) -> Part:
        spans = [
            replace(span, label=labels.get((tier, index, span.block, span.start), span.label))
            for span in part.spans()
        ]
        return MemoryPart(part.body(), spans, part.digest)

    tools, system, messages = (
        tuple(relabelled(tier, *each) for each in enumerate(redacted.request.parts(name)))
        for tier, name in enumerate(TIERS)
    )
    history = History().extended(messages)
    request = replace(redacted.request, tools=tools, system=system, messages=history)
    added_by_api = (layer for layer in redacted.layers if layer.part < 0)
    return replace(redacted, request=request, layers=(*added_by_api, *layers_of(request)))


def _is_alias(label: Label) -> bool:
    return bool(label.file or _NUMBER.search(label.name))


def _unmatched(label: Label) -> Label:
    """Without its numbers, which may be those of some other layer in the other source."""
    file = label.file and _NUMBER.sub("?", label.file)
    return replace(label, name=_NUMBER.sub("?", label.name), file=file)


def _kind(layer: Layer) -> Hashable:
    return layer.tier, layer.label.kind, layer.label.file_kind


def _position(layer: Layer) -> tuple[int, ...]:
    return (*layer.place, layer.span.start)


def _sizes(counted: CountedRequest, layers: list[Layer]) -> list[int | None]:
    sizes = dict(zip(map(_position, counted.layers), counted.tokens or (), strict=False))
    return [sizes.get(_position(layer)) for layer in layers]
