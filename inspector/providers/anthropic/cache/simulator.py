"""Send a timeline's requests, one by one, through the API's caching rules."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.diff.first_difference import first_difference
from inspector.model.difference import BlockPlace, Difference
from inspector.model.layers import Measure
from inspector.model.request import Breakpoint, Request
from inspector.model.usage import Usage
from inspector.providers.anthropic.cache.prefixes import PrefixKeys, RequestPrefixes
from inspector.providers.anthropic.cache.settings import Break, break_by_new_messages, is_known
from inspector.providers.anthropic.cache.sizes import (
    END_OF_HEAD,
    Size,
    SizeEstimator,
    Sizes,
    counted_sizes,
)
from inspector.providers.anthropic.cache.store import CacheEntry, CacheHit, CacheStore, Lookup
from inspector.providers.catalogue import find_model

# A size guessed from a length is taken to be within this factor of the truth.
ESTIMATE_FACTOR = 1.5
# Counting a request takes time in proportion to its history, so a long session's is guessed.
_COUNT_UP_TO = 400  # turns, and messages
_MESSAGES_PER_TURN = 3  # a reply, a prompt and a system message

# "ignored": it had breakpoints that were long enough, and its usage shows no caching.
CachingState = Literal["caching", "unmarked", "short", "ignored"]


class SimulatedTurn(Struct, frozen=True, kw_only=True, eq=False, gc=False):
    """One request's passage through the cache."""

    turn: int
    prefixes: RequestPrefixes
    usage: Usage | None
    predicted: Usage
    estimated: bool
    state: CachingState
    marks: Sequence[Breakpoint]  # those that are long enough
    asked: BlockPlace | None  # the last breakpoint, long enough or not
    asked_tokens: int  # its prefix, or the whole request if there is none
    head_tokens: int | None  # of its tools and system prompt; None where only usage gives sizes
    hour_tokens: int  # the prefix that is marked for an hour, if the rest is marked for less
    entry: CacheEntry | None  # at the last of `marks`
    lookup: Lookup
    change: Difference | None  # from the turn before
    since: int  # the turn that it continues; 0 for none
    difference: Difference | None  # from that turn
    reached_back: Break | None

    @property
    def request(self) -> Request:
        return self.prefixes.request

    @property
    def split(self) -> Usage:
        return self.usage or self.predicted


