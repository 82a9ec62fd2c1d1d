"""A turn's layers as rows that fit one screen, with what the last edit changed."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from inspector.features.layers import text as wording
from inspector.features.layers.cache_use import CacheStretch, broken_at, cache_stretches
from inspector.features.layers.entries import sized_entries
from inspector.features.layers.folding import Folder, Rows, gather, main_file
from inspector.features.layers.rows import GROUP_TONES, OutlineRow, RowKeys, fold, largest_first
from inspector.features.layers.titles import Title, preview, titles
from inspector.features.layers.turn_view import TurnView
from inspector.model.cache_report import TurnReport
from inspector.model.layers import CONVERSATION, FIRST_MESSAGE, CountedRequest, Layer
from inspector.model.parts import DIALOGUE_KINDS, OTHER
from inspector.util.formatting import one_line

# "sent" and "turn" keep the order sent, and differ in how they fold the conversation.
Order = Literal["sent", "turn", "size"]

SCREEN_ROWS = 21  # as many as the table shows in a window of 1280 by 720 pixels
_RANKED = 14  # rows by size; the smaller ones share one
_SPARE_TONES = ("info", "teal", "plum", "olive", "ocean", "violet", "rose")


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
    order: Order
    titles: Sequence[Title]
    cache: Sequence[CacheStretch]
    report: TurnReport | None
    layer_of_key: Mapping[str, int]

    def path_to(self, layer: int) -> list[OutlineRow]:
        """The rows from the top down to the first that shows this layer's text."""
        path, rows = [], self.rows
        while row := next((row for row in rows if layer in row.layers), None):
            path.append(row)
            rows = () if row.main_layer == layer else row.children
        return path


def outline(
    shown: TurnView,
    before: CountedRequest | None = None,
    order: Order = "sent",
    report: TurnReport | None = None,
    room: int = SCREEN_ROWS,
) -> Outline:
    """Fold a turn's layers into about `room` rows.

    `before` is the same turn before the last edit, and `report` is its use of the cache.
    """
    counted, named, keys = shown.counted, titles(shown), RowKeys()
    leaves = _leaves(shown, named)
    edits = _mark_edits(leaves, counted, before) if before else []
    folder = Folder(shown, named, keys)
    indexes = {leaf.key: index for index, leaf in enumerate(leaves)}
    if order == "size":
        _set_tones(leaves)
        rows = _by_size(leaves, folder, keys)
        return Outline(shown, rows, edits, order, named, (), report, indexes)
    broken = broken_at(counted, report)
    sequence = _in_order(leaves, shown, report, broken)
    _set_tones(sequence)
    # A line cuts a stretch, so no fold hides one.
    runs = groupby(sequence, lambda row: (row.is_line, row.kind == "left-out", row.group))
    stretches = [list(run) for _, run in runs]
    stretches = _folded(stretches, folder, shown, order, room)
    crowded = shown.timeline.kind.has_variables and sum(map(len, stretches)) > room
    rows = _grouped(stretches, keys, as_slabs=crowded)
    newest = next((n for n, title in enumerate(named) if title.added == shown.turn), 0)
    edges = (newest, broken or 0, *(placed.after + 1 for placed in counted.breakpoints))
    cache = cache_stretches(counted, report, edges)
    return Outline(shown, rows, edits, order, named, cache, report, indexes)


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
    """What to show before the user has chosen: their main instruction file, else any text."""
    if (file := main_file(counted.layers)) is not None:
        return file
    texts = (n for n, layer in enumerate(counted.layers) if layer.text and layer.tier != "tools")
    return next(texts, 0 if counted.layers else None)


def _keys(layers: Sequence[Layer]) -> Iterator[str]:
    keys = RowKeys()
    return (keys("layer", layer.name, layer.file) for layer in layers)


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
            start = _name_start(common)
            if any(_name_start(path) == start for path in paths):  # It would show no folder.
                start = _name_start(common[: max(start - 1, 0)])
            ends |= {(name, path): one_line(path[start:]) for path in paths}
    return ends


