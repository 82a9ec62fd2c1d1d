"""One request to a model, and its cache breakpoints."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from inspector.model.blocks import THINKING, Json
from inspector.model.parts import TIERS, History, Part, Provenance, Tier
from inspector.model.usage import Usage

JsonPath = tuple[str | int, ...]


class Marker(Struct, frozen=True):
    """A `cache_control` value, and the path of the object in the request that carries it."""

    path: JsonPath
    value: Any


class Breakpoint(Struct, frozen=True, gc=False):
    """The end of a prefix that the request asks the API to cache."""

    tier: Tier
    part: int
    block: int  # within a message; 0 in the other tiers
    ttl: str = "5m"
    scope: str | None = None
    automatic: bool = False  # placed by the request's top-level `cache_control`

    @property
    def place(self) -> tuple[int, int, int]:
        return _place(self.tier, self.part, self.block)


class LeftOutSection(Struct, frozen=True):
    """A tool or section of a registry that a request does not send."""

    name: str
    group: str | None
    reason: str
    after: tuple[int, int, int]  # the place of the block that it would follow


class Request(Struct, frozen=True, kw_only=True, eq=False):
    """One request to a model, with the usage that its reply reported."""

    model: str
    provenance: Provenance
    provider: str  # the id of the API that it is for
    client: str | None = None  # the id of the client that built it; None for any other program
    sent_model: str | None = None  # the source's own, where `model` was put in its place
    params: Json = {}  # the rest of the body: max_tokens, thinking, tool_choice, …
    tools: tuple[Part, ...] = ()
    system: tuple[Part, ...] = ()
    messages: History = History()
    markers: tuple[Marker, ...] = ()
    markers_inferred: bool = False

    time: datetime | None = None  # when it was sent; always with a time zone
    client_version: str | None = None
    usage: Usage | None = None
    reply_id: str | None = None
    miss_reason: Json | None = None  # the reply's own `diagnostics.cache_miss_reason`
    compacted: bool = False  # the conversation was compacted since the turn before
    results_cleared: bool = False  # old tool results were taken out of it
    resumed: bool = False  # the first request of a later client process
    reads: tuple[str, ...] = ()  # files that the reply went on to read, write or edit

    left_out: tuple[LeftOutSection, ...] = ()
    partial: bool = False  # some of the request is not in the source
    count_method: Literal["precise", "quick"] | None = None  # how a saved snapshot was counted
    overhead: dict[str, int] = {}  # tokens that `params` cost, stated in advance like `Span.sizes`
    verify: Callable[[], bool] | None = None  # whether the rebuild matches its recorded digest

    def parts(self, tier: Tier) -> Sequence[Part]:
        if tier == "messages":
            return self.messages.parts()
        return self.tools if tier == "tools" else self.system

    @property
    def has_remainder(self) -> bool:
        """Whether one layer, which is sized from the usage, stands for all that is not recorded."""
        first = (*self.tools[:1], *self.system[:1]) if self.partial else ()
        return any(span.remainder for part in first for span in part.spans())

    def breakpoints(self) -> list[Breakpoint]:
        """The cache breakpoints, in wire order. Loads a message only for automatic caching."""
        found = {mark.place: mark for mark in filter(None, map(_breakpoint, self.markers))}
        if automatic := self._automatic_breakpoint():
            found.setdefault(automatic.place, automatic)
        return [found[place] for place in sorted(found)]

    def _automatic_breakpoint(self) -> Breakpoint | None:
        control = self.params.get("cache_control")
        if not isinstance(control, dict):
            return None
        history = self.messages
        while history.before and history.last:
            for index, block in reversed(list(enumerate(history.last.body()["content"]))):
                if block.get("type") not in THINKING and block.get("text") != "":
                    return _at("messages", history.length - 1, index, control, automatic=True)
            history = history.before
        tier: Tier = "system" if self.system else "tools"
        count = len(self.parts(tier))
        return _at(tier, count - 1, 0, control, automatic=True) if count else None

    def body(self) -> Json:
        """The Messages API body, cache markers included. Its nested values are shared."""
        body: Json = {"model": self.model, **self.params}
        for tier in TIERS:
            if (parts := self.parts(tier)) or tier == "messages":
                body[tier] = [part.body() for part in parts]
        for marker in self.markers:
            body = _marked(body, marker.path, marker.value)
        return body


@lru_cache(maxsize=4096)  # Long sessions repeat their places, and keep several for each turn.
def _place(tier: Tier, part: int, block: int) -> tuple[int, int, int]:
    return TIERS.index(tier), part, block


def _at(tier: Tier, part: int, block: int, control: Json, automatic: bool = False) -> Breakpoint:
    scope = control.get("scope")
    ttl = str(control.get("ttl") or "5m")
    return Breakpoint(tier, part, block, ttl, str(scope) if scope else None, automatic)


def _breakpoint(marker: Marker) -> Breakpoint | None:
    """None for a data key that happens to be called `cache_control`."""
    if isinstance(marker.value, dict):
        match marker.path:
            case ("tools", int(part)):
                return _at("tools", part, 0, marker.value)
            case ("system", int(part)):
                return _at("system", part, 0, marker.value)
            case ("messages", int(part), "content", int(block), *rest) if "input" not in rest:
                return _at("messages", part, block, marker.value)
    return None


def _marked(value: Any, path: JsonPath, control: Any) -> Any:
    """A copy with the marker set; only the objects along the path are copied."""
    if not path:
        return {**value, "cache_control": control} if isinstance(value, dict) else value
    try:
        inner = value[path[0]]
        copy = value.copy()
    except (LookupError, TypeError, AttributeError):
        return value  # The marked block is missing from the source, which `verify` reports.
    copy[path[0]] = _marked(inner, path[1:], control)
    return copy
