"""What each layer of a request costs to carry, and what it has cost in its session."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain

from msgspec import Struct

from inspector.model.cache_report import TurnReport
from inspector.model.layers import CONVERSATION, CountedRequest, Layer
from inspector.model.parts import FILE_KINDS, Part
from inspector.model.request import Request
from inspector.providers.pricing import rates, terms_of

_OPENING = 4  # messages, among which a client puts its instruction files
_Name = tuple[str, str | None]


class LayerCost(Struct, frozen=True, kw_only=True, eq=False):
    """A layer, a bundle of them such as an MCP server's tools, or the whole conversation."""

    name: str
    layer: Layer  # the first
    index: int  # of that layer
    start: int  # tokens before that layer
    tokens: int
    estimated: bool
    kept: int  # tokens up to the last breakpoint before it, which survive a change to it
    members: tuple["LayerCost", ...] = ()
    so_far: Decimal | None = None  # in the session up to this turn

    @property
    def group(self) -> str:
        return CONVERSATION if _is_conversation(self.layer) else self.layer.group

    @property
    def file(self) -> str | None:
        return None if self.members or _is_conversation(self.layer) else self.layer.file

    @property
    def key(self) -> _Name:
        """The same in other turns."""
        return self.name, self.file


def layer_costs(counted: CountedRequest, turns: Sequence[TurnReport]) -> list[LayerCost]:
    """The largest first. `turns` are those up to the counted one."""
    tokens = counted.tokens
    if tokens is None:
        return []
    named = [
        n for n, layer in enumerate(counted.layers) if tokens[n] and not _is_conversation(layer)
    ]
    paid, rest = _paid(counted, named, turns)
    starts = list(accumulate(tokens, initial=0))

    def cost(name: str, indexes: list[int], members: tuple[LayerCost, ...] = ()) -> LayerCost:
        dollars = [paid[n] for n in indexes if n in paid]
        return LayerCost(
            name=name,
            layer=counted.layers[indexes[0]],
            index=indexes[0],
            start=starts[indexes[0]],
            tokens=sum(tokens[n] for n in indexes),
            estimated=not counted.estimated.isdisjoint(indexes),
            kept=counted.kept_before(indexes[0]),
            members=members,
            so_far=sum(dollars, Decimal(0)) if dollars else rest,
        )

    bundles: dict[str | None, dict[_Name, list[int]]] = {}
    for index in named:
        label = counted.layers[index].label
        bundle = None if label.kind in FILE_KINDS else label.bundle
        bundles.setdefault(bundle, {}).setdefault((label.name, label.file), []).append(index)
    rows = []
    for bundle, layers in bundles.items():
        members = _largest_first([cost(name, indexes) for (name, _), indexes in layers.items()])
        if bundle is None:
            rows += members
        else:
            rows.append(cost(bundle, sorted(chain(*layers.values())), tuple(members)))
    if talk := [index for index, layer in enumerate(counted.layers) if _is_conversation(layer)]:
        rows.append(cost(CONVERSATION, talk))
    return _largest_first(rows)


def _is_conversation(layer: Layer) -> bool:
    label = layer.label
    spoken = layer.group == CONVERSATION or label.kind in ("message", "media", "summary")
    return spoken and label.kind not in FILE_KINDS


def _largest_first(rows: list[LayerCost]) -> list[LayerCost]:
    return sorted(rows, key=lambda row: -row.tokens)


def _paid(
    counted: CountedRequest, indexes: list[int], turns: Sequence[TurnReport]
) -> tuple[dict[int, Decimal], Decimal | None]:
    """By layer, and for all other input: each turn's reads and writes, laid over the layers.

    A layer counts at its present size and offset in every turn that held it.
    """
    ends = list(accumulate(counted.tokens or ()))
    spans = [(n, ends[n - 1] if n else 0, ends[n], counted.layers[n]) for n in indexes]
    billed: dict[int, Counter[Decimal]] = {index: Counter() for index in indexes}
    total = Decimal(0)
    if not turns:
        return {}, None
    for turn, names, shared in _holdings(turns):
        split = turn.split
        price = split and rates(turn.request.model, split.total, terms_of(turn.request))
        if not split or not price:
            return {}, None
        cached = split.read + split.write
        hour = split.write * (turn.ttl == "1h") if split.write_1h is None else split.write_1h
        edges = (0, split.read, min(split.read + hour, cached), cached, split.total)
        prices = (price.read, price.write_1h, price.write_5m, price.input)
        bands = [band for band in zip(edges, edges[1:], prices, strict=False) if band[0] < band[1]]
        total += sum((stop - start) * rate for start, stop, rate in bands)
        for index, begin, end, layer in spans:
            if _is_held(layer, names, shared):
                for start, stop, rate in bands:
                    if start < end and begin < stop:
                        billed[index][rate] += min(end, stop) - max(begin, start)
    paid = {
        index: sum((rate * count for rate, count in counts.items()), Decimal(0))
        for index, counts in billed.items()
    }
    return paid, total - sum(paid.values())


def _is_held(layer: Layer, names: set[_Name], shared: int) -> bool:
    if layer.part < 0 or (layer.tier == "messages" and layer.part < shared):
        return True
    in_opening = layer.tier != "messages" or layer.part < _OPENING or layer.file is not None
    return in_opening and (layer.name, layer.file) in names


def _holdings(turns: Sequence[TurnReport]) -> Iterator[tuple[TurnReport, set[_Name], int]]:
    """Backwards: each turn, its opening layers, and the messages that it shares with the last."""
    later: Request | None = None
    names: set[_Name] = set()
    shared = turns[-1].request.messages.length
    for turn in reversed(turns):
        request = turn.request
        common = request.messages.shared_length(later.messages) if later else shared
        shared = min(shared, common)
        same_head = later and (request.tools, request.system) == (later.tools, later.system)
        if not same_head or common < _OPENING:
            parts: list[Part] = [*request.tools, *request.system]
            parts += request.messages.prefix(_OPENING).parts()
            names = {(span.label.name, span.label.file) for part in parts for span in part.spans()}
        yield turn, names, shared
        later = request
