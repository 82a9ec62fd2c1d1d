"""A timeline's cache report, kept up as turns are added."""

import threading
from collections.abc import Iterator, Sequence

from msgspec.structs import astuple, replace

from inspector.model.cache_report import CacheReport, Miss, Outcome, TurnReport
from inspector.model.request import Request
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.usage import Usage
from inspector.providers.anthropic.cache.causes import find_miss
from inspector.providers.anthropic.cache.simulator import CacheSimulator, SimulatedTurn
from inspector.providers.catalogue import Catalogue, refresh
from inspector.providers.pricing import Spend, rates, spend_of, terms_of
from inspector.tokens.counter import TokenCounter


class CacheAnalyzer:
    """For one source. Any thread may update it; only new and altered turns are worked out."""

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._simulator = CacheSimulator(counter)
        self._reports: list[TurnReport] = []
        self._spent = [Spend()]  # up to each turn
        self._prices: Catalogue | None = None
        self._lock = threading.Lock()

    def update(self, timeline: Timeline, progress: Progress = no_progress) -> CacheReport:
        with self._lock:
            requests, prices = timeline.requests, refresh()
            kept = self._unaltered(requests) if prices is self._prices else 0
            self._prices = prices
            if not kept:
                self._simulator = CacheSimulator(self._counter)
            self._simulator.keep_turns(kept)
            del self._reports[kept:], self._spent[kept + 1 :]
            for done in range(kept, len(requests)):
                progress(done - kept, len(requests) - kept)
                self._add(requests[done])
            return CacheReport(tuple(_with_one_finding_per_run(self._reports)), self._spent[-1])

    def _unaltered(self, requests: Sequence[Request]) -> int:
        for count, (report, request) in enumerate(zip(self._reports, requests, strict=False)):
            if report.request is not request and astuple(report.request) != astuple(request):
                return count
        return min(len(self._reports), len(requests))

    def _add(self, request: Request) -> None:
        simulator = self._simulator
        # Recorded usage belongs to the model that was asked, whichever it is now priced for.
        resent = request.usage and request.sent_model
        step = simulator.send(replace(request, model=resent) if resent else request)
        miss = None
        if step.since:
            miss = find_miss(simulator.steps[step.since - 1], step, simulator.estimator)
        entry = step.entry if step.state == "caching" else None
        ttl = entry.ttl if entry else None
        sized = step.usage is not None or self._counter.count_method != "none"
        spend = spend_of(request.model, step.split, ttl, terms_of(request)) if sized else Spend()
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
            warm_until=entry.expires if entry else None,
        )
        self._spent.append(self._spent[-1] + spend)
        self._reports.append(report)


def _priced(miss: Miss, request: Request, split: Usage, ttl: str | None) -> Miss:
    """What the lost tokens cost, less what reading them would have."""
    price = rates(request.model, split.total, terms_of(request))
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


def _with_one_finding_per_run(reports: Sequence[TurnReport]) -> Iterator[TurnReport]:
    """Turns in a row that cache nothing, for one reason, add their loss to the first of them."""
    start = 0
    while start < len(reports):
        first, end = reports[start], start + 1
        if first.miss and first.miss.cause == "not-caching":
            misses = [first.miss]
            while (
                end < len(reports) and (miss := reports[end].miss) and miss.cause == "not-caching"
            ):
                misses.append(miss)
                end += 1
            first = replace(first, miss=_together(misses))
        yield first
        yield from (replace(report, miss=None) for report in reports[start + 1 : end])
        start = end


def _together(misses: list[Miss]) -> Miss:
    tokens = [miss.lost_tokens for miss in misses if miss.lost_tokens is not None]
    dollars = [miss.lost_usd for miss in misses if miss.lost_usd is not None]
    return replace(
        misses[0],
        lost_tokens=sum(tokens) if tokens else None,
        lost_usd=sum(dollars[1:], dollars[0]) if dollars else None,
        turns=len(misses),
    )
