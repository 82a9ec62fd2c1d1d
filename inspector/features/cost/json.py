"""The JSON of `cost`."""

from collections.abc import Sequence

from inspector.features.cache.json import miss_json
from inspector.features.cost.forecast import CONTROLS, Forecast, Scenario
from inspector.features.cost.layer_costs import LayerCost
from inspector.features.sessions.json import conversation_json
from inspector.model.blocks import Json
from inspector.model.cache_report import CacheReport
from inspector.model.timeline import Timeline
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import SessionCost


def _prices(tokens: int, ahead: Forecast | None, start: int = 0) -> Json:
    # A request that is not cached at all pays the plain price, which scripts know as `miss_usd`.
    names = ("hit_usd", "write_usd", "miss_usd")
    return dict(zip(names, ahead.prices(tokens, start) if ahead else (None,) * 3, strict=False))


def cost_json(scenario: Scenario, ahead: Forecast | None, layers: Sequence[LayerCost]) -> Json:
    def of_layer(layer: LayerCost) -> Json:
        return {
            "name": layer.name,
            "file": layer.file,
            "tokens": layer.tokens,
            **_prices(layer.tokens, ahead, layer.start),
            "forecast_usd": ahead and ahead.prices(layer.tokens, layer.start)[3],
            "session_usd": layer.so_far,
            "layers": list(map(of_layer, layer.members)),
        }

    return {
        "model": scenario.model,
        "tokens": scenario.tokens,
        **_prices(scenario.tokens, ahead),
        **{name: getattr(scenario, name) for name in CONTROLS},
        "ttl": None if scenario.is_implicit else scenario.ttl,
        "series": {
            "cached": ahead.cached if ahead else (),
            "uncached": ahead.uncached if ahead else (),
        },
        "break_even": ahead and ahead.break_even,
        "prices_as_of": find_model(scenario.model).as_of,
        "layers": list(map(of_layer, layers)),
    }


def session_cost_json(
    timeline: Timeline, report: CacheReport, cost: SessionCost, home: str
) -> Json:
    return {
        "usd": cost.total.usd,
        "main_usd": cost.own.usd,
        "no_cache_usd": cost.total.no_cache_usd,
        "no_miss_usd": cost.no_miss_usd,
        "warm_until": report.turns[-1].warm_until,
        "misses": [
            {"turn": turn.turn, **(miss_json(turn, home, timeline.cwd) or {})}
            for turn in report.misses
        ],
        "subagents": [
            conversation_json(*pair) | {"lost_usd": lost}
            for pair, lost in zip(cost.subagents, cost.lost_usd[1:], strict=True)
        ],
    }
