"""Send a timeline's requests, one by one, through the API's caching rules."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.diff.first_difference import first_difference
from inspector.model.difference import Difference, Place
from inspector.model.request import Breakpoint, Snapshot
from inspector.model.usage import Usage
from inspector.providers.anthropic.cache.prefixes import Namer, Prefixes
from inspector.providers.anthropic.cache.settings import Break, break_by_new_messages, is_known
from inspector.providers.anthropic.cache.sizes import END_OF_HEAD, Guesser, Size, Sizes, counted
from inspector.providers.anthropic.cache.store import Entry, Found, Lookup, Store
from inspector.providers.catalogue import find_model
from inspector.tokens.counter import Meter

# A size guessed from a length is taken to be within this factor of the truth.
ROUGHNESS = 1.5
# Counting a request takes time in proportion to its history, so a long session's is guessed.
_COUNT_UP_TO = 400  # turns, and messages
_MESSAGES_PER_TURN = 3  # a reply, a prompt and a system message

# "ignored": it had breakpoints that were long enough, and its usage shows no caching.
State = Literal["caching", "unmarked", "short", "ignored"]


class Step(Struct, frozen=True, kw_only=True, eq=False):
    """One request's passage through the cache."""

    turn: int
    prefixes: Prefixes
    usage: Usage | None
    predicted: Usage
    rough: bool
    state: State
    marks: Sequence[Breakpoint]  # those that are long enough
    asked: Place | None  # the last breakpoint, long enough or not
    asked_tokens: int  # its prefix, or the whole request if there is none
    head_tokens: int | None  # of its tools and system prompt; None where only usage gives sizes
    entry: Entry | None  # at the last of `marks`
    lookup: Lookup
    change: Difference | None  # from the turn before
    since: int  # the turn that it continues; 0 for none
    difference: Difference | None  # from that turn
    reached_back: Break | None

    @property
    def snapshot(self) -> Snapshot:
        return self.prefixes.snapshot

    @property
    def split(self) -> Usage:
        return self.usage or self.predicted


class Simulator:
    def __init__(self, meter: Meter) -> None:
        self.steps: list[Step] = []
        self.guesser = Guesser()
        self._meter = meter
        self._namer = Namer()
        self._store = Store()

    def keep_turns(self, count: int) -> None:
        del self.steps[count:]
        self._store.keep_turns(count)

    def send(self, snapshot: Snapshot) -> Step:
        usage = snapshot.usage if snapshot.usage and snapshot.usage.total else None
        prefixes = self._namer.prefixes(snapshot)
        asked = _breakpoints(prefixes, usage)
        sizes = self._sizes(prefixes, asked, usage)
        sized = [(mark, sizes.up_to(mark.place)) for mark in asked]
        long_enough = self._long_enough(snapshot, usage, sized)
        marks = [mark for mark, _ in long_enough]

        lookup = self._store.look_up(prefixes, marks)
        change, base, difference = self._relate(snapshot, lookup)
        if base and marks and difference is None:
            lookup = _across_gaps(base, prefixes, marks) or lookup
        reached_back = None
        if base and lookup.hit and (usage is None or _falls_short(usage, lookup.hit)):
            reached_back = break_by_new_messages(base.snapshot, snapshot)
            if reached_back and lookup.hit.entry.turn <= base.turn:
                lookup = self._store.look_up(prefixes, marks, before=reached_back.place)

        read = Size(0)
        if hit := lookup.hit:
            exact_place = usage is None and prefixes.key(hit.place) == hit.entry.key
            read = (
                sizes.up_to(hit.place) if exact_place else Size(hit.entry.tokens, hit.entry.rough)
            )
        step = Step(
            turn=len(self.steps) + 1,
            prefixes=prefixes,
            usage=usage,
            predicted=_prediction(read.tokens, long_enough, sizes.total),
            rough=read.rough or any(size.rough for _, size in sized[-1:]),
            state=_state(asked, marks, usage),
            marks=marks,
            asked=asked[-1].place if asked else None,
            asked_tokens=sized[-1][1].tokens if sized else sizes.total,
            head_tokens=None if usage else sizes.up_to(END_OF_HEAD).tokens,
            entry=self._write(prefixes, long_enough, lookup.hit, usage),
            lookup=lookup,
            change=change,
            since=base.turn if base else 0,
            difference=difference,
            reached_back=reached_back,
        )
        self.steps.append(step)
        return step

    def _sizes(self, prefixes: Prefixes, marks: list[Breakpoint], usage: Usage | None) -> Sizes:
        def known(place: Place) -> Size | None:
            entry = self._store.get(prefixes.key(place))
            return Size(entry.tokens, entry.rough) if entry else None

        snapshot = prefixes.snapshot
        if usage:
            return self.guesser.reported(
                snapshot, usage, marks[-1].place if marks else (0, 0, 0), known
            )
        too_long = min(len(self.steps), snapshot.messages.length) > _COUNT_UP_TO
        if too_long or self._meter.counter == "none":
            return self.guesser.guessed(snapshot)
        return counted(self._meter.measure(snapshot))

    def _long_enough(
        self, snapshot: Snapshot, usage: Usage | None, sized: list[tuple[Breakpoint, Size]]
    ) -> list[tuple[Breakpoint, Size]]:
        minimum = find_model(snapshot.model).min_cacheable
        if not sized:
            return []
        last, size = sized[-1]
        last_counts = (
            size.tokens * (ROUGHNESS if size.rough else 1) >= minimum
            or (usage is not None and usage.read + usage.write > 0)
            # Some gateways report a total that is far below what was sent.
            or (usage is not None and self.guesser.head(snapshot, last.place) > minimum * ROUGHNESS)
        )
        if not last_counts:
            return []
        return [*(pair for pair in sized[:-1] if pair[1].tokens >= minimum), sized[-1]]

    def _relate(
        self, snapshot: Snapshot, lookup: Lookup
    ) -> tuple[Difference | None, Step | None, Difference | None]:
        """The change from the turn before; the turn that this continues, and the change from it."""
        if not self.steps:
            return None, None, None
        before = self.steps[-1]
        change = _difference(before.snapshot, snapshot)
        entry = lookup.expired or (lookup.hit and lookup.hit.entry)
        if change and entry and entry.place[0] == 2:
            # A log may interleave conversations, each of which goes on from its own last request.
            other, history = self.steps[entry.turn - 1], snapshot.messages
            shared = history.shared_length(before.snapshot.messages)
            if history.shared_length(other.snapshot.messages) > shared:
                return change, other, _difference(other.snapshot, snapshot)
            # After a rewind, a new prompt follows the reply to the turn that wrote the entry.
            sent = entry.place[1] + 1
            if sent < shared and history.length <= sent + _MESSAGES_PER_TURN:
                writer = self.steps[entry.written - 1]
                if writer.asked == entry.place and _has_later_reply(before.snapshot, sent):
                    return change, writer, _difference(writer.snapshot, snapshot)
        return change, before, change

    def _write(
        self,
        prefixes: Prefixes,
        marks: list[tuple[Breakpoint, Size]],
        hit: Found | None,
        usage: Usage | None,
    ) -> Entry | None:
        """Renew the entry that was read, and write or renew one at each breakpoint."""
        now, turn = prefixes.snapshot.time, len(self.steps) + 1
        if hit:
            self._store.put(replace(hit.entry, used=now, turn=turn))
        # A read that no entry of known size accounts for tells the size of a guessed one.
        told = usage.read if usage and (hit is None or hit.entry.rough) else 0
        guessed = [size.tokens for _, size in marks if size.rough]
        nearest = min(guessed, key=lambda tokens: abs(tokens - told), default=0)
        entry = None
        for mark, size in marks:
            if size == (nearest, True) and nearest / ROUGHNESS <= told <= nearest * ROUGHNESS:
                size = Size(told)
            key = prefixes.key(mark.place)
            old = self._store.get(key)
            renewed = old and old.alive(now) and hit and mark.place <= hit.place
            ttl = old.ttl if old and renewed else "1h" if mark.ttl == "1h" else "5m"
            entry = Entry(key, mark.place, size.tokens, size.rough, ttl, now, turn, turn)
            self._store.put(entry)
        return entry


