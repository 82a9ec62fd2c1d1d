"""Claude Code's own layers in the next session: copied from a recorded one, or typical sizes."""

from collections.abc import Collection
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code import framing
from inspector.model.blocks import Json, content_digest
from inspector.model.layers import FIRST_MESSAGE, Layer, layers_of
from inspector.model.model_info import ModelInfo
from inspector.model.parts import Label, MemoryPart, Part, Span, Tier
from inspector.model.request import Marker, Request
from inspector.util.resources import resource

# The rest of a first message belongs to its own session: the prompt, its files and its mode.
_REUSABLE_KINDS = ("section", "skills", "agents", "mcp", "hook")


class TextSpan(Struct, frozen=True):
    """A span with its text, before it has a place in a block."""

    span: Span
    text: str = ""


class TextBlock(Struct, frozen=True):
    """A text block of a message, as a row of spans."""

    role: str
    pieces: tuple[TextSpan, ...]


class OwnLayers(Struct, frozen=True, kw_only=True):
    """All that Claude Code puts around the instruction files in a first request."""

    tools: tuple[Part, ...]
    system: tuple[Part, ...]
    markers: tuple[Marker, ...]  # on tools and system blocks
    control: Json | None  # the marker for the last block
    before: tuple[TextBlock, ...]  # the instruction files stand between these …
    after: tuple[TextBlock, ...]  # … and these
    preamble: TextSpan
    memory_frame: tuple[str, str] = (framing.OPEN, "")  # before and after the memory's header
    params: Json = {}


class TypicalLayer(Struct, frozen=True, omit_defaults=True):
    """The measured size of one of Claude Code's own layers."""

    tier: Tier
    part: int
    label: Label
    sizes: dict[str, int]
    role: str | None = None


class Typical(Struct, frozen=True):
    """Sizes measured on the real client, with none of its text."""

    client_version: str
    by_vocabulary: dict[str, list[TypicalLayer]]


def assembled(role: str, blocks: list[TextBlock]) -> Part:
    spans = [span for index, block in enumerate(blocks) for span in _placed(block.pieces, index)]
    content = [_text_block(block.pieces) for block in blocks]
    return _held({"role": role, "content": content}, spans)


def _text_block(pieces: tuple[TextSpan, ...]) -> Json:
    return {"type": "text", "text": "".join(piece.text for piece in pieces)}


def _placed(pieces: tuple[TextSpan, ...], block: int) -> list[Span]:
    spans, start = [], 0
    for piece in pieces:
        spans.append(replace(piece.span, block=block, start=start, end=start + len(piece.text)))
        start += len(piece.text)
    return spans


def _held(body: Json, spans: list[Span]) -> Part:
    """Typical layers have no text, so their names must tell their parts apart."""
    names = [span.label.name for span in spans if span.withheld]
    return MemoryPart(
        body, spans, content_digest({"body": body, "names": names}) if names else None
    )


def without_sections(block: Part, names: Collection[str]) -> Part:
    """A block of the system prompt, less the sections with these names."""
    spans, text = block.spans(), str(block.body().get("text"))
    pieces = tuple(
        TextSpan(span, text[span.start : span.end])
        for span in spans
        if span.label.name not in names
    )
    return block if len(pieces) == len(spans) else _held(_text_block(pieces), _placed(pieces, 0))


def typical_layers(model: ModelInfo) -> OwnLayers:
    table = msgspec.json.decode(resource("typical.json").read_bytes(), type=Typical)
    rows = table.by_vocabulary["3.0" if model.vocabulary == "3.0" else "4.8"]
    tools: list[Part] = []
    system: list[Part] = []
    blocks: list[TextBlock] = []
    preamble = TextSpan(Span(Label(framing.PREAMBLE, "framing", id=framing.PREAMBLE)))
    for (tier, _, role), group in groupby(rows, lambda row: (row.tier, row.part, row.role)):
        pieces = tuple(map(_typical_piece, group))
        if tier == "tools":
            tools.append(_held({"name": pieces[0].span.label.name}, _placed(pieces, 0)))
        elif tier == "system":
            system.append(_held(_text_block(pieces), _placed(pieces, 0)))
        else:
            preamble = next((p for p in pieces if p.span.label.id == framing.PREAMBLE), preamble)
            blocks += [TextBlock(role or "user", (p,)) for p in pieces if p is not preamble]
    control = {"type": "ephemeral"}
    return OwnLayers(
        tools=tuple(tools),
        system=tuple(system),
        markers=tuple(Marker(("system", n), control) for n in range(len(system))[-2:]),
        control=control,
        before=(),
        after=tuple(blocks),
        preamble=replace(preamble, text=framing.OPEN),
    )


def _typical_piece(row: TypicalLayer) -> TextSpan:
    return TextSpan(Span(replace(row.label, provenance="typical"), withheld=True, sizes=row.sizes))


def is_reusable(layer: Layer) -> bool:
    in_first_message = layer.group == FIRST_MESSAGE and layer.label.id != framing.INVOKED_SKILL
    budget = layer.label.id == framing.TOKEN_BUDGET
    return layer.tier != "messages" or (
        in_first_message and (layer.label.kind in _REUSABLE_KINDS or budget)
    )


def borrowed_layers(first_turn: Request, typical: OwnLayers) -> OwnLayers:
    """What that session's client put around its instruction files. `typical` fills any gap."""
    before: list[TextBlock] = []
    after: list[TextBlock] = []
    blocks, preamble, memory_frame = before, typical.preamble, typical.memory_frame
    messages = [layer for layer in layers_of(first_turn) if layer.tier == "messages"]
    for _, group in groupby(messages, lambda layer: layer.place):
        layers = list(group)
        lead, text = layers[0], layers[0].text or ""
        if lead.label.id == framing.PREAMBLE:
            preamble = _borrowed_piece(lead)
        elif lead.label.kind == "memory":
            memory_frame = (text.partition("Contents of ")[0], framing.quoting_note(text))
        if (
            lead.label.id == framing.PREAMBLE
            or lead.role == "system"
            or lead.label.id == framing.GIT_ATTRIBUTION
        ):
            blocks = after
        if pieces := tuple(_borrowed_piece(layer) for layer in layers if is_reusable(layer)):
            blocks.append(TextBlock(lead.role or "user", pieces))
    in_messages = [
        marker.value for marker in first_turn.markers if marker.path[:1] == ("messages",)
    ]
    return OwnLayers(
        tools=tuple(map(_borrowed_part, first_turn.tools)),
        system=tuple(map(_borrowed_part, first_turn.system)),
        markers=tuple(marker for marker in first_turn.markers if marker.path[:1] != ("messages",)),
        control=in_messages[-1] if in_messages else None,
        before=tuple(before),
        after=tuple(after),
        preamble=preamble,
        memory_frame=memory_frame,
        params=first_turn.params,
    )


def _borrowed_span(span: Span) -> Span:
    return replace(span, label=replace(span.label, provenance="borrowed"))


def _borrowed_piece(layer: Layer) -> TextSpan:
    return TextSpan(_borrowed_span(layer.span), layer.text or "")


def _borrowed_part(part: Part) -> Part:
    return MemoryPart(part.body(), [_borrowed_span(span) for span in part.spans()], part.digest)
