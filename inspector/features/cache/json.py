"""The JSON of `turns`."""

from inspector.features.cache import text as wording
from inspector.model.blocks import Json
from inspector.model.cache_report import Miss, TurnReport
from inspector.model.request import Request


def miss_json(turn: TurnReport, home: str, cwd: str | None) -> Json | None:
    if (miss := turn.miss) is None:
        return None
    return {
        "cause": miss.cause,
        "explanation": wording.explanation(turn, home, cwd),
        "fix": wording.fix(turn) or None,
        "lost_tokens": miss.lost_tokens,
        "lost_usd": miss.lost_usd,
        "clues": _clues(miss, turn.request),
    }


def _clues(miss: Miss, request: Request) -> list[str]:
    clues = miss.clues
    found = {
        "earlier-turn": clues.read_up_to,
        "shrunk": clues.shrunk,
        "new-version": clues.versions,
        "resumed": request.resumed and miss.cause == "unknown",
        "tool-loaded": clues.loaded_tools,
        "skill-effort": clues.skill,
    }
    return [code for code, fact in found.items() if fact]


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
