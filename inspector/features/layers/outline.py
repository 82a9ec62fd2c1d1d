"""A sandwich folded into rows that fit a screen, with what the last edit changed."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from inspector.features.layers import text as wording
from inspector.features.layers.turn_view import TurnView
from inspector.model.layers import CONVERSATION, CountedRequest, Layer
from inspector.model.parts import DIALOGUE_KINDS, FILE_KINDS
from inspector.util.formatting import one_line, pluralize

_RANKED = 200
_NAMED = 8
# These stay in sight, though they lie deep in the conversation.
_NEVER_FOLDED = (*FILE_KINDS, "summary")
_NOUNS = {"tool": "tool", "mcp-tool": "tool", "instructions": "file"}


class OutlineRow(Struct, kw_only=True, eq=False):
    """One row of the sandwich: a group, a fold, a layer or a breakpoint."""

    kind: Literal["group", "fold", "layer", "breakpoint"]
    key: str  # plain ASCII; the same in the next reading, so that selection and folds stay
    name: str
    detail: str = ""
    quotes: bool = False  # the detail may be the start of a message
    group: str = ""
    layers: Sequence[int] = ()
    children: Sequence[OutlineRow] = ()
    tokens: int | None = None
    estimated: bool = False
    changes: str = ""
    provenance: str = ""
    delta: int | None = None  # tokens that the last edit added; None if it left this alone
    unfolded: bool = False  # at first
    too_short: bool = False


class LayerEdit(Struct, frozen=True):
    """What the last edit did to one layer."""

    name: str
    status: Literal["added", "removed", "changed"]
    delta: int


class Outline(Struct, frozen=True, eq=False):
    """A turn's layers, folded into rows."""

    turn_view: TurnView
    rows: Sequence[OutlineRow]
    edits: Sequence[LayerEdit]
    ranked: bool

    def layer_with(self, key: str) -> int | None:
        keys = _keys(self.turn_view.counted.layers)
        return next((index for index, own in enumerate(keys) if own == key), None)

    def path_to(self, layer: int) -> list[OutlineRow]:
        """The rows from the top down to this layer's own."""
        path, rows = [], self.rows
        while row := next((row for row in rows if layer in row.layers), None):
            path.append(row)
            rows = row.children
        return path


def outline(shown: TurnView, before: CountedRequest | None = None, ranked: bool = False) -> Outline:
    """Fold a turn's layers, in wire order, or largest first.

    `before` is the same turn before the last edit.
    """
    leaves = _leaves(shown.counted)
    edits = _mark_edits(leaves, shown.counted, before) if before else []
    rows = _ranked(leaves) if ranked else list(_RowGrouper(shown, leaves).rows())
    return Outline(shown, rows, edits, ranked)


def find_layer(
    layers: Sequence[Layer], file: str | None, name: str | None, text: str | None
) -> int | None:
    """The first of the layers that best fit what is known of one."""
    fits = [
        4 * (file is not None and layer.file == file)
        + 2 * (layer.name == name)
        + bool(text and layer.text and text in layer.text)
        for layer in layers
    ]
    return fits.index(max(fits)) if any(fits) else None


def first_choice(counted: CountedRequest) -> int | None:
    """What to show before the user has chosen: their largest instruction file, else any text."""
    shown = [(n, layer) for n, layer in enumerate(counted.layers) if layer.text]
    files = [(n, layer) for n, layer in shown if layer.label.kind == "instructions"]
    if files:
        return max(files, key=lambda pair: len(pair[1].text or ""))[0]
    return next((n for n, layer in shown if layer.tier != "tools"), 0 if counted.layers else None)


def _keys(layers: Sequence[Layer]) -> Iterator[str]:
    seen = Counter[tuple[str, str | None]]()
    for layer in layers:
        seen[layer.name, layer.file] += 1
        yield ascii((layer.name, layer.file, seen[layer.name, layer.file]))


def _namesakes(layers: Sequence[Layer]) -> dict[tuple[str, str | None], str]:
    """For layers of one name but several files: the end of each path, which tells them apart."""
    files = defaultdict[str, set[str]](set)
    for layer in layers:
        if layer.file:
            files[layer.name].add(layer.file)
    ends: dict[tuple[str, str | None], str] = {}
    for name, paths in files.items():
        if len(paths) > 1:
            # Not `commonpath`, as the paths may be those of another system.
            common = os.path.commonprefix(list(paths))  # noqa: RUF071
            start = max(common.rfind("/"), common.rfind("\\")) + 1
            ends |= {(name, path): one_line(path[start:]) for path in paths}
    return ends


