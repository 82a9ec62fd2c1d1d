"""The sentences about a turn's use of the cache. Its provider and its client word the causes."""

from inspector.clients import client_by_id
from inspector.features.cache.caveats import endpoint_notices, extra_charges, unfinished_output
from inspector.model.cache_report import CacheReport, Miss, MissCause, TurnReport
from inspector.model.timeline import Timeline
from inspector.providers import provider_by_id
from inspector.providers.base import MissText
from inspector.providers.pricing import priced_model
from inspector.util.formatting import one_line, pluralize, usd

_CAUSES: dict[MissCause, str] = {
    "change": "Prompt changed",
    "compaction": "Compaction",
    "settings": "Settings changed",
    "expiry": "Cache expired",
    "below-minimum": "Too short to cache",
    "lookback": "Beyond the lookback",
    "not-caching": "Not caching",
    "unknown": "Unknown",
}
_SUBSCRIPTION = "This session was paid by subscription: dollars are API equivalents, not a bill."


def cause_title(miss: Miss) -> str:
    if miss.cause == "change" and miss.difference and miss.difference.models:
        return "Model changed"
    return _CAUSES[miss.cause]


def first_turn_title(turn: TurnReport) -> str:
    """An implicit cache does not always say whether it stored anything."""
    is_implicit = provider_by_id(turn.request.provider).cache.is_implicit
    return "First turn" if is_implicit else "First write"


def outcome(turn: TurnReport) -> str:
    recorded, predicted = {
        "hit": ("Hit", "Hit expected"),
        "miss": ("Miss", "Miss expected"),
        "cold": (first_turn_title(turn),) * 2,
        "uncached": ("Not cached", "Not cached"),
    }[turn.outcome]
    return recorded if turn.usage else predicted


def loss(miss: Miss, subscription: bool = False) -> str:
    if not miss.lost_tokens:
        return ""
    tokens = pluralize(miss.lost_tokens, "token")
    if miss.lost_usd is None:
        return f"{tokens} lost"
    if subscription:
        return f"{tokens} lost ({usd(miss.lost_usd)} at API prices)"
    return f"{tokens} and {usd(miss.lost_usd)} lost"


def notices(timeline: Timeline, report: CacheReport) -> list[str]:
    """How far the report can be relied on."""
    turns, said = report.turns, []
    if turns and provider_by_id(turns[0].request.provider).cache.is_implicit:
        said.append(
            "This provider caches automatically, without breakpoints, so hits cannot be predicted."
        )
    elif pieced := sum(turn.request.provenance == "reconstructed" for turn in turns):
        said.append(
            f"The request was not recorded for {pluralize(pieced, 'turn')}, so causes there are "
            "inferred from token usage, timing and the transcript."
        )
    if unrecorded := [turn for turn in turns if turn.usage is None]:
        which = (
            "" if len(unrecorded) == len(turns) else f" for {pluralize(len(unrecorded), 'turn')}"
        )
        said.append(f"No usage was recorded{which}: reads and writes are expected, not measured.")
        if any(turn.estimated and turn.predicted for turn in unrecorded):
            said.append(
                "This session is very long, so the tokens of later turns are estimated from "
                "their length."
            )
        if len(turns) > 1 and all(turn.request.time is None for turn in turns):
            said.append(
                "There are no timestamps, so the requests are assumed to have no pauses between "
                "them."
            )
    if any(
        turn.usage and turn.request.sent_model not in (None, turn.request.model) for turn in turns
    ):
        said.append(
            "Tokens are those recorded for the model that answered. Prices are those of the "
            "selected model."
        )
    if others := {priced_model(r) for r in timeline.requests if priced_model(r) != r.model}:
        names = one_line(", ".join(sorted(others)), 120)
        said.append(
            f"Some turns are priced for {names}, which answered instead of the requested model."
        )
    said += (*extra_charges(timeline), *unfinished_output(report.spend))
    said += endpoint_notices((priced_model(r), r.reply_id) for r in timeline.requests)
    if timeline.client and not timeline.kind.is_prediction:
        said += filter(None, [client_by_id(timeline.client).terms.unrecorded_cost])
    if timeline.subscription:
        said.append(_SUBSCRIPTION)
    return said


def in_brief(turn: TurnReport) -> str:
    """The cause of a turn's miss in a few words, with no full stop."""
    return _provider_text(turn).in_brief(turn)


def explanation(turn: TurnReport, home: str | None = None, cwd: str | None = None) -> str:
    name = client_by_id(turn.request.client).terms.name
    return _provider_text(turn).explanation(turn, name, home, cwd)


def fix(turn: TurnReport) -> str:
    """What to do about a turn's miss; empty where there is nothing to do."""
    request, miss = turn.request, turn.miss
    own = client_by_id(request.client).miss_fix(request, miss) if request.client and miss else None
    advice = _provider_text(turn).fix(turn) if own is None else own
    if advice and miss and miss.expired and miss.cause in ("change", "settings"):
        return f"{advice} This turn would still have missed, because the cache had expired."
    return advice


def _provider_text(turn: TurnReport) -> MissText:
    return provider_by_id(turn.request.provider).cache.text
