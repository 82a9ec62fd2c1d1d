"""The JSON of `turns`."""

from inspector.features.cache import text as wording
from inspector.model.blocks import Json
from inspector.model.cache_report import TurnReport


def miss_json(turn: TurnReport, home: str, cwd: str | None) -> Json | None:
    if (miss := turn.miss) is None:
        return None
    return {
        "cause": miss.cause,
        "explanation": wording.explanation(turn, home, cwd),
        "fix": wording.fix(turn) or None,
        "lost_tokens": miss.lost_tokens,
        "lost_usd": miss.lost_usd,
    }


def turn_json(turn: TurnReport, home: str, cwd: str | None) -> Json:
    request, change = turn.request, turn.change
    return {
        "turn": turn.turn,
        "time": request.time,
        "model": request.model,
        "provenance": request.provenance,
        "tokens": turn.tokens,
        "usage": request.usage and request.usage.as_api(),
        "usd": turn.usd,
        "predicted": {
            name: getattr(turn.predicted, name, None) for name in ("read", "write", "uncached")
        },
        "change": change and {"tier": change.tier, "layer": change.layer, "file": change.file},
        "miss": miss_json(turn, home, cwd),
        "api_miss_reason": request.miss_reason,
    }
