"""The cache model of the Messages API: each turn simulated, explained and priced."""

from msgspec.structs import replace

from inspector.model.cache_report import Miss, Outcome, TurnReport
from inspector.model.layers import Measure
from inspector.model.request import Request
from inspector.model.usage import Spend, Usage
from inspector.providers.anthropic.cache.causes import find_miss
from inspector.providers.anthropic.cache.clues import find_clues
from inspector.providers.anthropic.cache.simulator import CacheSimulator, SimulatedTurn
from inspector.providers.pricing import priced_model, rates, spend_of, terms_of


class BreakpointCache:
    """A `CacheModel` for requests that mark what is to be cached."""

    def __init__(self, measure: Measure | None) -> None:
        self._simulator = CacheSimulator(measure)
        self._counts = measure is not None

    def keep_turns(self, count: int) -> None:
        self._simulator.keep_turns(count)

    def send(self, request: Request) -> tuple[TurnReport, Spend]:
        simulator = self._simulator
        # Recorded usage belongs to the model that was asked, whichever it is now priced for.
        resent = request.usage and request.sent_model
        step = simulator.send(replace(request, model=resent) if resent else request)
        miss = None
        if step.since:
            miss = find_miss(simulator.steps[step.since - 1], step, simulator.estimator)
        if miss:
            miss = replace(miss, clues=find_clues(miss, simulator.steps))
        entry = step.entry if step.state == "caching" else None
        ttl = entry.ttl if entry else None
        sized = step.usage is not None or self._counts
        model = priced_model(request)
        spend = spend_of(model, step.split, ttl, terms_of(request)) if sized else Spend()
        if miss:
            miss = _priced(miss, request, step.split, ttl) if sized else _without_sizes(miss)
        report = TurnReport(
            turn=step.turn,
            request=request,
            usage=step.usage,
            predicted=step.predicted if sized else None,
            estimated=step.estimated,
            outcome=_outcome(step, miss),
            usd=spend.usd,
            change=step.change,
            miss=miss,
            ttl=ttl,
            hour_tokens=step.hour_tokens,
            warm_until=entry.expires if entry else None,
        )
        return report, spend


def _priced(miss: Miss, request: Request, split: Usage, ttl: str | None) -> Miss:
    """What the lost tokens cost, less what reading them would have."""
    price = rates(priced_model(request), split.total, terms_of(request))
    if price is None:
        return miss
    lost = miss.lost_tokens or 0
    written = min(lost, split.write)
    # Lost tokens lie at the start of what was written, and one-hour writes come first.
    paid = Usage(uncached=lost - written, write=written, write_1h=split.write_1h)
    return replace(miss, lost_usd=price.of(paid, ttl) - lost * price.read)


def _without_sizes(miss: Miss) -> Miss:
    return replace(miss, lost_tokens=None, prefix_tokens=None)


def _outcome(step: SimulatedTurn, miss: Miss | None) -> Outcome:
    if miss and miss.cause not in ("not-caching", "below-minimum"):
        return "miss"
    if step.state != "caching":
        return "uncached"
    return "hit" if step.split.read else "cold"
