"""The cost of things done otherwise: another TTL, a layer less, an edit, a hit for a miss."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.analysis.cache.report import TurnReport
from inspector.analysis.forecast import Rewrite, Scenario
from inspector.analysis.layer_costs import LayerCost
from inspector.dialect.edits import Arrival
from inspector.model.difference import Difference
from inspector.model.usage import Usage

Variation = Literal["ttl", "off", "change"]
VARIATIONS: tuple[Variation, ...] = ("ttl", "off", "change")


class WhatIf(Struct, frozen=True):
    kind: Variation
    layer: LayerCost | None = None
    turn: int = 2  # at which the layer changes
    arrival: Arrival = "rewritten"

    def applied_to(self, scenario: Scenario) -> Scenario:
        layer = self.layer
        if self.kind == "ttl" or layer is None:
            return replace(scenario, ttl="5m" if scenario.ttl == "1h" else "1h")
        if self.kind == "off":
            return replace(scenario, tokens=max(scenario.tokens - layer.tokens, 0))
        rewrites = {
            "rewritten": Rewrite(self.turn, kept=layer.kept),
            "appended": Rewrite(self.turn, added=layer.tokens),
        }
        return replace(scenario, rewrite=rewrites.get(self.arrival))


class Edit(Struct, frozen=True, kw_only=True):
    """An edit on disk, and how it would reach a session that is running."""

    arrival: Arrival
    difference: Difference | None = None
    file: str | None = None
    added: int | None = None  # tokens, in each turn of the next session; None if not known
    lost: int = 0  # tokens that a running session writes anew


def hit_and_miss(turn: TurnReport, split: Usage) -> tuple[Usage, Usage]:
    """The turn's input with a warm cache and with a cold one. One of them is what happened."""
    happened = replace(split, output=0)
    cached = split.read + split.write
    if turn.outcome == "hit":
        return happened, Usage(uncached=split.uncached, write=cached)
    if turn.outcome == "miss" and turn.miss:
        lost = turn.miss.lost_tokens or 0
        write = max(split.write - lost, 0)
        return Usage(split.total - split.read - lost - write, split.read + lost, write), happened
    read = cached or split.total
    return Usage(uncached=split.total - read, read=read), happened
