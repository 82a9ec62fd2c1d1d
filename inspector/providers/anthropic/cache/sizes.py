"""How many tokens a request's prefixes hold: by the API's report, by count or by length."""

import json
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from inspector.model.blocks import Json, block_text
from inspector.model.difference import Place
from inspector.model.layers import Sandwich
from inspector.model.parts import History, Part
from inspector.model.request import Snapshot
from inspector.model.usage import Usage
from inspector.providers.catalogue import find_model
from inspector.tokens.counter import BYTES_PER_TOKEN

END_OF_HEAD: Place = (2, -1, 0)  # after the system prompt, before the first message


class Size(NamedTuple):
    tokens: int
    rough: bool = False


class Sizes(NamedTuple):
    total: int
    up_to: Callable[[Place], Size]


def counted(sandwich: Sandwich) -> Sizes:
    places = [layer.place for layer in sandwich.layers]
    sums = [0, *accumulate(sandwich.tokens or ())]
    return Sizes(sums[-1], lambda place: Size(sums[bisect_right(places, place)]))


class Guesser:
    """Sizes from lengths, for where nothing is to be tokenized. Each part is measured once."""

    def __init__(self) -> None:
        self._blocks: dict[tuple[str, str], list[int]] = {}
        self._histories: dict[tuple[str, str], int] = {}

    def guessed(self, snapshot: Snapshot) -> Sizes:
        def up_to(place: Place) -> Size:
            tokens = self.head(snapshot, place)
            if place > END_OF_HEAD:
                history = snapshot.messages.prefix(place[1] + 1)
                tokens += self._history(snapshot, history) - self._after(snapshot, history, place)
            return Size(tokens, rough=True)

        return Sizes(self.head(snapshot) + self._history(snapshot, snapshot.messages), up_to)

    def reported(
        self, snapshot: Snapshot, usage: Usage, last: Place, known: Callable[[Place], Size | None]
    ) -> Sizes:
        """Usage gives the size at the last breakpoint; `known` gives those of earlier turns."""
        cached = usage.read + usage.write

        def up_to(place: Place) -> Size:
            if place == last and cached:
                return Size(cached)
            if place == last and place[:2] == (2, snapshot.messages.length - 1):
                return Size(usage.total)
            size = known(place) or guess(place)
            return Size(min(size.tokens, cached or usage.total), size.rough)

        def guess(place: Place) -> Size:
            tokens = self.head(snapshot, place)
            if place > END_OF_HEAD:
                later = snapshot.messages.parts(place[1] + 1)
                tail = self._after(snapshot, snapshot.messages.prefix(place[1] + 1), place)
                tail += sum(sum(self._sizes(snapshot, message)) for message in later)
                tokens = max(tokens, usage.total - tail)
            return Size(tokens, rough=True)

        return Sizes(usage.total, up_to)

    def head(self, snapshot: Snapshot, place: Place = END_OF_HEAD) -> int:
        preamble = find_model(snapshot.model).tool_preamble.auto if snapshot.tools else 0
        return preamble + sum(
            sum(self._sizes(snapshot, part))
            for tier, parts in enumerate((snapshot.tools, snapshot.system))
            for index, part in enumerate(parts)
            if (tier, index, 0) <= place and not part.body().get("defer_loading")
        )

    def _after(self, snapshot: Snapshot, history: History, place: Place) -> int:
        """The rest of the message that the place lies in."""
        return sum(self._sizes(snapshot, history.last)[place[2] + 1 :]) if history.last else 0

    def _history(self, snapshot: Snapshot, history: History) -> int:
        version = find_model(snapshot.model).ctok_version
        unmeasured = []
        while history.before and history.last and (version, history.digest) not in self._histories:
            unmeasured.append((history.digest, history.last))
            history = history.before
        total = self._histories.get((version, history.digest), 0)
        for digest, message in reversed(unmeasured):
            total += sum(self._sizes(snapshot, message))
            self._histories[version, digest] = total
        return total

    def _sizes(self, snapshot: Snapshot, part: Part) -> list[int]:
        """Block by block."""
        version = find_model(snapshot.model).ctok_version
        if (version, part.digest) not in self._blocks:
            body = part.body()
            blocks = body["content"] if "role" in body else [body]
            sizes = [round(_bytes(block) / BYTES_PER_TOKEN[version]) for block in blocks]
            # Only saved and predicted requests withhold text, and state its size instead.
            if snapshot.counter or snapshot.provenance == "predicted":
                for span in part.spans():
                    if span.withheld and span.sizes:
                        sizes[span.block] += next(iter(span.sizes.values()))
            self._blocks[version, part.digest] = sizes
        return self._blocks[version, part.digest]


def _bytes(block: Json) -> int:
    text = json.dumps(block, ensure_ascii=False) if "input_schema" in block else block_text(block)
    return len(text.encode(errors="replace"))
