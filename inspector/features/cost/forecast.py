"""One request's price as a hit, a miss and uncached, and the running cost of the turns to come."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.cache_report import TurnReport
from inspector.model.usage import Usage
from inspector.providers import provider_by_id
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import TTL_SECONDS, rates, terms_of, ttl_of

MAX_TURNS = 10_000
MAX_TOKENS = 1_000_000_000


CONTROLS = ("turns", "growth", "output", "ttl", "gap")


class Rewrite(Struct, frozen=True):
    """An edit to the prompt that arrives at some turn."""

    turn: int
    kept: int | None = None  # tokens that can still be read then; None for all
    added: int = 0  # tokens appended to tell of it


class VolatileLayer(Struct, frozen=True):
    """A layer in a cached prefix that changes in every turn."""

    name: str
    kept: int  # tokens up to the last breakpoint before it


class Scenario(Struct, frozen=True, kw_only=True):
    """The assumptions of a forecast."""

    model: str
    tokens: int  # of the first turn's input
    turns: int = 20
    growth: int = 0  # the whole rise in input per turn, the last reply included
    output: int = 0
    ttl: str = "5m"
    gap: int = 0  # seconds from one request to the next
    terms: Usage | None = None  # speed, region and service tier
    rewrite: Rewrite | None = None
    hour_tokens: int = 0  # the start of the prompt that is cached for an hour, if `ttl` is shorter
    volatile: tuple[VolatileLayer, ...] = ()  # in the order sent
    lacks_breakpoint: bool = False  # the request caches no message, though the forecast does

    def with_choices(self, choices: Mapping[str, object]) -> "Scenario":
        """A copy with the user's values. A chosen TTL applies to every breakpoint."""
        return replace(self, **choices, hour_tokens=0 if "ttl" in choices else self.hour_tokens)

    def readable(self, stored: int) -> int:
        """How many of the tokens that one turn stored the next turn can read."""
        if self.expires:
            stored = min(stored, self.hour_tokens if self.gap <= TTL_SECONDS["1h"] else 0)
        return min([stored, *(layer.kept for layer in self.volatile)])

    @property
    def is_implicit(self) -> bool:
        """Whether the model's cache has no TTL to choose, so that `ttl` plays no part."""
        return provider_by_id(find_model(self.model).provider).cache.is_implicit

    @property
    def expires(self) -> bool:
        kept = find_model(self.model).cache_seconds if self.is_implicit else TTL_SECONDS[self.ttl]
        return kept is not None and self.gap > kept

    def size(self, turn: int) -> int:
        added = self.rewrite.added if self.rewrite and turn >= self.rewrite.turn else 0
        return self.tokens + (turn - 1) * self.growth + added


class Quote(Struct, frozen=True):
    """Input tokens, priced three ways."""

    hit: Decimal
    miss: Decimal  # written anew
    no_cache: Decimal


class Stretch(Struct, frozen=True):
    """A range of the first turn's tokens that all have the same prices."""

    start: int
    end: int
    miss: Decimal  # what one token costs to write
    carrying: Decimal  # what one token costs over all turns, cached


class Forecast(Struct, frozen=True):
    """The prices of one request, and the running cost of the turns to come."""

    per_token: Quote  # in the first turn
    cached: tuple[Decimal, ...]  # running totals
    uncached: tuple[Decimal, ...]
    carrying: Decimal  # what one token of the first turn costs over all of them, cached
    opening: tuple[Stretch, ...] = ()  # where the prices differ from those of the prompt's end

    def prices(self, tokens: int, start: int = 0) -> tuple[Decimal, Decimal, Decimal, Decimal]:
        """The price of the tokens from `start` on as a hit, a miss and uncached in one turn, and
        cached over all of them.
        """
        quote = self.per_token
        miss, carrying = quote.miss * tokens, self.carrying * tokens
        for stretch in self.opening:
            shared = max(min(stretch.end, start + tokens) - max(stretch.start, start), 0)
            miss += shared * (stretch.miss - quote.miss)
            carrying += shared * (stretch.carrying - self.carrying)
        return quote.hit * tokens, miss, quote.no_cache * tokens, carrying

    @property
    def break_even(self) -> int | None:
        """The turn from which caching stays the cheaper; None if it is not by the last."""
        pairs = list(zip(self.cached, self.uncached, strict=True))
        costlier = max((n for n, (one, other) in enumerate(pairs, 1) if one >= other), default=0)
        return costlier + 1 if costlier < len(pairs) else None


def forecast(scenario: Scenario) -> Forecast | None:
    """The cost of a scenario from a cold cache, with a breakpoint at the end of each request.

    None without a price.
    """
    minimum, rewrite = find_model(scenario.model).min_cacheable, scenario.rewrite
    cached, uncached = [Decimal(0)], [Decimal(0)]
    carrying, stored, quote = Decimal(0), 0, None
    hour = scenario.hour_tokens
    edges = sorted({0, hour, *(layer.kept for layer in scenario.volatile)})
    opening = [Stretch(start, end, Decimal(0), Decimal(0)) for start, end in pairwise(edges)]
    for turn in range(1, scenario.turns + 1):
        total = scenario.size(turn)
        price = rates(scenario.model, total, scenario.terms)
        if price is None:
            return None
        quote = quote or Quote(price.read, price.write(scenario.ttl), price.input)
        read = scenario.readable(stored)
        if rewrite and rewrite.turn == turn and rewrite.kept is not None:
            read = min(read, rewrite.kept)
        stored = total if total >= minimum else 0
        usage = Usage(total - stored, read, stored - read, output=scenario.output)
        if hour:
            usage = replace(usage, write_1h=max(min(hour, stored) - read, 0))
        cached.append(cached[-1] + price.of(usage, scenario.ttl))
        uncached.append(uncached[-1] + price.without_cache(usage))
        reaches_end = read and not (scenario.expires or scenario.volatile)
        carrying += price.read if reaches_end else price.write(scenario.ttl if stored else None)
        for index, stretch in enumerate(opening):
            write = price.write("1h" if stretch.end <= hour else scenario.ttl)
            paid = price.read if stretch.end <= read else write if stored else price.input
            opening[index] = replace(
                stretch, miss=stretch.miss or write, carrying=stretch.carrying + paid
            )
    if quote is None:
        return None
    return Forecast(quote, tuple(cached[1:]), tuple(uncached[1:]), carrying, tuple(opening))


def own_scenario(turns: Sequence[TurnReport], turn: TurnReport, tokens: int) -> Scenario:
    """The scenario from this turn on, at the session's mean growth and output."""
    steps = [
        (later.tokens - earlier.tokens, later.change)
        for earlier, later in pairwise(turns)
        if earlier.tokens and later.tokens
    ]
    # If every turn changed something, those that kept the conversation still show its growth.
    rises = [rise for rise, change in steps if change is None] or [
        rise for rise, change in steps if change and change.tier in ("tools", "system")
    ]
    return Scenario(
        model=turn.request.model,
        tokens=tokens,
        growth=max(_mean(rises), 0),
        output=_mean([each.usage.output for each in turns if each.usage]),
        ttl=turn.ttl or ttl_of(turn.request) or "5m",
        terms=terms_of(turn.request),
    )


def _mean(values: Sequence[int]) -> int:
    return round(sum(values) / len(values)) if values else 0