class CacheSimulator:
    """Sends requests one by one through the API's caching rules."""

    def __init__(self, measure: Measure | None) -> None:
        self.steps: list[SimulatedTurn] = []
        self.estimator = SizeEstimator()
        self._measure = measure
        self._keys = PrefixKeys()
        self._store = CacheStore()

    def keep_turns(self, count: int) -> None:
        del self.steps[count:]
        self._store.keep_turns(count)

    def send(self, request: Request) -> SimulatedTurn:
        usage = request.usage if request.usage and request.usage.total else None
        prefixes = self._keys.prefixes(request)
        asked = _breakpoints(prefixes, usage)
        sizes = self._sizes(prefixes, asked, usage)
        sized = [(mark, sizes.up_to(mark.place)) for mark in asked]
        long_enough = self._long_enough(request, usage, sized)
        marks = [mark for mark, _ in long_enough]

        lookup = self._store.look_up(prefixes, marks)
        change, base, difference = self._relate(request, lookup)
        if base and marks and difference is None:
            lookup = _across_gaps(base, prefixes, marks) or lookup
        reached_back = None
        if base and lookup.hit and (usage is None or _falls_short(usage, lookup.hit)):
            reached_back = break_by_new_messages(base.request, request)
            if reached_back and lookup.hit.entry.turn <= base.turn:
                lookup = self._store.look_up(prefixes, marks, before=reached_back.place)

        read = Size(0)
        if hit := lookup.hit:
            exact_place = usage is None and prefixes.key(hit.place) == hit.entry.key
            read = (
                sizes.up_to(hit.place)
                if exact_place
                else Size(hit.entry.tokens, hit.entry.estimated)
            )
        step = SimulatedTurn(
            turn=len(self.steps) + 1,
            prefixes=prefixes,
            usage=usage,
            predicted=_prediction(read.tokens, long_enough, sizes.total),
            estimated=read.estimated or any(size.estimated for _, size in sized[-1:]),
            state=_state(asked, marks, usage),
            marks=tuple(marks),
            asked=asked[-1].place if asked else None,
            asked_tokens=sized[-1][1].tokens if sized else sizes.total,
            head_tokens=None if usage else sizes.up_to(END_OF_HEAD).tokens,
            hour_tokens=_hour_tokens(long_enough),
            entry=self._write(prefixes, long_enough, lookup.hit, usage),
            lookup=lookup,
            change=change,
            since=base.turn if base else 0,
            difference=difference,
            reached_back=reached_back,
        )
        self.steps.append(step)
        return step

    def _sizes(
        self, prefixes: RequestPrefixes, marks: list[Breakpoint], usage: Usage | None
    ) -> Sizes:
        def known(place: BlockPlace) -> Size | None:
            entry = self._store.get(prefixes.key(place))
            return Size(entry.tokens, entry.estimated) if entry else None

        request = prefixes.request
        if usage:
            return self.estimator.reported(
                request, usage, marks[-1].place if marks else (0, 0, 0), known
            )
        too_long = min(len(self.steps), request.messages.length) > _COUNT_UP_TO
        if too_long or self._measure is None:
            return self.estimator.guessed(request)
        return counted_sizes(self._measure(request))

    def _long_enough(
        self, request: Request, usage: Usage | None, sized: list[tuple[Breakpoint, Size]]
    ) -> list[tuple[Breakpoint, Size]]:
        minimum = find_model(request.model).min_cacheable
        if not sized:
            return []
        last, size = sized[-1]
        last_counts = (
            size.tokens * (ESTIMATE_FACTOR if size.estimated else 1) >= minimum
            or (usage is not None and usage.read + usage.write > 0)
            # Some gateways report a total that is far below what was sent.
            or (
                usage is not None
                and self.estimator.head(request, last.place) > minimum * ESTIMATE_FACTOR
            )
        )
        if not last_counts:
            return []
        return [*(pair for pair in sized[:-1] if pair[1].tokens >= minimum), sized[-1]]

    def _relate(
        self, request: Request, lookup: Lookup
    ) -> tuple[Difference | None, SimulatedTurn | None, Difference | None]:
        """The change from the turn before; the turn that this continues, and the change from it."""
        if not self.steps:
            return None, None, None
        before = self.steps[-1]
        change = _difference(before.request, request)
        entry = lookup.expired or (lookup.hit and lookup.hit.entry)
        if change and entry and entry.place[0] == 2:
            # A log may interleave conversations, each of which goes on from its own last request.
            other, history = self.steps[entry.turn - 1], request.messages
            shared = history.shared_length(before.request.messages)
            if history.shared_length(other.request.messages) > shared:
                return change, other, _difference(other.request, request)
            # After a rewind, a new prompt follows the reply to the turn that wrote the entry.
            sent = entry.place[1] + 1
            if sent < shared and history.length <= sent + _MESSAGES_PER_TURN:
                writer = self.steps[entry.written - 1]
                if writer.asked == entry.place and _has_later_reply(before.request, sent):
                    return change, writer, _difference(writer.request, request)
        return change, before, change

    def _write(
        self,
        prefixes: RequestPrefixes,
        marks: list[tuple[Breakpoint, Size]],
        hit: CacheHit | None,
        usage: Usage | None,
    ) -> CacheEntry | None:
        """Renew the entry that was read, and write or renew one at each breakpoint."""
        now, turn = prefixes.request.time, len(self.steps) + 1
        if hit:
            self._store.put(replace(hit.entry, used=now, turn=turn))
        # A read that no entry of known size accounts for tells the size of a guessed one.
        told = usage.read if usage and (hit is None or hit.entry.estimated) else 0
        guessed = [size.tokens for _, size in marks if size.estimated]
        nearest = min(guessed, key=lambda tokens: abs(tokens - told), default=0)
        entry = None
        for mark, size in marks:
            if (
                size == (nearest, True)
                and nearest / ESTIMATE_FACTOR <= told <= nearest * ESTIMATE_FACTOR
            ):
                size = Size(told)
            key = prefixes.key(mark.place)
            old = self._store.get(key)
            renewed = old and old.alive(now) and hit and mark.place <= hit.place
            ttl = old.ttl if old and renewed else "1h" if mark.ttl == "1h" else "5m"
            entry = CacheEntry(key, mark.place, size.tokens, size.estimated, ttl, now, turn, turn)
            self._store.put(entry)
        return entry


