"""Where each turn lies in the strip. Nothing here paints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil
from typing import Literal, NamedTuple

from inspector.model.cache_report import TurnReport

TurnEvent = Literal["miss", "compaction", "model", "resume"]
EVENTS: tuple[TurnEvent, ...] = ("miss", "compaction", "model", "resume")
_WIDEST_PITCH = 40
_NARROWEST_PITCH = 4


class TurnBar(NamedTuple):
    """One turn's figures in the strip."""

    read: int = 0
    write: int = 0
    uncached: int = 0
    events: tuple[TurnEvent, ...] = ()

    @property
    def total(self) -> int:
        return self.read + self.write + self.uncached


def bar_of(report: TurnReport) -> TurnBar:
    request, split = report.request, report.split
    events: tuple[TurnEvent, ...] = ()
    if report.miss or report.change or request.compacted or request.resumed:
        switched = report.change is not None and report.change.tier == "model"
        happened = (report.miss, request.compacted, switched, request.resumed)
        events = tuple(event for event, did in zip(EVENTS, happened, strict=True) if did)
    return (
        TurnBar(split.read, split.write, split.uncached, events)
        if split
        else TurnBar(events=events)
    )


def round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20, 50, … that is at least this."""
    steps: Iterator[int] = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step >= least)


def axis_top(tallest: int) -> int:
    """A round figure at or just above the tallest bar, whose half is round too."""
    step = 2 * round_step(tallest / 20)
    return max(ceil(tallest / step), 1) * step


@dataclass(frozen=True)
class StripGeometry:
    """Turns are counted from 1 and columns from 0. In a long session, turns share columns."""

    turns: int
    left: float
    width: float

    @property
    def per_column(self) -> int:
        return max(ceil(self.turns / max(self.width // _NARROWEST_PITCH, 1)), 1)

    @property
    def columns(self) -> int:
        return ceil(self.turns / self.per_column)

    @property
    def pitch(self) -> float:
        return min(max(self.width, 1) / max(self.columns, 1), _WIDEST_PITCH)

    def column_of(self, turn: int) -> int:
        return (turn - 1) // self.per_column

    def column_at(self, x: float) -> int:
        """The nearest one."""
        return min(max(int((x - self.left) // self.pitch), 0), self.columns - 1)

    def turns_in(self, column: int) -> range:
        first = column * self.per_column + 1
        return range(first, min(first + self.per_column, self.turns + 1))

    def middle(self, column: int) -> float:
        return self.left + (column + 0.5) * self.pitch

    def edges(self, column: int) -> tuple[int, int]:
        """The edges of a turn's bar, in whole pixels so that it is drawn sharp."""
        gap = max(round(self.pitch * 0.24), 1)
        start, end = (round(self.left + n * self.pitch) for n in (column, column + 1))
        return start + gap // 2, end - (gap - gap // 2)

    def numbered(self, room: float) -> range:
        """The turns whose numbers fit under the bars, if each takes this much room."""
        step = round_step(room / self.pitch * self.per_column)
        return range(step, self.turns + 1, step)

    def spokesman(self, column: int, bars: Sequence[TurnBar]) -> int:
        """The turn that a column shows and selects: a miss, another event, or its last."""

        def weight(turn: int) -> tuple[bool, bool, int]:
            bar = bars[turn - 1]
            return "miss" in bar.events, bool(bar.events), bar.write if bar.events else 0

        return max(reversed(self.turns_in(column)), key=weight)
