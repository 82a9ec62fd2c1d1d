"""Whether two layers are alike and, if they are not, in what they differ."""

import json
from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from inspector.model.blocks import Json, block_text, content_digest, formatted
from inspector.model.difference import Aspect
from inspector.model.layers import Layer

_CHUNK = 4096
_DIALOGUE = ("message", "thinking", "tool-call", "tool-result", "media")
_TEXT_KEYS = ("text", "thinking", "content")


class IndexedLayer(NamedTuple):
    """A layer, with what comparing it needs."""

    layer: Layer
    ends_block: bool


def identity(layer: Layer) -> Hashable:
    """What makes it the same layer in another request, whatever its text and place."""
    # A section's file is only where it is defined.
    return layer.tier == "tools", layer.name, None if layer.label.kind == "section" else layer.file


def indexed_layers(layers: Sequence[Layer]) -> list[IndexedLayer]:
    return [
        IndexedLayer(layer, following is None or following.place != layer.place)
        for layer, following in zip_longest(layers, layers[1:])
    ]


def common_prefix(old: str, new: str) -> int:
    """How many leading characters two texts share."""
    start, shorter = 0, min(len(old), len(new))
    while start < shorter and old[start : start + _CHUNK] == new[start : start + _CHUNK]:
        start += _CHUNK
    pairs = zip(old[start : start + _CHUNK], new[start : start + _CHUNK], strict=False)
    return next((n for n, (a, b) in enumerate(pairs, start) if a != b), shorter)


def differing_aspect(old: IndexedLayer, new: IndexedLayer, same_timeline: bool) -> Aspect | None:
    """In what two layers differ; None if in nothing, or in nothing that can be known."""
    was, now = old.layer, new.layer
    if was.text is None or now.text is None:
        return "unseen" if _withheld_differ(old, new, same_timeline) else None
    if not framed_alike(was, now) and (was.file, text_without_wrapper(was)) == (
        now.file,
        text_without_wrapper(now),
    ):
        return None
    is_json = was.tier == "tools" or was.block.get("type") == "tool_use"
    if is_json and was.text != now.text and was.block == now.block:
        # Only the keys of a schema or an input are read in the order written.
        if content_digest(was.block) == content_digest(now.block):
            return None
        return "key-order" if _sorted_json(was) == _sorted_json(now) else "text"
    # An import that ends its importer also holds the importer's closing mark.
    ends_alike = old.ends_block == new.ends_block and was.label.file_kind != "import"
    if was.text != now.text and (ends_alike or comparable_text(was) != comparable_text(now)):
        return "text"
    opens_block = was.span.start == now.span.start == 0
    if was.role != now.role or (opens_block and _fields(was) != _fields(now)):
        return "fields"
    return None


def framed_alike(was: Layer, now: Layer) -> bool:
    """A prediction or a reconstruction has the text right, but only guesses what wraps it."""
    return was.provenance == now.provenance


def text_without_wrapper(layer: Layer) -> str:
    """What a layer says, however it is wrapped."""
    return (shown_text(layer) or "").rstrip("\n")


def is_dialogue(layer: Layer) -> bool:
    return layer.label.kind in _DIALOGUE


def comparable_text(layer: Layer) -> str:
    """A layer's text without the end that only says whether another layer follows in the block."""
    text, content = layer.text or "", layer.span.content
    if content and (start := text.rfind(content)) >= 0:
        return text[: start + len(content)]
    return text.rstrip("\n")


def compared_texts(was: Layer, now: Layer, aspect: Aspect) -> tuple[str, str]:
    """The two texts that show a difference best."""
    if aspect == "fields":
        return formatted(_described(was)), formatted(_described(now))
    if was.tier == now.tier == "tools":
        in_old_order = {key: now.block[key] for key in was.block if key in now.block}
        return formatted(was.block), formatted(in_old_order | now.block)
    old, new = was.span.content, now.span.content
    if old is not None and new is not None and old != new:
        return old, new
    return was.text or "", now.text or ""


def shown_text(layer: Layer) -> str | None:
    """The text to show of a layer. For a file, its text without the client's framing."""
    return layer.text if layer.text is None or layer.span.content is None else layer.span.content


def placeholder(layer: Layer) -> str:
    """What lies where a withheld layer's text would. A redacted snapshot puts a mark there."""
    if layer.tier == "tools":
        return formatted(layer.block)
    return block_text(layer.block)[layer.span.start : layer.span.end]


def _withheld_differ(old: IndexedLayer, new: IndexedLayer, same_timeline: bool) -> bool:
    was, now = old.layer, new.layer
    if (was.text is None) != (now.text is None) or "typical" in (was.provenance, now.provenance):
        return False
    if same_timeline and was.span.content and old.ends_block != new.ends_block:
        return was.span.content != now.span.content
    if same_timeline:
        return placeholder(was) != placeholder(now)
    sizes = now.span.sizes
    return any(sizes.get(scale, size) != size for scale, size in was.span.sizes.items())


def _sorted_json(layer: Layer) -> str:
    """Tells 1 from 1.0 and true, as `==` does not."""
    return json.dumps(layer.block, sort_keys=True)


def _fields(layer: Layer) -> Json:
    return {key: value for key, value in layer.block.items() if key not in _TEXT_KEYS}


def _described(layer: Layer) -> Json:
    return ({"role": layer.role} if layer.role else {}) | dict(sorted(_fields(layer).items()))