def _breakpoints(prefixes: RequestPrefixes, usage: Usage | None) -> list[Breakpoint]:
    request = prefixes.request
    marks = [mark for mark in request.breakpoints() if prefixes.key(mark.place) is not None]
    if not marks and usage and usage.read + usage.write and request.messages.length:
        # The endpoint caches unasked, or a proxy on the way adds breakpoints.
        marks = [Breakpoint("messages", request.messages.length - 1, 0, automatic=True)]
    if marks and usage and usage.write and usage.write_1h in (0, usage.write):
        granted = "1h" if usage.write_1h else "5m"
        if granted != marks[-1].ttl and len({mark.ttl for mark in marks}) == 1:
            # A gateway changed the TTL that was asked for.
            return [replace(mark, ttl=granted) for mark in marks]
    return marks


def _has_later_reply(request: Request, reply: int) -> bool:
    return any(m.body()["role"] == "assistant" for m in request.messages.parts(reply + 1))


def _falls_short(usage: Usage, hit: CacheHit) -> bool:
    """Only then are messages worth loading, to look for the cause."""
    return usage.write > 0 and hit.place[0] == 2 and usage.read < hit.entry.tokens


def _difference(before: Request, after: Request) -> Difference | None:
    difference = first_difference(before, after)
    mixed = before.provenance != after.provenance and not after.compacted
    # A reconstruction's messages are cut only roughly, so they differ from any record's.
    return None if mixed and difference and difference.tier == "messages" else difference


def _across_gaps(
    base: SimulatedTurn, prefixes: RequestPrefixes, marks: list[Breakpoint]
) -> Lookup | None:
    """The earlier turn's entry, if the keys differ only because the source has gaps."""
    entry, request = base.entry, prefixes.request
    if entry is None or entry.place[0] < 2 or marks[-1].place[0] < 2:
        return None
    if prefixes.key(entry.place) == entry.key or changed_settings(base, prefixes):
        return None
    return (
        Lookup(CacheHit(entry.place, entry)) if entry.alive(request.time) else Lookup(None, entry)
    )


def changed_settings(base: SimulatedTurn, prefixes: RequestPrefixes) -> tuple[str, ...]:
    """The changed settings that bear on the earlier turn's last entry."""
    if base.entry is None:
        return ()
    names = prefixes.settings.changed_since(base.prefixes.settings, base.entry.place[0])
    both = base.request, prefixes.request
    return tuple(name for name in names if all(is_known(name, request) for request in both))


def _hour_tokens(marks: list[tuple[Breakpoint, Size]]) -> int:
    hour = [size.tokens for mark, size in marks if mark.ttl == "1h"]
    return hour[-1] if hour and marks[-1][0].ttl != "1h" else 0


def _prediction(read: int, marks: list[tuple[Breakpoint, Size]], total: int) -> Usage:
    read = min(read, total)
    cached = max([read, *(size.tokens for _, size in marks)])
    hour = max([read, *(size.tokens for mark, size in marks if mark.ttl == "1h")])
    return Usage(uncached=total - cached, read=read, write=cached - read, write_1h=hour - read)


def _state(asked: list[Breakpoint], marks: list[Breakpoint], usage: Usage | None) -> CachingState:
    if not marks:
        return "short" if asked else "unmarked"
    return "ignored" if usage and not usage.read + usage.write else "caching"
