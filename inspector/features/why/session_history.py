"""What a recorded conversation held, and from when to when."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.model.layers import Layer, part_layers
from inspector.model.parts import FILE_KINDS, Part, Tier
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.model.verdicts import Presence

T = TypeVar("T")

_OPENING = 8  # messages, among which a client puts its instruction files

# The layers that concern files, by the phrases sought and a part's digest. Lasts across readings.
LayerCache = dict[tuple[tuple[str, ...], Part], list[Layer]]


class TurnRange(Struct, Generic[T]):
    """One stretch of turns in which one part held something."""

    item: T
    first_turn: int
    lost_turn: int | None = None


class SessionHistory:
    """A conversation up to one of its turns."""

    def __init__(
        self,
        timeline: Timeline,
        turn: int | None = None,
        progress: Progress = no_progress,
        cache: LayerCache | None = None,
    ) -> None:
        self.request = timeline.turn(turn)
        self.turn = turn or len(timeline.requests)
        self.timeline = replace(timeline, requests=timeline.requests[: self.turn])
        self.client = client_by_id(timeline.client)
        self._progress = progress
        self._cache = {} if cache is None else cache

    def turn_ranges(self, pick: Callable[[Part, Tier, int], Iterable[T]]) -> list[TurnRange[T]]:
        """The turns that held each item which `pick` finds.

        `pick` is given each part, its tier and its first turn.
        """
        arrivals = defaultdict(list)
        for turn, tier, index, part in self.timeline.arrivals():
            arrivals[turn].append((tier, index, part))
        requests = self.timeline.requests
        found: list[TurnRange[T]] = []
        in_prompt: list[tuple[str, TurnRange[T]]] = []
        in_messages: list[tuple[int, TurnRange[T]]] = []
        for turn, request in enumerate(requests, 1):
            self._progress(turn, len(requests))
            if in_prompt:
                digests = {part.digest for part in (*request.tools, *request.system)}
                for digest, turn_range in in_prompt:
                    turn_range.lost_turn = None if digest in digests else turn
                in_prompt = [pair for pair in in_prompt if not pair[1].lost_turn]
            if in_messages:
                kept = request.messages.shared_length(requests[turn - 2].messages)
                while in_messages and in_messages[-1][0] >= kept:
                    in_messages.pop()[1].lost_turn = turn
            for tier, index, part in arrivals[turn]:
                for item in pick(part, tier, turn):
                    found.append(turn_range := TurnRange(item, turn))
                    if tier == "messages":
                        in_messages.append((index, turn_range))
                    else:
                        in_prompt.append((part.digest, turn_range))
        return found

    def presence(self, turn_ranges: Sequence[TurnRange[T]]) -> Presence:
        """When something was held, from its ranges in order of arrival.

        A range that begins as another ends leaves no gap.
        """
        first = turn_ranges[0].first_turn
        lost = back = None
        until = turn_ranges[0].lost_turn
        for turn_range in turn_ranges[1:]:
            if until is None:
                break
            if turn_range.first_turn > until:
                lost, back = until, turn_range.first_turn
            until = turn_range.lost_turn and max(until, turn_range.lost_turn)
        if until:
            lost, back = until, None
        compacted = lost is not None and self.timeline.requests[lost - 1].compacted
        return Presence(first_turn=first, lost_turn=lost, compacted=compacted, back_turn=back)

    @cached_property
    def copies(self) -> dict[str, list[TurnRange[Layer]]]:
        """Each instruction file that was sent, in the order of arrival."""
        return self._by_file(self.client.file_phrases, FILE_KINDS)

    @cached_property
    def notes(self) -> dict[str, list[TurnRange[Layer]]]:
        """The notes that a file was edited or removed."""
        return self._by_file(self.client.note_phrases, ("file-change",))

    def _by_file(
        self, phrases: tuple[str, ...], kinds: tuple[str, ...]
    ) -> dict[str, list[TurnRange[Layer]]]:
        def pick(part: Part, tier: Tier, turn: int) -> list[Layer]:
            key = (phrases, part)  # Not its digest, which a rewritten transcript can repeat.
            if tier != "tools" and key not in self._cache:
                # Where text is withheld, no phrase is left to look for.
                likely = self.timeline.redacted or any(part.may_contain([p]) for p in phrases)
                layers = self.layers(part, tier, turn) if likely else ()
                self._cache[key] = [one for one in layers if one.label.kind in kinds and one.file]
            return self._cache.get(key, [])

        by_file = defaultdict(list)
        for turn_range in self.turn_ranges(pick):
            by_file[turn_range.item.file or ""].append(turn_range)
        return dict(by_file)

    @cached_property
    def opened(self) -> dict[str, int]:
        """The turn whose reply first read, wrote or edited each file, if a later turn followed."""
        first: dict[str, int] = {}
        for turn, request in enumerate(self.timeline.requests[:-1], 1):
            for path in request.reads:
                first.setdefault(path, turn)
        return first

    @cached_property
    def partial(self) -> bool:
        """Whether something may have been sent that the source does not show."""
        return any(request.partial for request in self.timeline.requests)

    def has_gaps(self) -> bool:
        """Whether the source lacks something, or the last request fails its digest."""
        return self.partial or (self.request.verify is not None and not self.request.verify())

    @cached_property
    def shows_start_files(self) -> bool:
        """False if the files sent at the start were not recorded, or not with their paths."""
        first = self.timeline.requests[0]
        if first.partial and not first.system:
            return False
        rebuilt = first.messages.parts()[:_OPENING] if first.provenance == "reconstructed" else []
        labels = (span.label for part in rebuilt for span in part.spans())
        if any(label.kind in FILE_KINDS and not label.file for label in labels):
            return False
        opening = (span for part in first.messages.parts()[:1] for span in part.spans())
        return self.timeline.redacted or not any(span.withheld for span in opening)

    def time_of(self, turn: int) -> datetime | None:
        return self.timeline.requests[turn - 1].time

    @property
    def last_load(self) -> int:
        """The last turn for which the client read its instruction files."""
        return self._load_before(self.turn)

    def _load_before(self, turn: int) -> int:
        reloads, turns = self.client.reloads_at_compaction, self.timeline.requests[:turn]
        return max(
            number
            for number, request in enumerate(turns, 1)
            if number == 1 or request.resumed or (request.compacted and reloads)
        )

    def time_read(self, turn: int) -> datetime | None:
        """When the client read a file that it sent anew in this turn."""
        repeats = self.timeline.requests[turn - 1].compacted
        return self.time_of(self._load_before(turn) if repeats else turn)

    def layers(self, part: Part, tier: Tier, turn: int) -> Iterator[Layer]:
        return part_layers(part, tier, 0, self.timeline.requests[turn - 1].provenance)