def _name_start(path: str) -> int:
    return max(path.rfind("/"), path.rfind("\\")) + 1


def _leaves(shown: TurnView, named: Sequence[Title]) -> Rows:
    counted = shown.counted
    namesakes, groups = _namesakes(counted.layers), _groups(shown)
    placed = zip(_keys(counted.layers), counted.layers, named, groups, strict=True)
    return [
        OutlineRow(
            kind="layer",
            key=key,
            name=title.name,
            detail=_detail(layer, title, namesakes.get((layer.name, layer.file), "")),
            public_name=one_line(layer.name[:200]) if layer.label.kind in DIALOGUE_KINDS else None,
            group=group,
            layers=(index,),
            main_layer=index,
            tokens=counted.tokens[index] if counted.tokens else None,
            estimated=index in counted.estimated,
            changes=wording.changes(layer),
            provenance=layer.provenance,
            children=_entry_rows(counted, index, key, group),
        )
        for index, (key, layer, title, group) in enumerate(placed)
    ]


def _entry_rows(counted: CountedRequest, index: int, key: str, group: str) -> Rows:
    keys = RowKeys()
    return largest_first(
        [
            OutlineRow(
                kind="entry",
                key=keys(key, entry.name),
                name=one_line(entry.name, 200),
                warning="" if entry.described else "name only",
                group=group,
                layers=(index,),
                main_layer=index,
                text=entry.text,
                tokens=tokens,
                estimated=True,
                provenance=counted.layers[index].provenance,
            )
            for entry, tokens in sized_entries(counted, index)
        ]
    )


def _groups(shown: TurnView) -> Iterator[str]:
    """Each layer's group. Text that is not recognised, such as a notice, does not split one."""
    band = FIRST_MESSAGE
    for layer in shown.counted.layers:
        if layer.group == CONVERSATION or layer.role == "assistant":
            band = CONVERSATION
        if layer.group == OTHER or (band == CONVERSATION and not shown.timeline.kind.has_variables):
            yield band if layer.tier == "messages" else layer.tier.capitalize()
        else:
            yield layer.group


def _detail(layer: Layer, title: Title, folder: str) -> str:
    own = "cut short" if layer.span.cut else one_line((layer.label.detail or folder)[:120])
    if not own and layer.text and layer.label.kind in ("message", "thinking"):
        own = preview(layer.text)
    return " · ".join(filter(None, (f"turn {title.turn}" if title.turn else "", own)))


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


def _in_order(leaves: Rows, shown: TurnView, report: TurnReport | None, broken: int | None) -> Rows:
    """The layers, with the breakpoints, the miss and the left-out sections between them."""
    counted, between = shown.counted, defaultdict[int, Rows](list)
    for number, placed in enumerate(counted.breakpoints, 1):
        name = f"Cache breakpoint {number}"
        facts = one_line(wording.breakpoint_facts(placed, counted, shown.model))
        line = OutlineRow(kind="breakpoint", key=name, name=name, detail=facts, number=number)
        line.too_short = placed.too_short
        between[placed.after + 1].append(line)
    if report and broken is not None:
        name, cause = wording.miss_heading(report), wording.miss_cause(report)
        between[broken].append(OutlineRow(kind="miss", key="miss", name=name, detail=cause))
    places, keys = [layer.place for layer in counted.layers], RowKeys()
    bands = list(GROUP_TONES)
    for one in counted.request.left_out:
        between[bisect_right(places, one.after)].append(
            OutlineRow(
                kind="left-out",
                key=keys("left out", one.name),
                name=one_line(one.name, 200),
                detail=one_line(f"left out: {one.reason}"),
                group=one.group or bands[one.after[0] + (one.after[:2] > (2, 0))],
            )
        )
    for leaf, rows in ((leaves[n - 1], rows) for n, rows in between.items() if n):
        # What is left out of a group stays above the line that ends the group.
        own = [row for row in rows if row.group == leaf.group]
        rows[:] = own + [row for row in rows if row not in own]
    return [row for n in range(len(leaves) + 1) for row in (*between[n], *leaves[n : n + 1])]


