"""The counts that a snapshot states, so that it reopens with the same figures anywhere."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from inspector.features.export.distinct_parts import DistinctParts, steps_since
from inspector.model.layers import CountMethod, Layer, part_layers
from inspector.model.parts import History
from inspector.model.request import Request
from inspector.model.timeline import Progress
from inspector.providers.catalogue import model_of
from inspector.tokens.counter import TokenCounter, scale_name


class SavedCounts:
    """Counts each part once for each scale on which some turn shows it."""

    def __init__(self, distinct: DistinctParts, counter: TokenCounter) -> None:
        self.sizes: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)  # by part and span
        self._distinct = distinct
        self._counter = counter
        self._part_lengths: dict[int, int] = {}
        self._history_lengths: dict[History, int] = {}
        self._counted_parts: dict[str, set[int]] = defaultdict(set)
        self._counted_histories: dict[str, set[History]] = defaultdict(set)
        self._methods = set(map(self._method, distinct.requests))

    def _characters(self, request: Request) -> int:
        numbers, lengths = self._distinct.numbers, self._history_lengths
        for before, after, part in steps_since(request.messages, lengths):
            lengths[after] = lengths.get(before, 0) + self._length(numbers[part])
        prompt = sum(self._length(numbers[part]) for part in (*request.tools, *request.system))
        return prompt + lengths.get(request.messages, 0)

    def count(
        self, request: Request, progress: Progress
    ) -> tuple[Literal["precise", "quick"] | None, dict[str, int]]:
        """How this turn is counted, and its overhead. Its parts' counts go into `sizes`."""
        count_method = self._method(request)
        if count_method != "precise" and count_method != "quick":
            return request.count_method, request.overhead
        overhead = dict(request.overhead)
        # Turns that are counted differently are compared by their quick counts.
        for method in sorted({count_method, *self._methods & {"quick"}}):
            scale = scale_name(method, model_of(request))
            layers = {
                (number, index): layer
                for number in self._uncounted(request, scale)
                for index, layer in enumerate(self._layers(number))
                if layer.text is not None
            }
            own, *sizes = self._counter.own_sizes(list(layers.values()), request, method, progress)
            overhead[scale] = own[0]
            for key, (size, _) in zip(layers, sizes, strict=True):
                self.sizes[key][scale] = size
        return count_method, overhead

    def _method(self, request: Request) -> CountMethod:
        characters = self._characters(request) if self._counter.chooses_by_size else 0
        return self._counter.method_for(characters, request)

    def _uncounted(self, request: Request, scale: str) -> set[int]:
        steps = steps_since(request.messages, self._counted_histories[scale])
        self._counted_histories[scale].update(after for _, after, _ in steps)
        parts = (*request.tools, *request.system, *(part for _, _, part in steps))
        numbers = {self._distinct.numbers[part] for part in parts} - self._counted_parts[scale]
        self._counted_parts[scale] |= numbers
        return numbers

    def _layers(self, number: int) -> Iterable[Layer]:
        tier, part, _ = self._distinct.entries[number]
        return part_layers(part, tier, 0, "recorded")

    def _length(self, number: int) -> int:
        if number not in self._part_lengths:
            self._part_lengths[number] = sum(len(la.text or "") for la in self._layers(number))
        return self._part_lengths[number]
