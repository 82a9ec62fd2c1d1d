"""The entries of the simulated cache, and which of them a request reads."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from inspector.model.blocks import positions
from inspector.model.difference import BlockPlace
from inspector.model.request import Breakpoint, Request
from inspector.providers.anthropic.cache.prefixes import PrefixKey, RequestPrefixes
from inspector.providers.pricing import TTL_SECONDS

LOOKBACK = 20  # positions that a breakpoint tries, its own included
# A message may be empty or continue a run, so more messages than positions can lie in reach.
_MESSAGES_IN_REACH = 3 * LOOKBACK


class CacheEntry(Struct, frozen=True, gc=False):
    """A prefix that the cache holds."""

    key: PrefixKey
    place: BlockPlace  # in the request that last used it
    tokens: int
    estimated: bool
    ttl: str
    used: datetime | None
    turn: int  # that last used it
    written: int  # the last turn that had a breakpoint there

    @property
    def expires(self) -> datetime | None:
        return self.used and self.used + timedelta(seconds=TTL_SECONDS[self.ttl])

    def alive(self, now: datetime | None) -> bool:
        """Whether it has not expired.

        Without times, requests are taken to follow each other at once.
        """
        expires = self.expires
        return now is None or expires is None or now <= expires


class CacheHit(Struct, frozen=True, gc=False):
    """An entry that a request reads, and where it ends."""

    place: BlockPlace
    entry: CacheEntry


class Lookup(Struct, frozen=True, gc=False):
    """What a request finds in the cache."""

    hit: CacheHit | None = None
    expired: CacheEntry | None = (
        None  # the longest entry that would have been read, had it not expired
    )


class CacheStore:
    """The entries of the simulated cache.

    Keeps each entry's earlier states, so that the last turns can be taken back.
    """

    def __init__(self) -> None:
        self._entries: dict[PrefixKey, CacheEntry | None] = {}
        self._journal: list[CacheEntry] = []
        self._replaced: list[CacheEntry | None] = []  # by each entry of the journal

    def get(self, key: PrefixKey) -> CacheEntry | None:
        return self._entries.get(key)

    def put(self, entry: CacheEntry) -> None:
        self._replaced.append(self.get(entry.key))
        self._journal.append(entry)
        self._entries[entry.key] = entry

    def keep_turns(self, count: int) -> None:
        while self._journal and self._journal[-1].turn > count:
            self._entries[self._journal.pop().key] = self._replaced.pop()

    def look_up(
        self,
        prefixes: RequestPrefixes,
        marks: Sequence[Breakpoint],
        before: BlockPlace | None = None,
    ) -> Lookup:
        """The longest entry that a request can read.

        Only entries that end ahead of `before` count.
        """
        request, expired = prefixes.request, None
        for mark in reversed(marks):
            for place, key in prefixes.back_from(mark.place, _MESSAGES_IN_REACH):
                entry = self.get(key)
                if entry is None or (before and place >= before):
                    continue
                alive = entry.alive(request.time)
                if (expired and not alive) or outlived_by(marks, place, entry):
                    continue
                if not in_reach(request, place, mark.place):
                    break
                if alive:
                    return Lookup(CacheHit(place, entry), expired)
                expired = entry
        return Lookup(None, expired)


def outlived_by(marks: Sequence[Breakpoint], place: BlockPlace, entry: CacheEntry) -> bool:
    """A five-minute entry does not count where a later one-hour breakpoint misses."""
    return entry.ttl == "5m" and any(m.ttl == "1h" and m.place > place for m in marks)


def in_reach(request: Request, entry: BlockPlace, mark: BlockPlace) -> bool:
    """Whether an entry lies within a breakpoint's lookback.

    Loads messages only if the bounds on their positions leave it in doubt.
    """
    if entry == mark:
        return True
    if mark[0] == 2:
        start = entry[1] if entry[0] == 2 else 0
        messages = request.messages.prefix(mark[1] + 1).parts(start)
        most = sum(message.max_positions() for message in messages) - (entry[0] == 2)
        if _head_blocks(request, entry, mark) + most < LOOKBACK:
            return True
    return distance(request, entry, mark) < LOOKBACK


def distance(request: Request, entry: BlockPlace, mark: BlockPlace) -> int:
    """How many positions lie after the entry's, up to the breakpoint's."""
    count = _head_blocks(request, entry, mark)
    if mark[0] < 2:
        return count
    start = entry[1] if entry[0] == 2 else 0
    kinds = (
        block.get("type")
        for index, message in enumerate(request.messages.prefix(mark[1] + 1).parts(start), start)
        for number, block in enumerate(message.body()["content"])
        if entry <= (2, index, number) <= mark
    )
    return count + positions(kinds) - (entry[0] == 2)


def _head_blocks(request: Request, after: BlockPlace, last: BlockPlace) -> int:
    return sum(
        after < (tier, index, 0) <= last and not part.body().get("defer_loading")
        for tier, parts in enumerate((request.tools, request.system))
        if tier >= after[0]
        for index, part in enumerate(parts)
    )
