"""The sentences about what sessions have cost, and of the prices behind it."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from inspector.clients.base import Client
from inspector.features.cache.caveats import endpoint_notices, missing_subagents, unfinished_output
from inspector.model.cache_report import CacheReport, TurnReport
from inspector.model.environment import Environment
from inspector.model.sessions import RecordedSession
from inspector.model.usage import Spend
from inspector.providers.catalogue import catalogue, find_model, prices_file
from inspector.providers.pricing import SessionCost, rates, terms_of
from inspector.util.formatting import duration, one_line, pluralize, share, short_path, usd

PRICES_UNUSED = "Your own prices are not in use."
# Each caption with its meaning.
SPENDER_COLUMNS = {
    "Conversation": "Press Enter to open a subagent",
    "Turns": "Each API response counts once",
    "Input": "Input tokens",
    "Read": "The share of input tokens that were read from the cache",
    "Output": "Output tokens",
    "Cost": "Input and output",
    "Lost": "The part of the cost that went to cache misses",
}
MISS_COLUMNS = {
    "Cause": "Press Enter to see what changed",
    "Turn": "Counted from 1",
    "Tokens lost": "Tokens that were not read from the cache",
    "Money lost": "What those tokens cost, minus the price of reading them from the cache",
}


class Caption(NamedTuple):
    """A title with a line of detail."""

    title: str
    detail: str


def compact(count: int) -> str:
    """Three digits at most: 950, 12.4k, 1.2M."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{unit}"
    return str(count)


def unpriced_mark(spend: Spend) -> str:
    """The "+" that follows a sum which leaves out a model that has no price."""
    return "+" if spend.unpriced and spend.usd is not None else ""


def spent(spend: Spend) -> str:
    return usd(spend.usd) + unpriced_mark(spend)


def session_price(spend: Spend, subscription: bool) -> str:
    tokens = f"{compact(spend.tokens + spend.output)} tokens"
    if spend.usd is None:
        return tokens
    dollars = spent(spend)
    return f"{tokens} · ≈{dollars}" if subscription else dollars


def session_summary(report: CacheReport, subscription: bool) -> str:
    spend, misses = report.spend, len(report.misses)
    said = pluralize(len(report.turns), "turn")
    if spend.tokens:
        said += f", {pluralize(spend.tokens, 'input token')}"
        said += f", {share(spend.read, spend.tokens)} read from cache"
    if spend.usd is not None:
        said += f", {spent(spend)}{' at API prices' * subscription}"
    if not misses:
        return f"{said}. No cache miss."
    lost = f" lost {usd(report.lost_usd)}" if report.lost_usd and not subscription else ""
    if not lost and report.lost_tokens:
        lost = f" lost {pluralize(report.lost_tokens, 'token')}"
    return f"{said}. {pluralize(misses, 'cache miss', 'cache misses')}{lost}."


def session_headline(report: CacheReport, cost: SessionCost, subscription: bool) -> Caption:
    total, misses = cost.total, pluralize(len(report.misses), "cache miss", "cache misses")
    tokens = pluralize(total.tokens + total.output, "token")
    said = f"{share(total.read, total.tokens)} of input was read from cache."
    if report.lost_tokens:
        in_dollars = report.lost_usd and not subscription
        lost = usd(report.lost_usd) if in_dollars else pluralize(report.lost_tokens, "token")
        said = f"{misses} lost {lost}. {said}"
    if in_agents := sum(cost.lost_usd[1:], Decimal(0)):
        said += f" Subagents' misses lost {usd(in_agents)}{' at API prices' * subscription}."
    said = " ".join((said, *missing_subagents(report.timeline)))
    if total.usd is None or subscription:
        return Caption(tokens, said)
    at_least = "At least " * bool(total.unpriced or total.unfinished)
    turns = pluralize(len(report.turns), "turn")
    if cost.subagents:
        turns += f" and {pluralize(len(cost.subagents), 'subagent')}"
    return Caption(f"{at_least}{usd(total.usd)} for {turns}", said)


def session_captions(report: CacheReport, cost: SessionCost) -> tuple[Caption, Caption, Caption]:
    recorded = any(turn.usage for turn in report.turns)
    agents = f"with {pluralize(len(cost.subagents), 'subagent')}" if cost.subagents else ""
    return (
        Caption("What it cost", agents or "input and output")
        if recorded
        else Caption("Expected cost", "input only"),
        Caption("With no misses", "if every turn had hit"),
        Caption("With no caching", "plain input price"),
    )