def _leaves(counted: CountedRequest) -> list[OutlineRow]:
    namesakes = _namesakes(counted.layers)
    return [
        OutlineRow(
            kind="layer",
            key=key,
            name=one_line(layer.name[:200]),
            detail=_detail(layer) or namesakes.get((layer.name, layer.file), ""),
            quotes=layer.label.kind in DIALOGUE_KINDS,
            group=layer.group,
            layers=(index,),
            tokens=counted.tokens[index] if counted.tokens else None,
            estimated=index in counted.estimated,
            changes=wording.changes(layer),
            provenance=layer.provenance,
        )
        for index, (key, layer) in enumerate(
            zip(_keys(counted.layers), counted.layers, strict=True)
        )
    ]


def _detail(layer: Layer) -> str:
    if layer.span.cut:
        return "cut short"
    preview = layer.text if layer.label.kind in DIALOGUE_KINDS else None
    if layer.label.kind == "tool-call":
        given = (
            layer.block.get("input")
            if preview and isinstance(layer.block.get("input"), dict)
            else None
        )
        preview = next((value for value in (given or {}).values() if isinstance(value, str)), "")
        preview = os.path.basename(preview) if preview.startswith("/") else preview
    return one_line((layer.label.detail or preview or "")[:120])


def _mark_edits(
    leaves: list[OutlineRow], after: CountedRequest, before: CountedRequest
) -> list[LayerEdit]:
    sizes = before.tokens or (0,) * len(before.layers)
    old = dict(zip(_keys(before.layers), zip(before.layers, sizes, strict=True), strict=True))
    edits = []
    for leaf, layer in zip(leaves, after.layers, strict=True):
        was, size = old.pop(leaf.key, (None, 0))
        if was is None or _own_text(was) != _own_text(layer):
            leaf.delta = (leaf.tokens or 0) - size
            edits.append(LayerEdit(leaf.name, "changed" if was else "added", leaf.delta))
    return edits + [LayerEdit(one_line(was.name), "removed", -size) for was, size in old.values()]


def _own_text(layer: Layer) -> str | None:
    """Without the framing, which changes when a neighbour comes or goes."""
    return (layer.span.content or layer.text or "").strip()


def _fold(name: str, rows: Sequence[OutlineRow], detail: str, key: str) -> OutlineRow:
    parts = [row for row in rows if row.layers]
    deltas = [row.delta for row in parts if row.delta is not None]
    changes = {row.changes for row in parts}
    sources = {row.provenance for row in parts}
    return OutlineRow(
        kind="fold",
        key=key,
        name=name,
        detail=detail,
        group=parts[0].group,
        layers=[index for row in parts for index in row.layers],
        children=rows,
        tokens=None if parts[0].tokens is None else sum(row.tokens or 0 for row in parts),
        estimated=any(row.estimated for row in parts),
        changes=changes.pop() if len(changes) == 1 else "varies",
        provenance=sources.pop() if len(sources) == 1 else "mixed",
        delta=sum(deltas) if deltas else None,
    )


def _ranked(leaves: list[OutlineRow]) -> list[OutlineRow]:
    rows = sorted(leaves, key=lambda row: -(row.tokens or 0))
    rest = rows[_RANKED:]
    smaller = [_fold(pluralize(len(rest), "smaller layer"), rest, "", "smaller")] if rest else []
    return rows[:_RANKED] + smaller


