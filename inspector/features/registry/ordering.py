"""The order of a registry's system sections that keeps the most in the cache, and its gain."""

from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from inspector.features.checks.registry import RANKS
from inspector.features.registry.results import OrderedLayer, OrderGain, Suggestion
from inspector.model.layers import CountedRequest
from inspector.model.parts import ChangeRate
from inspector.model.usage import Usage
from inspector.providers import default_provider
from inspector.providers.catalogue import find_model
from inspector.providers.pricing import rates

_WORTH_A_BREAKPOINT = 100  # tokens


def suggest_order(counted: CountedRequest, changes: Sequence[ChangeRate]) -> Suggestion | None:
    """A better order for the system sections.

    `changes` is that of each system layer. None if nothing is gained, or nothing counted.
    """
    if counted.tokens is None:
        return None
    ends = {placed.after for placed in counted.breakpoints}
    frequencies = iter(changes)
    tools: list[OrderedLayer] = []
    system: list[OrderedLayer] = []
    for index, (layer, tokens) in enumerate(zip(counted.layers, counted.tokens, strict=True)):
        if layer.tier == "tools":
            tools.append(OrderedLayer(layer.name, "release", tokens, index in ends))
        elif layer.tier == "system":
            system.append(OrderedLayer(layer.name, next(frequencies), tokens, index in ends))
    setting = _Setting(counted, tools)
    ordered = sorted(system, key=lambda one: RANKS[one.changes])
    better, reordered = setting.marked_anew(ordered), ordered != system
    each_turn = setting.saving(system, better, "turn")
    each_session = setting.saving(system, better, "session")
    if max(each_turn.tokens, each_session.tokens) < (1 if reordered else _WORTH_A_BREAKPOINT):
        return None
    return Suggestion(
        order=tuple(better), reordered=reordered, each_turn=each_turn, each_session=each_session
    )


class _Setting:
    """All around the system sections, which no order of them changes."""

    def __init__(self, counted: CountedRequest, tools: list[OrderedLayer]) -> None:
        marks = [placed.breakpoint for placed in counted.breakpoints]
        self._tools = tools
        self._minimum = find_model(counted.request.model).min_cacheable
        self._rates = rates(counted.request.model, counted.total or 0)
        self._ttl = marks[0].ttl if marks else "5m"
        self._spare = default_provider().cache.most_breakpoints - sum(
            mark.tier != "system" for mark in marks
        )
        # A breakpoint among the messages keeps the whole system prompt for the session.
        self._whole = any(mark.tier == "messages" for mark in marks)

    def marked_anew(self, ordered: list[OrderedLayer]) -> list[OrderedLayer]:
        """A breakpoint after each run that changes together, where it would be of use."""
        ranks = [RANKS[one.changes] for one in ordered]
        ranks.append(RANKS["session" if self._whole else "turn"])
        prefixes = list(accumulate(one.tokens for one in (*self._tools, *ordered)))
        useful = [
            index
            for index, prefix in enumerate(prefixes[len(self._tools) :])
            if ranks[index] < ranks[index + 1] and prefix >= self._minimum
        ]
        kept = useful[::-1][: max(self._spare, 0)]
        return [replace(one, marked=index in kept) for index, one in enumerate(ordered)]

    def saving(
        self, now: list[OrderedLayer], better: list[OrderedLayer], changed: ChangeRate
    ) -> OrderGain:
        old, new = self._usage(now, changed), self._usage(better, changed)
        price = self._rates
        usd = price.of(old, self._ttl) - price.of(new, self._ttl) if price else None
        return OrderGain(new.read - old.read, usd)

    def _usage(self, system: list[OrderedLayer], changed: ChangeRate) -> Usage:
        """Of tools and system, once all that changes this often has changed."""
        read = cached = total = 0
        intact = True
        for one in (*self._tools, *system):
            total += one.tokens
            intact &= RANKS[one.changes] < RANKS[changed]
            if one.marked and total >= self._minimum:
                cached, read = total, total if intact else read
        if self._whole and total >= self._minimum:
            cached, read = total, total if intact and changed == "turn" else read
        return Usage(uncached=total - cached, read=read, write=cached - read)