def spenders(cost: SessionCost) -> list[tuple[str, Spend, str]]:
    """The conversation, any subagents and their total, each with what it lost to misses."""
    named = [("Main conversation", cost.own), *((a.title, spend) for a, spend in cost.subagents)]
    rows = [(*pair, lost) for pair, lost in zip(named, cost.lost_usd, strict=True)]
    if cost.subagents:
        rows.append(("Total", cost.total, sum(cost.lost_usd, Decimal(0))))
    return [(title, spend, usd(lost or None)) for title, spend, lost in rows]


def spender_figures(spend: Spend) -> list[str]:
    """The figures for `SPENDER_COLUMNS`, from the turns to the cost."""
    tokens = compact(spend.tokens), share(spend.read, spend.tokens), compact(spend.output)
    return [f"{spend.requests:,}", *tokens, spent(spend)]


def misses_heading(count: int, shown: int) -> str:
    if count > shown:
        return f"The {shown:,} most expensive of {count:,} misses"
    return "Misses, most expensive first" if count > 1 else "One miss"


def sessions_summary(sessions: Sequence[RecordedSession], total: Spend) -> str:
    said = (
        f"{pluralize(len(sessions), 'session')}, {pluralize(total.tokens + total.output, 'token')}"
    )
    said += f", {spent(total)}." if total.usd is not None else "."
    if any(session.subagents for session in sessions):
        said += " A session's figures include its subagents'."
    ids = [(reply.id, reply.time) for session in sessions for reply in session.replies]
    if len(set(ids)) < len(ids):
        said += " A forked session includes the turns that it copied; the total counts them once."
    if any(session.subscription for session in sessions):
        said += " For sessions paid by subscription, dollars are API equivalents."
    replies = ((reply.model, reply.id) for session in sessions for reply in session.replies)
    return " ".join((said, *unfinished_output(total), *endpoint_notices(replies)))


def no_sessions(project: str, env: Environment, clients: Iterable[Client]) -> str:
    folder = " or ".join(short_path(client.sessions_folder(env), env.home) for client in clients)
    return f"No session of {short_path(project, env.home)} is recorded in {folder}."


def is_warm(turn: TurnReport, now: datetime) -> bool:
    return turn.warm_until is not None and now < turn.warm_until


def warmth(turn: TurnReport, now: datetime) -> str:
    """A sentence on the cache entry of a session's last turn; empty if it left no entry or has no
    time.
    """
    if turn.warm_until is None:
        return ""
    seconds = (turn.warm_until - now).total_seconds()
    if seconds <= 0:
        return f"The cache expired {duration(-seconds)} ago."
    left = "under 1 min" if seconds < 60 else duration(seconds)
    return f"The cache expires in {left}."


def resuming(turn: TurnReport, now: datetime, subscription: bool) -> str:
    """What the next request's input costs once the cache is cold."""
    if turn.warm_until is None or turn.tokens is None:
        return ""
    when = "After that, resuming" if is_warm(turn, now) else "Resuming"
    tokens = pluralize(turn.tokens, "token")
    price = rates(turn.request.model, turn.tokens, terms_of(turn.request))
    if price is None:
        return f"{when} writes {tokens} anew."
    cold, warm = usd(turn.tokens * price.write(turn.ttl)), usd(turn.tokens * price.read)
    basis = " at API prices" * subscription
    return f"{when} writes {tokens} to the cache again, for {cold}{basis}. A hit costs {warm}."


def prices_date(models: Iterable[str]) -> str:
    """Each provider's prices have a date of their own, and the oldest is named."""
    known, infos = catalogue(), [find_model(model) for model in models]
    as_of = min((model.as_of for model in infos), default=find_model(known.default).as_of)
    if not any(model.priced_by_user for model in infos):
        return f"Prices as of {as_of}."
    dated = f", as of {one_line(known.user_as_of, 30)}" if known.user_as_of else ""
    return f"Your own prices{dated}; others as of {as_of}."


def no_price(model_id: str, home: str | None) -> str:
    name = one_line(model_id, 80)
    entry = f'{{"models": {{"{name}": {{"input": 3, "output": 15}}}}}}'
    return (
        f"No price is known for {name}. To add one, put {entry} "
        f"in {short_path(str(prices_file()), home)}, with the model's own dollars per million "
        "tokens in place of 3 and 15."
    )


def price_notices(models: Iterable[str], home: str | None) -> list[str]:
    """The prices' date first."""
    ids = sorted(models)
    said = [prices_date(ids)]
    for model_id in ids:
        model = find_model(model_id)
        if model.usd_per_mtok is None:
            said.append(no_price(model_id, home))
        elif change := next((c for c in model.price_changes if c.since > date.today()), None):
            said.append(f"The prices of {model.name} change on {change.since}.")
        elif any(field.startswith("usd_per_mtok") for field in model.inferred):
            said.append(
                f"The cache prices of {one_line(model.name, 60)} are assumed from its input price."
            )
    return list(dict.fromkeys(said))
