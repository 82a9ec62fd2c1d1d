"""A request as a flat list of named layers, and that list with its counts."""

from __future__ import annotations

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.blocks import Json, block_text, content_digest, formatted
from inspector.model.parts import TIERS, Label, Part, Provenance, Span, Tier
from inspector.model.request import Breakpoint, Request

CountMethod = Literal["precise", "quick", "api", "none"]

FIRST_MESSAGE = "First message"
CONVERSATION = "Conversation"


class Layer(Struct, frozen=True, kw_only=True):
    """A span at its place in one request."""

    span: Span
    tier: Tier
    part: int  # index within the tier; -1 for a layer that the API adds
    role: str | None  # of its message
    group: str
    provenance: Provenance
    block: Json  # the whole tool or block that it lies in
    text: str | None

    @property
    def label(self) -> Label:
        return self.span.label

    @property
    def name(self) -> str:
        return self.span.label.name

    @property
    def file(self) -> str | None:
        return self.span.label.file

    @property
    def place(self) -> tuple[int, int, int]:
        """Comparable with `Breakpoint.place`."""
        return TIERS.index(self.tier), self.part, self.span.block

    @property
    def deferred(self) -> bool:
        """A tool that is outside the cached prefix, and free until it is referenced."""
        return self.tier == "tools" and bool(self.block.get("defer_loading"))

    def continues(self, earlier: Layer) -> bool:
        """Whether both are pieces of one copy of a file, which its imports have split."""
        content = self.span.content
        is_same = (self.file, self.place, content) == (
            earlier.file,
            earlier.place,
            earlier.span.content,
        )
        return bool(self.file and content and is_same and content.strip() not in (self.text or ""))


def part_layers(
    part: Part, tier: Tier, index: int, provenance: Provenance, band: str = CONVERSATION
) -> Iterator[Layer]:
    """The layers of one part. `band` is the group of a message's spans that name none."""
    body = part.body()
    blocks = body["content"] if tier == "messages" else [body]
    texts = [formatted(body)] if tier == "tools" else [block_text(block) for block in blocks]
    for span in part.spans():
        yield Layer(
            span=span,
            tier=tier,
            part=index,
            role=body.get("role") if tier == "messages" else None,
            group=span.label.group or (band if tier == "messages" else tier.capitalize()),
            provenance=span.label.provenance or provenance,
            block=blocks[span.block],
            text=None if span.withheld else texts[span.block][span.start : span.end],
        )


def layers_of(request: Request) -> list[Layer]:
    """Every layer of the request's own, in wire order. Loads the whole request."""
    layers: list[Layer] = []
    band = FIRST_MESSAGE
    for tier in TIERS:
        for index, part in enumerate(request.parts(tier)):
            if tier == "messages" and part.body().get("role") == "assistant":
                band = CONVERSATION
            layers += part_layers(part, tier, index, request.provenance, band)
    return layers


class PlacedBreakpoint(Struct, frozen=True):
    """A breakpoint among the layers."""

    breakpoint: Breakpoint
    after: int  # index of the last layer in the prefix
    prefix_tokens: int | None
    too_short: bool  # under the model's minimum, so the API ignores it


class CountedRequest(Struct, frozen=True, kw_only=True, eq=False):
    """A request's layers with their tokens, framing included."""

    request: Request
    layers: tuple[Layer, ...]
    tokens: tuple[int, ...] | None  # one per layer; None when the counter is "none"
    estimated: frozenset[int] = frozenset()  # layers whose figure is a guess: shown with "≈"
    breakpoints: tuple[PlacedBreakpoint, ...] = ()
    count_method: CountMethod = "none"
    settled: bool = True  # False while better counts are still to come

    @property
    def total(self) -> int | None:
        return None if self.tokens is None else sum(self.tokens)

    @property
    def hour_tokens(self) -> int:
        """The size of the prefix that is cached for an hour, if the rest is cached for less."""
        placed = [one for one in self.breakpoints if not one.too_short]
        hour = [one for one in placed if one.breakpoint.ttl == "1h"]
        return hour[-1].prefix_tokens or 0 if hour and hour[-1] is not placed[-1] else 0

    def kept_before(self, index: int) -> int:
        """The tokens up to the last breakpoint before a layer, which survive a change to it."""
        before = (one for one in self.breakpoints if one.after < index and not one.too_short)
        return max((one.prefix_tokens or 0 for one in before), default=0)

    def with_tokens(self, tokens: Sequence[int] | None, minimum: int) -> CountedRequest:
        """A copy with these counts, and its breakpoints sized by them and the cache's minimum."""
        places = [layer.place for layer in self.layers]
        sums = None if tokens is None else list(accumulate(tokens))
        placed = []
        for mark in self.request.breakpoints():
            if (after := bisect_right(places, mark.place) - 1) >= 0:
                prefix = sums[after] if sums else None
                short = prefix is not None and prefix < minimum and not self.request.partial
                placed.append(PlacedBreakpoint(mark, after, prefix, short))
        counts = None if tokens is None else tuple(tokens)
        return replace(self, tokens=counts, breakpoints=tuple(placed))

    def hashes(self) -> tuple[str, list[str]]:
        """The hashes of the request and of each breakpoint's prefix, without cache markers."""
        running = hashlib.sha256(self.request.model.encode(errors="surrogatepass"))
        wanted = {placed.after for placed in self.breakpoints}
        prefixes, before = {}, None
        for index, layer in enumerate(self.layers):
            if layer.place != before and not layer.deferred:
                role = layer.role if layer.span.block == 0 else ""
                running.update(f"{layer.tier}{role}{content_digest(layer.block)}".encode())
                before = layer.place
            if index in wanted:
                prefixes[index] = running.hexdigest()
        return running.hexdigest(), [prefixes[placed.after] for placed in self.breakpoints]


# Counts a request's layers.
Measure = Callable[[Request], CountedRequest]
# The file and line that set a breakpoint.
Locate = Callable[[PlacedBreakpoint], tuple[str | None, int | None]]