def _breakpoints(prefixes: Prefixes, usage: Usage | None) -> list[Breakpoint]:
    snapshot = prefixes.snapshot
    marks = [mark for mark in snapshot.breakpoints() if prefixes.key(mark.place) is not None]
    if not marks and usage and usage.read + usage.write and snapshot.messages.length:
        # The endpoint caches unasked, or a proxy on the way adds breakpoints.
        marks = [Breakpoint("messages", snapshot.messages.length - 1, 0, automatic=True)]
    if marks and usage and usage.write and usage.write_1h in (0, usage.write):
        granted = "1h" if usage.write_1h else "5m"
        if granted != marks[-1].ttl and len({mark.ttl for mark in marks}) == 1:
            # A gateway changed the TTL that was asked for.
            return [replace(mark, ttl=granted) for mark in marks]
    return marks


def _has_later_reply(snapshot: Snapshot, reply: int) -> bool:
    return any(m.body()["role"] == "assistant" for m in snapshot.messages.parts(reply + 1))


def _falls_short(usage: Usage, hit: Found) -> bool:
    """Only then are messages worth loading, to look for the cause."""
    return usage.write > 0 and hit.place[0] == 2 and usage.read < hit.entry.tokens


def _difference(before: Snapshot, after: Snapshot) -> Difference | None:
    difference = first_difference(before, after)
    mixed = before.provenance != after.provenance and not after.compacted
    # A reconstruction's messages are cut only roughly, so they differ from any record's.
    return None if mixed and difference and difference.tier == "messages" else difference


def _across_gaps(base: Step, prefixes: Prefixes, marks: list[Breakpoint]) -> Lookup | None:
    """Where a source lacks part of a request, names differ though nothing is known to."""
    entry, snapshot = base.entry, prefixes.snapshot
    if entry is None or entry.place[0] < 2 or marks[-1].place[0] < 2:
        return None
    if prefixes.key(entry.place) == entry.key or changed_settings(base, prefixes):
        return None
    return Lookup(Found(entry.place, entry)) if entry.alive(snapshot.time) else Lookup(None, entry)


def changed_settings(base: Step, prefixes: Prefixes) -> tuple[str, ...]:
    """Those that bear on the earlier turn's last entry."""
    if base.entry is None:
        return ()
    names = prefixes.settings.changed_since(base.prefixes.settings, base.entry.place[0])
    both = base.snapshot, prefixes.snapshot
    return tuple(name for name in names if all(is_known(name, snapshot) for snapshot in both))


def _prediction(read: int, marks: list[tuple[Breakpoint, Size]], total: int) -> Usage:
    read = min(read, total)
    cached = max([read, *(size.tokens for _, size in marks)])
    hour = max([read, *(size.tokens for mark, size in marks if mark.ttl == "1h")])
    return Usage(uncached=total - cached, read=read, write=cached - read, write_1h=hour - read)


def _state(asked: list[Breakpoint], marks: list[Breakpoint], usage: Usage | None) -> State:
    if not marks:
        return "short" if asked else "unmarked"
    return "ignored" if usage and not usage.read + usage.write else "caching"
