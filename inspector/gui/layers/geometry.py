"""Where the slabs and lines of the sandwich lie. Nothing here paints."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from inspector.features.layers.rows import OutlineRow

THINNEST = 3.0
GAP = 2.0
_LINE_HEIGHTS = {"breakpoint": 11.0, "miss": 21.0}
_LEFT_OUT_HEIGHT = 16.0
_MOST_FOR_LINES = 0.35  # of the height
_MOST_FOR_THIN = 0.15  # for the gaps and the thinnest slabs together


class Band(NamedTuple):
    """The place of one row in the picture."""

    row: OutlineRow
    top: float
    height: float
    start: int  # the tokens above it

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


class SandwichGeometry:
    """Stacks rows between two heights. A slab is as tall as its tokens, but never invisible."""

    def __init__(self, rows: Sequence[OutlineRow], top: float, height: float) -> None:
        self._top, height = top, max(height, 0)
        fixed = [
            None if row.layers else _LINE_HEIGHTS.get(row.kind, _LEFT_OUT_HEIGHT) for row in rows
        ]
        slabs = [row for row, own in zip(rows, fixed, strict=True) if own is None]
        counted = any(row.tokens for row in slabs)
        sizes = [row.tokens or 0 if counted else 1 for row in slabs]
        total, lines = sum(sizes), sum(own or 0 for own in fixed)
        thin = sum(size * height < THINNEST * total for size in sizes)
        # Whatever is not to scale shrinks once there is much of it, or it would mislead.
        for_lines = min(1, height * _MOST_FOR_LINES / (lines or 1))
        for_thin = min(1, height * _MOST_FOR_THIN / (GAP * len(rows) + THINNEST * thin or 1))
        self._gap = GAP * for_thin
        room = height - lines * for_lines - self._gap * (len(rows) - 1)
        heights = iter(_to_scale(sizes, room, THINNEST * for_thin))
        self.bands: list[Band] = []
        start = 0
        for row, own in zip(rows, fixed, strict=True):
            tall = next(heights) if own is None else own * for_lines
            self.bands.append(Band(row, top, tall, start))
            top += tall + self._gap
            start += row.tokens or 0

    def band_at(self, y: float) -> Band | None:
        """The band at this height. A gap belongs half to each of its neighbours."""
        at = bisect_right(self.bands, y + self._gap / 2, key=lambda band: band.top) - 1
        return self.bands[at] if at >= 0 and y <= self.bands[at].bottom + self._gap else None

    def span(self, start: float, end: float) -> tuple[float, float]:
        """The top and bottom of a stretch of tokens."""
        slabs = [band for band in self.bands if band.row.tokens]
        if not slabs:
            return self._top, self._top
        first = next((b for b in slabs if b.start + (b.row.tokens or 0) > start), slabs[-1])
        last = next((b for b in reversed(slabs) if b.start < end), slabs[0])
        top = _within(first, start)
        return top, max(_within(last, end), top)


def _within(band: Band, tokens: float) -> float:
    return band.top + band.height * min(max((tokens - band.start) / (band.row.tokens or 1), 0), 1)


def _to_scale(sizes: Sequence[int], room: float, least: float) -> list[float]:
    """Heights that fill the room, on one scale except for those that would be under `least`."""
    rest = sum(sizes)
    for size in sorted(sizes):
        if size * room >= least * rest:
            break
        room, rest = room - least, rest - size
    return [max(size * room / (rest or 1), least) for size in sizes]
