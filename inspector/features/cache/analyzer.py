"""A timeline's cache report, kept up as turns are added."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import astuple, replace

from inspector.model.cache_report import CacheReport, Miss, TurnReport
from inspector.model.layers import CountedRequest
from inspector.model.request import Request
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.usage import Spend
from inspector.providers import provider_by_id
from inspector.providers.base import CacheModel
from inspector.providers.catalogue import Catalogue, refresh
from inspector.tokens.counter import TokenCounter

_TURNS_TAKEN_BACK = 100  # If a turn before these is altered, all are worked out again.


class CacheAnalyzer:
    """Works out each turn's use of the cache for one source.

    Any thread may update it, and only new and altered turns are worked out.
    """

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._model: CacheModel | None = None
        self._reports: list[TurnReport] = []
        self._spent: dict[int, Spend] = {}  # up to each of the latest turns
        self._prices: Catalogue | None = None
        self._lock = threading.Lock()

    def update(self, timeline: Timeline, progress: Progress = no_progress) -> CacheReport:
        with self._lock:
            requests, prices = timeline.requests, refresh()
            kept = self._unaltered(requests) if prices is self._prices else 0
            kept = kept if kept in self._spent else 0
            self._prices = prices
            if kept and self._model:
                self._model.keep_turns(kept)
            else:
                self._model = None
            del self._reports[kept:]
            self._spent = {0: Spend()} | {n: s for n, s in self._spent.items() if n <= kept}
            for done in range(kept, len(requests)):
                progress(done - kept, len(requests) - kept)
                self._model = self._model or self._new_model(requests)
                report, spend = self._model.send(requests[done])
                self._reports.append(report)
                self._spent[done + 1] = self._spent[done] + spend
                self._spent.pop(done - _TURNS_TAKEN_BACK, None)
            return CacheReport(
                timeline,
                tuple(_with_one_finding_per_run(self._reports)),
                self._spent[len(requests)],
            )

    def _new_model(self, requests: Sequence[Request]) -> CacheModel:
        unpinned = self._counter  # Not `self`, since a cycle would keep the model in memory.

        @cache
        def counter() -> TokenCounter:
            """One turn's size is subtracted from another's, so all are counted like the longest."""
            longest = max(reversed(requests), key=lambda request: request.messages.length)
            return unpinned.pinned_for([longest])

        def measure(request: Request) -> CountedRequest:
            return counter().measure(request)

        counts = self._counter.count_method != "none"
        return provider_by_id(requests[0].provider).cache.model(measure if counts else None)

    def _unaltered(self, requests: Sequence[Request]) -> int:
        for count, (report, request) in enumerate(zip(self._reports, requests, strict=False)):
            if report.request is not request and astuple(report.request) != astuple(request):
                return count
        return min(len(self._reports), len(requests))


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
