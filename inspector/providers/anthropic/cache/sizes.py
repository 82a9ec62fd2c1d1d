"""How many tokens a request's prefixes hold: by the API's report, by count or by length."""

import json
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from inspector.model.blocks import Json, block_text
from inspector.model.difference import BlockPlace
from inspector.model.layers import CountedRequest
from inspector.model.parts import History, Part
from inspector.model.request import Request
from inspector.model.usage import Usage
from inspector.providers.catalogue import find_model, vocabulary_of

END_OF_HEAD: BlockPlace = (2, -1, 0)  # after the system prompt, before the first message


class Size(NamedTuple):
    """The tokens of a prefix."""

    tokens: int
    estimated: bool = False


class Sizes(NamedTuple):
    """The tokens of a request and of each of its prefixes."""

    total: int
    up_to: Callable[[BlockPlace], Size]


def counted_sizes(counted: CountedRequest) -> Sizes:
    places = [layer.place for layer in counted.layers]
    sums = [0, *accumulate(counted.tokens or ())]
    return Sizes(sums[-1], lambda place: Size(sums[bisect_right(places, place)]))


class SizeEstimator:
    """Sizes from lengths, for where nothing is to be tokenized. Each part is measured once."""

    def __init__(self) -> None:
        self._blocks: dict[tuple[str, str], list[int]] = {}
        self._histories: dict[tuple[str, str], int] = {}

    def guessed(self, request: Request) -> Sizes:
        def up_to(place: BlockPlace) -> Size:
            tokens = self.head(request, place)
            if place > END_OF_HEAD:
                history = request.messages.prefix(place[1] + 1)
                tokens += self._history(request, history) - self._after(request, history, place)
            return Size(tokens, estimated=True)

        return Sizes(self.head(request) + self._history(request, request.messages), up_to)

    def reported(
        self,
        request: Request,
        usage: Usage,
        last: BlockPlace,
        known: Callable[[BlockPlace], Size | None],
    ) -> Sizes:
        """Usage gives the size at the last breakpoint; `known` gives those of earlier turns."""
        cached = usage.read + usage.write

        def up_to(place: BlockPlace) -> Size:
            if place == last and cached:
                return Size(cached)
            if place == last and place[:2] == (2, request.messages.length - 1):
                return Size(usage.total)
            size = known(place) or guess(place)
            return Size(min(size.tokens, cached or usage.total), size.estimated)

        def guess(place: BlockPlace) -> Size:
            tokens = self.head(request, place)
            if place > END_OF_HEAD:
                later = request.messages.parts(place[1] + 1)
                tail = self._after(request, request.messages.prefix(place[1] + 1), place)
                tail += sum(sum(self._sizes(request, message)) for message in later)
                tokens = max(tokens, usage.total - tail)
            return Size(tokens, estimated=True)

        return Sizes(usage.total, up_to)

    def head(self, request: Request, place: BlockPlace = END_OF_HEAD) -> int:
        preamble = find_model(request.model).tool_preamble.auto if request.tools else 0
        return preamble + sum(
            sum(self._sizes(request, part))
            for tier, parts in enumerate((request.tools, request.system))
            for index, part in enumerate(parts)
            if (tier, index, 0) <= place and not part.body().get("defer_loading")
        )

    def _after(self, request: Request, history: History, place: BlockPlace) -> int:
        """The rest of the message that the place lies in."""
        return sum(self._sizes(request, history.last)[place[2] + 1 :]) if history.last else 0

    def _history(self, request: Request, history: History) -> int:
        version = find_model(request.model).vocabulary
        unmeasured = []
        while history.before and history.last and (version, history.digest) not in self._histories:
            unmeasured.append((history.digest, history.last))
            history = history.before
        total = self._histories.get((version, history.digest), 0)
        for digest, message in reversed(unmeasured):
            total += sum(self._sizes(request, message))
            self._histories[version, digest] = total
        return total

    def _sizes(self, request: Request, part: Part) -> list[int]:
        """Block by block."""
        version = find_model(request.model).vocabulary
        if (version, part.digest) not in self._blocks:
            body = part.body()
            blocks = body["content"] if "role" in body else [body]
            bytes_per_token = vocabulary_of(find_model(request.model)).bytes_per_token
            sizes = [round(_bytes(block) / bytes_per_token) for block in blocks]
            # Only saved and predicted requests withhold text, and state its size instead.
            if request.count_method or request.provenance == "predicted":
                for span in part.spans():
                    if span.withheld and span.sizes:
                        sizes[span.block] += next(iter(span.sizes.values()))
            self._blocks[version, part.digest] = sizes
        return self._blocks[version, part.digest]


def _bytes(block: Json) -> int:
    text = json.dumps(block, ensure_ascii=False) if "input_schema" in block else block_text(block)
    return len(text.encode(errors="replace"))
