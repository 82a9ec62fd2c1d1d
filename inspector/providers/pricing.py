"""Tokens as US dollars, in exact decimal arithmetic. A model with no price gives None."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.model_info import Prices
from inspector.model.request import Request
from inspector.model.sessions import RecordedSession, Reply
from inspector.model.usage import Spend, Usage
from inspector.providers import provider_by_id
from inspector.providers.catalogue import find_model, plain_id

TTL_SECONDS = {"5m": 300, "1h": 3600}


TTLS = {"5m": "5 min", "1h": "1 h"}


class Rates(Struct, frozen=True):
    """US dollars for one token."""

    input: Decimal
    output: Decimal
    write_5m: Decimal
    write_1h: Decimal
    read: Decimal

    def write(self, ttl: str | None) -> Decimal:
        """The price of a written token.

        With no TTL there is no breakpoint, so nothing is written.
        """
        return self.input if ttl is None else self.write_1h if ttl == "1h" else self.write_5m

    def of(self, usage: Usage, ttl: str | None = None) -> Decimal:
        """The price of one pass. `spend_of` gives all that a request cost.

        `ttl` serves where the usage does not say for how long its writes are kept.
        """
        hour = usage.hour_writes(ttl)
        return (
            usage.read * self.read
            + hour * self.write_1h
            + (usage.write - hour) * self.write_5m
            + usage.uncached * self.input
            + usage.output * self.output
        )

    def without_cache(self, usage: Usage) -> Decimal:
        return usage.total * self.input + usage.output * self.output


class DatedTerms(Usage, frozen=True):
    """The terms of a request that was sent on a known day, since prices can change."""

    day: date | None = None


def rates(model_id: str, total: int, terms: Usage | None = None) -> Rates | None:
    """The rates for a request of this size, at the speed, region, service tier and day that
    `terms` names. The day is today by default.
    """
    model = find_model(model_id)
    day = terms.day if isinstance(terms, DatedTerms) else None
    listed = model.change_on(day or date.today()) or model
    prices: Prices | None = listed.usd_per_mtok
    if listed.long_context and total > listed.long_context.above_tokens:
        prices = listed.long_context.usd_per_mtok
    if prices is None:
        return None
    factor, rules = Decimal("1e-6"), provider_by_id(model.provider).models
    if not model.priced_by_user:
        factor *= rules.endpoint_factor(model_id)
    if terms:
        factor *= rules.price_factor(model_id, terms)
    return Rates(*(getattr(prices, name) * factor for name in Rates.__struct_fields__))


def billed_model(asked: str, answered: str | None) -> str:
    """The model whose prices apply, since a gateway or a fallback may answer with another."""
    if answered is None or plain_id(answered) == plain_id(asked):
        return asked  # Only the request's id names a region.
    return asked if find_model(asked).priced_by_user else answered


def priced_model(request: Request) -> str:
    """The model that the user chose to price a request for, or else the one that was billed."""
    if request.sent_model or request.usage is None:
        return request.model
    return billed_model(request.model, request.usage.model)


def terms_of(request: Request) -> Usage:
    """A usage with no tokens, but what bears on their price: as the reply says, else as the request
    asked.
    """
    usage, params = request.usage or Usage(), request.params
    return DatedTerms(
        speed=usage.speed or ("fast" if params.get("speed") == "fast" else None),
        inference_geo=usage.inference_geo
        or ("us" if params.get("inference_geo") == "us" else None),
        service_tier=usage.service_tier,
        day=request.time.date() if request.time else None,
    )


def reply_terms(reply: Reply) -> DatedTerms:
    usage = reply.usage
    return DatedTerms(
        speed=usage.speed,
        inference_geo=usage.inference_geo,
        service_tier=usage.service_tier,
        day=reply.time.date() if reply.time else None,
    )


def ttl_of(request: Request) -> str | None:
    """The TTL of the last breakpoint; None if there is none."""
    marks = request.breakpoints()
    return None if not marks else "1h" if marks[-1].ttl == "1h" else "5m"


def loss_usd(request: Request, tokens: int, total: int, hour: int = 0) -> Decimal | None:
    """What it costs this request, of `total` tokens, to write `tokens` that it might have read.

    `hour` of them are written for an hour, whatever the TTL of the last breakpoint.
    """
    price = rates(priced_model(request), total, terms_of(request))
    ttl = "5m" if provider_by_id(request.provider).cache.is_implicit else ttl_of(request)
    if price is None:
        return None
    return hour * price.write_1h + (tokens - hour) * price.write(ttl) - tokens * price.read


def spend_of(model_id: str, usage: Usage, ttl: str | None, terms: Usage) -> Spend:
    """All that one request cost: its tokens, its further passes and its web searches."""
    spend = Spend()
    for model, each, own_terms in billed_passes(model_id, usage, terms):
        spend += _token_spend(model, each, ttl, own_terms)
    if usage.web_searches and spend.usd is not None:
        fee = search_fee(model_id, usage)
        spend += Spend(usd=fee, no_cache_usd=fee)
    return replace(spend, requests=1, unfinished=int(usage.output_unfinished))


def billed_passes(model_id: str, usage: Usage, terms: Usage) -> Iterator[tuple[str, Usage, Usage]]:
    """The model, the tokens and the terms of each pass of a request, the first included."""
    yield model_id, usage, terms
    for each in usage.passes:
        # An advisor or a model that declined has its own prices, and does not run in fast mode.
        yield each.model or model_id, each, replace(terms, speed=None) if each.model else terms


def search_fee(model_id: str, usage: Usage) -> Decimal:
    return usage.web_searches * provider_by_id(find_model(model_id).provider).models.WEB_SEARCH_USD


def _token_spend(model_id: str, usage: Usage, ttl: str | None, terms: Usage) -> Spend:
    counts = (0, usage.read, usage.write, usage.uncached, usage.output)
    if price := rates(model_id, usage.total, terms):
        return Spend(*counts, price.of(usage, ttl), price.without_cache(usage))
    return Spend(*counts, unpriced=frozenset((model_id,)))


class SessionCost(Struct, frozen=True):
    """What a session and each of its subagents cost."""

    own: Spend  # the main conversation
    subagents: tuple[tuple[RecordedSession, Spend], ...]
    lost_usd: tuple[Decimal, ...] = ()  # to misses, if worked out: its own, then each subagent's

    @property
    def total(self) -> Spend:
        return sum((spend for _, spend in self.subagents), self.own)

    @property
    def no_miss_usd(self) -> Decimal | None:
        total = self.total.usd
        return None if total is None else total - sum(self.lost_usd)


def session_cost(session: RecordedSession, model_id: str | None = None) -> SessionCost:
    """What a session cost. `model_id` prices every reply for that model in place of its own."""
    seen: set[object] = set()
    own = _new_spend(session.replies, seen, model_id)
    agents = tuple((a, _new_spend(a.replies, seen, model_id)) for a in session.subagents)
    return SessionCost(own, agents)


def sessions_cost(sessions: Iterable[RecordedSession], model_id: str | None = None) -> Spend:
    conversations = (one for session in sessions for one in (session, *session.subagents))
    return _new_spend((r for one in conversations for r in one.replies), set(), model_id)


def _new_spend(replies: Iterable[Reply], seen: set[object], model_id: str | None) -> Spend:
    """A fork's file repeats the replies that it started from, which were paid for once."""
    spend = Spend()
    for reply in replies:
        if (reply.id, reply.time) not in seen:
            seen.add((reply.id, reply.time))
            spend += spend_of(model_id or reply.model, reply.usage, reply.ttl, reply_terms(reply))
    return spend