def _set_tones(rows: Rows) -> None:
    """Give each run of a group a colour that its neighbours do not have."""
    runs = [list(run) for _, run in groupby((r for r in rows if not r.is_line), lambda r: r.group)]
    groups = [run[0].group for run in runs]
    known, last = {group: GROUP_TONES[group] for group in groups if group in GROUP_TONES}, ""
    for run, following in zip(runs, [*groups[1:], ""], strict=False):
        free = [tone for tone in _SPARE_TONES if tone not in (last, known.get(following))]
        tone = known.get(run[0].group, last)
        if tone == last:
            tone = min(free, key=list(known.values()).count)
        last = known[run[0].group] = tone
        for row in (*run, *(entry for leaf in run for entry in leaf.children)):
            row.tone = tone


def _folded(
    stretches: list[Rows], folder: Folder, shown: TurnView, order: Order, room: int
) -> list[Rows]:
    fitted: dict[int, Rows] = {}
    for n, rows in enumerate(stretches):
        # A registry's author wants to see each section in its place.
        as_written = shown.timeline.kind.has_variables and rows[0].group != CONVERSATION
        if as_written or not rows[0].layers:
            continue
        if rows[0].group == CONVERSATION and order == "turn":
            stretches[n] = folder.turns(rows)
        elif rows[0].group == CONVERSATION:
            fitted[n] = folder.contents(rows, newest_apart=True)
        else:
            fitted[n] = folder.bundles(rows)
    lines = sum(len(rows) for rows in stretches if rows[0].is_line)
    headings = len(list(groupby(rows[0].group for rows in stretches if not rows[0].is_line)))
    for n, rows in zip(
        fitted, folder.fit([*fitted.values()], room - lines - headings), strict=True
    ):
        stretches[n] = rows
    return stretches


def _grouped(stretches: list[Rows], keys: RowKeys, as_slabs: bool) -> Rows:
    """A heading over each run of a group. A line between two groups belongs to neither.

    With `as_slabs`, each group is to be drawn as one slab, so a line ends it.
    """
    runs: list[Rows] = []
    for rows in stretches:
        follows_line = len(runs) > 1 and runs[-1][0].is_line
        if follows_line and not as_slabs and runs[-2][0].group == rows[0].group:
            lines = runs.pop()
            runs[-1] += lines + rows
        elif runs and runs[-1][0].group == rows[0].group:
            runs[-1] += rows
        else:
            runs.append(list(rows))
    found = []
    for run in runs:
        if run[0].is_line:
            found += run
            continue
        name = run[0].group
        group = fold(one_line(name), run, wording.GROUP_NOTES.get(name, ""), keys("group", name))
        group.kind, group.unfolded, group.one_slab = "group", True, as_slabs
        if as_slabs and (left_out := sum(row.kind == "left-out" for row in run)):
            group.detail = f"{left_out} left out"
        found.append(group)
    return found


def _by_size(leaves: Rows, folder: Folder, keys: RowKeys) -> Rows:
    """The largest first. A server, a kind of content or a group of the user's stays one row."""
    rows: Rows = []
    for group, own in gather(leaves, lambda leaf: leaf.group).items():
        if group == CONVERSATION:
            rows += folder.contents(own, newest_apart=False)
        elif group in GROUP_TONES:
            rows += folder.bundles(own)
        else:
            rows.append(fold(one_line(group), own, "", keys("group", group)))
    for row in rows:
        row.children = largest_first(row.children) if row.group != CONVERSATION else row.children
    rows = largest_first(rows)
    if len(rest := rows[_RANKED:]) > 1:
        rows[_RANKED:] = [fold(f"{len(rest):,} smaller", rest, "", keys("smaller"))]
    return rows
