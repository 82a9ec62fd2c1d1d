"""The cost of things done otherwise: another TTL, a layer less, an edit, a hit for a miss."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.cost.forecast import Rewrite, Scenario
from inspector.features.cost.layer_costs import LayerCost
from inspector.model.cache_report import TurnReport
from inspector.model.difference import Difference
from inspector.model.parts import EditEffect
from inspector.model.usage import Usage
from inspector.providers.pricing import TTL_SECONDS, priced_model, rates, terms_of

Variation = Literal["ttl", "off", "change"]
VARIATIONS: tuple[Variation, ...] = ("ttl", "off", "change")


class CostWhatIf(Struct, frozen=True):
    """One change to a forecast's scenario."""

    kind: Variation
    layer: LayerCost | None = None
    turn: int = 2  # at which the layer changes
    effect: EditEffect = "rewritten"

    def applied_to(self, scenario: Scenario) -> Scenario:
        layer = self.layer
        if self.kind == "ttl" or layer is None:
            return scenario.with_choices({"ttl": "5m" if scenario.ttl == "1h" else "1h"})
        if self.kind == "off":
            return _without(layer, scenario)
        rewrites = {
            "rewritten": Rewrite(self.turn, kept=layer.kept),
            "appended": Rewrite(self.turn, added=layer.tokens),
        }
        return replace(scenario, rewrite=rewrites.get(self.effect))


def _without(layer: LayerCost, scenario: Scenario) -> Scenario:
    def shortened(prefix: int) -> int:
        return prefix - min(max(prefix - layer.start, 0), layer.tokens)

    others = (one for one in scenario.volatile if one.name != layer.name)
    return replace(
        scenario,
        tokens=max(scenario.tokens - layer.tokens, 0),
        hour_tokens=shortened(scenario.hour_tokens),
        volatile=tuple(replace(one, kept=shortened(one.kept)) for one in others),
    )


class PendingEdit(Struct, frozen=True, kw_only=True):
    """An edit on disk, and how it would reach a session that is running."""

    effect: EditEffect
    difference: Difference | None = None
    file: str | None = None
    added: int | None = None  # tokens, in each turn of the next session; None if not known
    kept: int = 0  # tokens that a running session still reads
    lost: int = 0  # tokens that a running session writes anew


def hit_and_miss(turn: TurnReport, split: Usage) -> tuple[Usage, Usage]:
    """The turn's input with a warm cache and with a cold one. One of them is what happened."""
    happened = replace(split, output=0)
    cached = split.read + split.write

    def supposed(read: int, write: int) -> Usage:
        hour = min(max(turn.hour_tokens - read, 0), write) if turn.hour_tokens else None
        return Usage(split.total - read - write, read, write, hour)

    if turn.outcome == "hit":
        return happened, supposed(0, cached)
    if turn.outcome == "miss" and turn.miss:
        lost = turn.miss.lost_tokens or 0
        return supposed(split.read + lost, max(split.write - lost, 0)), happened
    read = cached or split.total
    return Usage(uncached=split.total - read, read=read), happened


def extra_with_ttl(turns: Sequence[TurnReport], ttl: str) -> Decimal | None:
    """How much more these turns would have cost. None without their usage, times and prices."""
    extra, last = Decimal(0), None
    for turn in turns:
        usage, time, miss = turn.usage, turn.request.time, turn.miss
        if usage is None:
            continue
        price = rates(priced_model(turn.request), usage.total, terms_of(turn.request))
        if not (time and price and turn.usd is not None):
            return None
        read = usage.read
        if last and (time - last).total_seconds() > TTL_SECONDS[ttl]:
            read = read if ttl == "1h" else 0
        elif miss and miss.cause == "expiry" and not (miss.difference or miss.settings):
            read += min(miss.lost_tokens or 0, usage.write)
        varied = replace(usage, read=read, write=usage.read + usage.write - read, write_1h=None)
        extra += price.of(varied, ttl) - price.of(usage, turn.ttl)
        last = time
    return extra if last else None
