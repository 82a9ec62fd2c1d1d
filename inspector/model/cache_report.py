"""What is known of each turn's use of the cache."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from inspector.model.difference import Difference
from inspector.model.request import Request
from inspector.model.timeline import Timeline
from inspector.model.usage import Spend, Usage

MissCause = Literal[
    "change",
    "compaction",
    "settings",
    "expiry",
    "below-minimum",
    "lookback",
    "not-caching",
    "unknown",
]
# "cold": nothing earlier in this timeline could have been read.
Outcome = Literal["cold", "hit", "miss", "uncached"]


class Clues(Struct, frozen=True, kw_only=True):
    """What else a source says about a miss that no visible change explains."""

    shrunk: int = 0  # by how many tokens a prompt that seems only to grow is shorter
    versions: tuple[str, str] | None = None  # the client's, if they differ
    read_up_to: int | None = None  # the earlier turn that had left exactly what was read
    loaded_tools: tuple[str, ...] = ()  # those that a tool search brought in just before
    skill: str | None = None  # the file of a skill that began or ended with a change of effort


class Miss(Struct, frozen=True, kw_only=True):
    """A turn that read less than the turn before it had left in the cache, and why."""

    cause: MissCause
    since: int  # the turn whose prefix was not read; as a rule the one before
    lost_tokens: int | None = None
    lost_usd: Decimal | None = None
    unexplained: int = 0  # those of the lost tokens that the cause does not account for
    difference: Difference | None = None  # set if the cached prefix changed, whatever the cause
    further: Difference | None = None  # change: another one in the cached prefix, in a later tier
    tools: int = 0  # change: how many tools were added, removed or changed
    # Parameters by their names in the request, or "images", "citations", "old thinking", "ttl".
    settings: tuple[str, ...] = ()
    idle: float | None = None  # seconds since that turn; None without times
    ttl: str = "5m"  # of the entry that was not read
    expired: bool = False  # whatever the cause
    positions: int | None = None  # lookback: how far back the entry lay; None if it lay ahead
    prefix_tokens: int | None = None  # below-minimum: the prefix that was too short
    ignored: bool = False  # not-caching: there were breakpoints, and the endpoint ignored them
    clues: Clues = Clues()
    turns: int = 1  # not-caching: how many turns in a row this one finding stands for


class TurnReport(Struct, frozen=True, kw_only=True, eq=False):
    """One turn's use of the cache, and its price."""

    turn: int
    request: Request
    usage: Usage | None  # as recorded; None if the reply reported none, or only zeros
    predicted: Usage | None  # None if there is neither usage nor a count
    estimated: bool = False  # the prediction rests on a size that was guessed from a length
    outcome: Outcome
    usd: Decimal | None = None  # with the output, where usage was recorded
    change: Difference | None = None
    miss: Miss | None = None
    ttl: str | None = None  # of its last cache entry; None if it left none
    hour_tokens: int = 0  # the start of the prompt that is cached for an hour, if `ttl` is shorter
    warm_until: datetime | None = None

    @property
    def split(self) -> Usage | None:
        """Read, written and uncached tokens: as recorded, else as predicted."""
        return self.usage or self.predicted

    @property
    def tokens(self) -> int | None:
        return self.split.total if self.split else None


def neighbouring_miss(reports: Sequence[TurnReport], turn: int, later: bool) -> int | None:
    """The nearest turn after or before this one that missed the cache."""
    others = reports[turn:] if later else reports[: max(turn - 1, 0)][::-1]
    return next((report.turn for report in others if report.miss), None)


class CacheReport(Struct, frozen=True, eq=False):
    """Every turn's use of the cache."""

    timeline: Timeline
    turns: tuple[TurnReport, ...]
    spend: Spend

    @property
    def misses(self) -> list[TurnReport]:
        """The turns that missed, the most expensive first."""
        missed = [(turn.miss, turn) for turn in self.turns if turn.miss]
        missed.sort(key=lambda pair: (-(pair[0].lost_usd or 0), -(pair[0].lost_tokens or 0)))
        return [turn for _, turn in missed]

    @property
    def lost_tokens(self) -> int:
        return sum(turn.miss.lost_tokens or 0 for turn in self.turns if turn.miss)

    @property
    def lost_usd(self) -> Decimal:
        losses = (turn.miss.lost_usd for turn in self.turns if turn.miss)
        return sum(filter(None, losses), Decimal(0))