class _RowGrouper:
    """Folds the layers in wire order. No fold hides a breakpoint."""

    def __init__(self, shown: TurnView, leaves: list[OutlineRow]) -> None:
        self._shown, self._layers, self._leaves = shown, shown.counted.layers, leaves
        self._taken = Counter[str]()
        self._ready_made = shown.counted.request.client is not None
        # The turns that this request grew from, back to where its history was last rewritten.
        requests, first = shown.timeline.requests, shown.turn - 1
        history = requests[first].messages
        while first:
            earlier = requests[first - 1].messages
            if requests[first].compacted or not 0 < earlier.length < history.length:
                break
            first, history = first - 1, earlier
        self._first_turn = first + 1
        self._lengths = [request.messages.length for request in requests[first : shown.turn]]

    def rows(self) -> Iterator[OutlineRow]:
        breakpoints = self._breakpoints()
        for name, run in groupby(self._leaves, lambda leaf: leaf.group):
            children: list[OutlineRow] = []
            stretch: list[OutlineRow] = []
            leaves = list(run)
            for leaf in leaves:
                stretch.append(leaf)
                if leaf is leaves[-1] or leaf.layers[0] in breakpoints:
                    children += (
                        self._turns(stretch) if name == CONVERSATION else self._bundles(stretch)
                    )
                    stretch = []
                    if leaf is not leaves[-1]:
                        children += breakpoints[leaf.layers[0]]
            group = _fold(one_line(name), children, "", self._key(f"group {name}"))
            group.kind, group.unfolded = "group", True
            yield group
            yield from breakpoints.get(leaves[-1].layers[0], ())

    def _key(self, name: str) -> str:
        self._taken[name] += 1
        return ascii((name, self._taken[name]))

    def _breakpoints(self) -> dict[int, list[OutlineRow]]:
        found: dict[int, list[OutlineRow]] = {}
        for count, placed in enumerate(self._shown.counted.breakpoints, 1):
            name = f"Cache breakpoint {count}"
            facts = wording.breakpoint_facts(placed, self._shown.counted, self._shown.model)
            found.setdefault(placed.after, []).append(
                OutlineRow(
                    kind="breakpoint",
                    key=name,
                    name=name,
                    detail=one_line(facts),
                    too_short=placed.too_short,
                )
            )
        return found

    def _layer(self, leaf: OutlineRow) -> Layer:
        return self._layers[leaf.layers[0]]

    def _bundle(self, leaf: OutlineRow) -> str | None:
        layer = self._layer(leaf)
        fixed = layer.tier == "system" and layer.label.changes == "release" and not layer.file
        return layer.label.bundle or ("Built-in prompt" if fixed and self._ready_made else None)

    def _bundles(self, leaves: list[OutlineRow]) -> Iterator[OutlineRow]:
        for bundle, run in groupby(leaves, self._bundle):
            rows = list(run)
            if bundle and len(rows) > 1:
                noun = _NOUNS.get(self._layer(rows[0]).label.kind)
                names = ", ".join(row.name for row in rows[:_NAMED])
                detail = pluralize(len(rows), noun) if noun else names
                yield _fold(one_line(bundle), rows, detail, self._key(bundle))
            else:
                yield from rows

    def _turn(self, leaf: OutlineRow) -> int:
        """The turn that added it."""
        return self._first_turn + bisect_right(self._lengths, self._layer(leaf).part)

    def _turns(self, leaves: list[OutlineRow]) -> Iterator[OutlineRow]:
        """The newest messages stay in sight; the earlier ones fold by turn."""
        newest = self._lengths[-2] if len(self._lengths) > 1 else self._lengths[0] - 2

        def folds(leaf: OutlineRow) -> bool:
            layer = self._layer(leaf)
            return layer.part < newest and layer.label.kind not in _NEVER_FOLDED

        for folded, run in groupby(leaves, folds):
            rows = list(run)
            if not folded or len(rows) == 1:
                yield from rows
                continue
            turns = [self._one_turn(turn, list(own)) for turn, own in groupby(rows, self._turn)]
            if len(turns) == 1:
                yield turns[0]
            else:
                name = f"Turns {self._turn(rows[0])}–{self._turn(rows[-1])}"
                yield _fold(name, turns, pluralize(len(rows), "layer"), self._key("turns"))

    def _one_turn(self, turn: int, leaves: list[OutlineRow]) -> OutlineRow:
        name = f"Turn {turn}" if turn > self._first_turn else "Earlier messages"
        calls = [leaf.name for leaf in leaves if self._layer(leaf).label.kind == "tool-call"]
        said = [leaf.detail for leaf in leaves if self._layer(leaf).label.kind == "message"]
        detail = calls[0] if calls else said[-1] if said else ""
        if turn == self._first_turn:
            detail = pluralize(len(leaves), "layer")
        fold = _fold(name, leaves, detail, self._key(name))
        fold.quotes = not calls and turn > self._first_turn
        return fold
