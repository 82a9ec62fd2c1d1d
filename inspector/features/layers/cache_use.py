"""Where in a request the cache was read, written and lost."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal

from msgspec import Struct

from inspector.model.cache_report import TurnReport
from inspector.model.layers import CountedRequest

CacheState = Literal["read", "lost", "written", "uncached"]
_COUNTING_ERROR = 0.03  # of the total


class CacheStretch(Struct, frozen=True):
    """A stretch of a request that the cache treated alike. What was lost was written again."""

    state: CacheState
    tokens: int  # as the API reported them, or as predicted
    start: float  # among the layers' own counts, which add up to a slightly different total
    end: float


def cache_stretches(
    counted: CountedRequest, report: TurnReport | None, edges: Iterable[int]
) -> list[CacheStretch]:
    """The stretches in order. `edges` are the indexes of layers at which one is likely to begin."""
    split, total = report.split if report else None, counted.total
    if not (report and split and split.total and total and counted.tokens):
        return []
    if counted.request.partial:
        return []  # The API's figures cover text that is not drawn.
    missed = report.miss.lost_tokens or 0 if report.miss and report.outcome == "miss" else 0
    lost = min(missed, split.write + split.uncached)
    rewritten = min(lost, split.write)
    sizes: dict[CacheState, int] = {
        "read": split.read,
        "lost": lost,
        "written": split.write - rewritten,
        "uncached": split.uncached - (lost - rewritten),
    }
    sums = [0, *accumulate(counted.tokens)]
    known = [total, *(sums[index] for index in edges)]
    found, start = [], 0.0
    for (state, tokens), so_far in zip(sizes.items(), accumulate(sizes.values()), strict=True):
        if tokens:
            end = so_far * total / split.total
            nearest = min(known, key=lambda edge: abs(edge - end))
            end = max(nearest if abs(nearest - end) <= total * _COUNTING_ERROR else end, start)
            found.append(CacheStretch(state, tokens, start, end))
            start = end
    return found


def broken_at(counted: CountedRequest, report: TurnReport | None) -> int | None:
    """On a miss, the index of the layer that changed, or else of the first that was not read."""
    if not (report and report.miss and report.outcome == "miss" and counted.layers):
        return None
    layers, change, split = counted.layers, report.miss.difference, report.split
    if change and report.miss.cause in ("change", "compaction"):
        if change.tier == "model":
            return 0
        first = bisect_left([layer.place for layer in layers], change.place)
        in_block = (n for n in range(first, len(layers)) if layers[n].place == change.place)
        return next((n for n in in_block if layers[n].label == change.label), first)
    if not (split and split.read):
        return 0
    if not (counted.tokens and counted.total) or counted.request.partial:
        return None
    read, sums = split.read * counted.total / split.total, [0, *accumulate(counted.tokens)]
    return min(range(len(layers)), key=lambda index: abs(sums[index] - read))
