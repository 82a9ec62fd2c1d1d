"""Spending in a period, and its sums by day, session, model and project."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import astuple, replace

from inspector.features.usage.charges import FIRST_FIGURE, Charge
from inspector.features.usage.period import Period
from inspector.model.errors import InputError
from inspector.model.transcript_summary import TranscriptFacts


class Totals(Struct, frozen=True, gc=False):
    """A sum over replies. The dollars are those of the models that have a price."""

    priced: bool = False  # some of it has a price
    unpriced: frozenset[str] = frozenset()  # the models that have none
    turns: int = 0
    unfinished: int = 0  # replies whose output was recorded before they had ended
    uncached: int = 0
    read: int = 0
    write: int = 0
    output: int = 0
    uncached_usd: float = 0
    read_usd: float = 0
    write_usd: float = 0
    output_usd: float = 0
    search_usd: float = 0
    lost_tokens: int = 0
    lost_usd: float = 0
    # The part of the loss that was billed as uncached input. The rest was billed as writes.
    lost_uncached: int = 0
    lost_uncached_usd: float = 0

    @classmethod
    def of(cls, charges: list[Charge]) -> Totals:
        """The sum of some charges of one model."""
        columns = list(zip(*map(astuple, charges), strict=True))[FIRST_FIGURE:]
        priced, model = charges[0].priced, charges[0].model
        missed = [charge for charge in charges if charge.lost_tokens]
        return replace(
            cls(priced, frozenset(() if priced else (model,)), *map(sum, columns)),
            lost_uncached=sum(max(one.lost_tokens - one.write, 0) for one in missed),
            lost_uncached_usd=sum(max(one.lost_usd - one.write_usd, 0) for one in missed),
        )

    @classmethod
    def sum(cls, parts: Iterable[Totals]) -> Totals:
        priced, unpriced, *columns = zip(astuple(cls()), *map(astuple, parts), strict=True)
        return cls(any(priced), frozenset().union(*unpriced), *map(sum, columns))

    @property
    def tokens(self) -> int:
        """Input and output together."""
        return self.uncached + self.read + self.write + self.output

    @property
    def usd(self) -> Decimal | None:
        """None if none of its models has a price."""
        return sum(self.dollars().values(), Decimal(0)) if self.priced or not self.turns else None

    @property
    def lost(self) -> Decimal | None:
        return None if self.usd is None else dollars(self.lost_usd)

    def dollars(self) -> dict[str, Decimal]:
        """The parts that add up to `usd`. What misses lost is taken out of the writes and input."""
        lost, lost_uncached = dollars(self.lost_usd), dollars(self.lost_uncached_usd)
        return {
            "read": dollars(self.read_usd),
            "write": max(dollars(self.write_usd) - (lost - lost_uncached), Decimal(0)),
            "uncached": dollars(self.uncached_usd) - lost_uncached,
            "output": dollars(self.output_usd),
            "search": dollars(self.search_usd),
            "lost": lost,
        }

    def token_parts(self) -> dict[str, int]:
        """The parts that add up to `tokens`, divided as `dollars` are."""
        return {
            "read": self.read,
            "write": self.write - (self.lost_tokens - self.lost_uncached),
            "uncached": self.uncached - self.lost_uncached,
            "output": self.output,
            "lost": self.lost_tokens,
        }


def dollars(amount: float) -> Decimal:
    """An amount without the noise of floating-point sums."""
    return Decimal(f"{amount:.10f}")


class Conversation(Struct, frozen=True, eq=False):
    """The transcript of a session or of a subagent."""

    path: str
    client: str
    facts: TranscriptFacts
    project: str  # its session's working directory

    @property
    def session(self) -> str:
        """The transcript of its session."""
        return self.facts.parent or self.path

    @property
    def session_id(self) -> str:
        return self.facts.session_id or os.path.splitext(os.path.basename(self.session))[0]


class Item(Struct, frozen=True, eq=False):
    """What one conversation spent with one model on one day."""

    conversation: Conversation
    day: date
    model: str
    charges: list[Charge]  # without those that another transcript had first
    totals: Totals


GROUPINGS: dict[str, Callable[[Item], str]] = {
    "day": lambda item: item.day.isoformat(),
    "project": lambda item: item.conversation.project,
    "session": lambda item: item.conversation.session_id,
    "model": lambda item: item.model,
}


class Spending(Struct, frozen=True, eq=False):
    """What was spent in a period."""

    period: Period
    items: tuple[Item, ...] = ()
    problems: tuple[InputError, ...] = ()  # the transcripts that were not read in full
    pending: int = 0  # transcripts that are still to be read

    @property
    def total(self) -> Totals:
        return Totals.sum(item.totals for item in self.items)

    @property
    def conversations(self) -> list[Conversation]:
        return list(dict.fromkeys(item.conversation for item in self.items))

    @property
    def session_count(self) -> int:
        return len({item.conversation.session_id for item in self.items})

    @property
    def subscription(self) -> bool:
        """Whether most of the tokens were paid for by subscription."""
        paid = {one.session for one in self.conversations if one.facts.subscription}
        covered = (item.totals.tokens for item in self.items if item.conversation.session in paid)
        return 2 * sum(covered) > self.total.tokens

    def of_session(self, transcript: str) -> Spending:
        """The part of the session that a transcript belongs to."""
        real = os.path.realpath(transcript)
        ids = {one.session_id for one in self.conversations if os.path.realpath(one.path) == real}
        items = tuple(item for item in self.items if item.conversation.session_id in ids)
        return replace(self, items=items)

    def charges(self) -> dict[Conversation, list[Charge]]:
        found: dict[Conversation, list[Charge]] = {}
        for item in self.items:
            found.setdefault(item.conversation, []).extend(item.charges)
        return found

    def by(self, grouping: str) -> dict[str, Spending]:
        """Its parts: days in their order, and anything else with the most expensive first."""
        groups: dict[str, list[Item]] = {}
        for item in self.items:
            groups.setdefault(GROUPINGS[grouping](item), []).append(item)
        parts = {key: Spending(self.period, tuple(groups[key])) for key in sorted(groups)}
        if grouping == "day":
            return parts
        return dict(sorted(parts.items(), key=lambda part: _size(part[1].total), reverse=True))


def _size(totals: Totals) -> tuple[Decimal, int]:
    return totals.usd or Decimal(0), totals.tokens
