"""Fold the layers between two lines of the sandwich into a few rows that say what fills them."""

import ntpath
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from typing import TypeVar

from inspector.features.layers.rows import OutlineRow, RowKeys, fold, largest_first
from inspector.features.layers.titles import Title
from inspector.features.layers.turn_view import TurnView
from inspector.model.layers import CONVERSATION, Layer
from inspector.model.parts import FILE_KINDS, LayerKind
from inspector.util.formatting import one_line, pluralize

Rows = list[OutlineRow]
Key = TypeVar("Key", bound=Hashable)

_MOST_ITEMS = 25  # that a kind of content opens into; the rest share one row
_LONGEST_LIST = 40
_NAMED = 8
_SMALL = 0.01  # of the request
_LARGE = 0.04
_WEIGHT_OF_OWN = 4  # The user's files and servers keep their rows longer than others of their size.
_SYSTEM_PROMPT = "System prompt"
_NOUNS = {"tool": "tool", "mcp-tool": "tool", "instructions": "file"}
_RESULTS = {"read": "File reads", "command": "Command output"}
_CONTENTS: dict[LayerKind, str] = {
    "tool-result": "Other tool results",
    "tool-call": "Tool calls",
    "message": "Messages",
    "thinking": "Thinking",
    "media": "Images and documents",
    "summary": "Compaction summary",
    "skills": "Skills",
    **dict.fromkeys(FILE_KINDS, "Later instruction files"),
}
_OTHER_CONTENT = "Notices"
_ITEMS = {
    "File reads": "read",
    "Command output": "command",
    "Other tool results": "result",
    "Tool calls": "call",
    "Messages": "message",
    "Later instruction files": "file",
}
_SMALL_NOUNS: dict[LayerKind, str] = {
    "mcp-tool": "small MCP server",
    **dict.fromkeys(FILE_KINDS, "small instruction file"),
}
_SMALL_LAYER = "small layer"


def gather(rows: Iterable[OutlineRow], key: Callable[[OutlineRow], Key]) -> dict[Key, Rows]:
    found: dict[Key, Rows] = {}
    for row in rows:
        found.setdefault(key(row), []).append(row)
    return found


def main_file(layers: Sequence[Layer]) -> int | None:
    """The index of the instruction file that users look for first: the project's largest."""
    files = [
        (layer.group != CONVERSATION, layer.label.file_kind == "project", len(layer.text), n)
        for n, layer in enumerate(layers)
        if layer.label.kind == "instructions" and layer.text
    ]
    return max(files)[-1] if files else None


class Folder:
    """Folds stretches of one turn's layers. No line of the sandwich crosses a stretch."""

    def __init__(self, shown: TurnView, titles: Sequence[Title], keys: RowKeys) -> None:
        self._shown, self._layers, self._titles = shown, shown.counted.layers, titles
        self._keys = keys
        self._total = shown.counted.total or 0
        self._called = {title.tool for title in titles}
        self._newest: set[str] = set()
        self._main_file = main_file(self._layers)
        # Only a history that reaches back to the start can show that a tool was not called.
        self._whole = (
            shown.turn > 1
            and not shown.counted.request.partial
            and not any(request.compacted for request in shown.timeline.requests[: shown.turn])
            and not any(layer.label.kind == "summary" for layer in self._layers)
        )

    def bundles(self, leaves: Rows) -> Rows:
        """One row for each server, for the rules, and for a file with its imports."""
        rows = []
        for (bundle, _), own in gather(leaves, self._bundle).items():
            rows += [self._bundle_row(bundle, own)] if bundle and len(own) > 1 else own
        return self._with_imports(rows)

    def contents(self, leaves: Rows, newest_apart: bool) -> Rows:
        """One row for each kind of content, the largest first, and then what this turn added."""
        turn = self._shown.turn
        parts = gather(leaves, lambda leaf: newest_apart and self._title(leaf).added == turn)
        kinds = gather(parts.get(False, ()), self._content)
        rows = largest_first([self._content_row(name, own) for name, own in kinds.items()])
        if newest := parts.get(True):
            rows.append(self._turn_row(f"New in turn {turn}", newest))
            self._newest.add(rows[-1].key)
        return rows

    def turns(self, leaves: Rows) -> Rows:
        """One row for each turn, with the layers that it added, or for each run of turns."""
        rows = [
            self._turn_row(f"Turn {turn}" if turn else "Earlier messages", own)
            for turn, own in gather(leaves, lambda leaf: self._title(leaf).added).items()
        ]
        return self._in_runs(rows, "Turns", lambda n: self._title(rows[n]).added or 1)

    def fit(self, stretches: Sequence[Rows], room: int) -> list[Rows]:
        """Fold the small rows of each stretch, and then larger ones until all fit into `room`."""
        placed = [(row, n) for n, rows in enumerate(stretches) for row in rows if self._folds(row)]
        excess = sum(map(len, stretches)) - room
        small: set[str] = set()
        begun: set[tuple[int, str]] = set()
        for row, stretch in sorted(placed, key=lambda pair: self._weight(pair[0])):
            if excess > 0 or self._is_clutter(row):
                small.add(row.key)
                excess -= (stretch, self._small_noun(row)) in begun
                begun.add((stretch, self._small_noun(row)))
        return [self._without(rows, small) for rows in stretches]

    def _in_runs(self, rows: Rows, noun: str, number: Callable[[int], int]) -> Rows:
        """A long list as a few rows, such as "Turns 51 to 100". `number` numbers its rows."""
        if len(rows) <= _LONGEST_LIST:
            return rows
        length = next((n for n in (10, 50, 100) if len(rows) <= n * _MOST_ITEMS), 500)
        runs = []
        for _, run in groupby(range(len(rows)), lambda n: (number(n) - 1) // length):
            own = list(run)
            name = f"{noun} {number(own[0]):,} to {number(own[-1]):,}"
            key = self._keys(noun, str(number(own[0])))
            runs.append(fold(name, [rows[n] for n in own], "", key) if own[1:] else rows[own[0]])
        return runs

    def _layer(self, row: OutlineRow) -> Layer:
        return self._layers[row.layers[0]]

    def _title(self, row: OutlineRow) -> Title:
        return self._titles[row.layers[0]]

    def _bundle(self, leaf: OutlineRow) -> tuple[str | None, str | None]:
        """The name of the row that a layer shares, or else its own key."""
        bundle = self._bundle_name(leaf) if leaf.layers else None
        return bundle, None if bundle else leaf.key

    def _bundle_name(self, leaf: OutlineRow) -> str | None:
        layer = self._layer(leaf)
        if layer.tier == "tools" and layer.part < 0:  # the API's own preamble
            own = (one.label.bundle for one in self._layers if one.label.kind == "tool")
            return next(own, None)
        if layer.tier == "system" and self._shown.counted.request.client and not layer.file:
            is_small = (leaf.tokens or 0) < self._total * _SMALL
            if layer.label.changes == "release" or (is_small and layer.label.kind == "section"):
                return layer.label.bundle or _SYSTEM_PROMPT
        return layer.label.bundle

    def _bundle_row(self, bundle: str, leaves: Rows) -> OutlineRow:
        kind = self._layer(leaves[-1]).label.kind
        alike = [leaf for leaf in leaves if self._layer(leaf).label.kind == kind]
        detail = pluralize(len(alike), noun) if (noun := _NOUNS.get(kind)) else ""
        if any(self._layer(leaf).part < 0 for leaf in leaves):
            detail += " + API preamble"  # The Cost tab gives the preamble a row of its own.
        row = fold(
            one_line(bundle),
            leaves,
            detail or pluralize(len(leaves), "section"),
            self._keys(bundle),
        )
        if kind == "mcp-tool" and self._whole and (row.tokens or 0) > self._total * _SMALL:
            tools = (one for one in self._layers if one.label.bundle == bundle)
            if self._called.isdisjoint(tool.block.get("name") for tool in tools):
                row.warning = "not called yet"
        return row

    def _with_imports(self, rows: Rows) -> Rows:
        families: list[Rows] = []
        for row in rows:
            is_import = row.kind == "layer" and self._layer(row).label.file_kind == "import"
            name = ntpath.basename(self._layer(row).file or "") if is_import else ""
            importers = (one for one in reversed(families) if self._imports(one, name))
            if name and (family := next(importers, None)):
                family.append(row)
            elif families and self._continues(row, families[-1][0]):
                families[-1].append(row)
            else:
                families.append([row])
        return [family[0] if len(family) == 1 else self._family_row(family) for family in families]

    def _continues(self, row: OutlineRow, first: OutlineRow) -> bool:
        return row.kind == first.kind == "layer" and self._layer(row).continues(self._layer(first))

    def _imports(self, family: Rows, name: str) -> bool:
        files = (self._layer(row) for row in family if row.kind == "layer")
        lines = (line for file in files for line in (file.span.content or "").splitlines())
        return any(name in line.partition("@")[2] for line in lines)

    def _family_row(self, family: Rows) -> OutlineRow:
        first, files = family[0], {self._layer(row).file for row in family}
        detail = f"with {pluralize(len(files) - 1, 'import')}" if len(files) > 1 else ""
        row = fold(first.name, family, detail, self._keys("imports", first.key))
        row.main_layer = first.main_layer
        return row

    def _content(self, leaf: OutlineRow) -> str:
        kind, tool_kind = self._layer(leaf).label.kind, self._title(leaf).tool_kind
        if kind == "tool-result" and tool_kind:
            return _RESULTS[tool_kind]
        return _CONTENTS.get(kind, _OTHER_CONTENT)

    def _content_row(self, name: str, leaves: Rows) -> OutlineRow:
        if len(leaves) == 1 and self._layer(leaves[0]).label.kind in (*FILE_KINDS, "summary"):
            return leaves[0]
        items = largest_first(leaves)
        title, detail = self._title(items[0]), pluralize(len(items), _ITEMS.get(name, "item"))
        if title.tool and items[0].tokens:
            what = ntpath.basename(title.subject) if title.tool_kind == "read" else title.name
            what = title.subject if title.tool_kind == "command" else what
            is_call = self._layer(items[0]).label.kind == "tool-call"
            detail += (
                " · "
                + "largest: " * (len(items) > 1)
                + (what if what and not is_call else title.tool)
            )
        elif len(turns := {turn for leaf in leaves if (turn := self._title(leaf).turn)}) > 1:
            detail = f"turns {min(turns)} to {max(turns)}"
        if len(rest := items[_MOST_ITEMS:]) > 1:
            runs = self._in_runs(rest, "Items", lambda n: n + _MOST_ITEMS + 1)
            smaller = fold(f"{len(rest):,} smaller", runs, "", self._keys("smaller", name))
            items = [*items[:_MOST_ITEMS], smaller]
        row = fold(name, items, detail, self._keys(name))
        row.public_name = name if title.tool else None
        return row

    def _turn_row(self, name: str, leaves: Rows) -> OutlineRow:
        largest = largest_first(leaves)[0]
        results = [leaf for leaf in leaves if self._layer(leaf).label.kind == "tool-result"]
        said = [leaf for leaf in leaves if self._layer(leaf).label.kind == "message"]
        detail = largest_first(results)[0].name if results else largest.name
        if said and not results:
            detail = said[-1].detail.partition(" · ")[2] or detail
        row = fold(name, leaves, detail, self._keys(name))
        row.public_name = name
        return row

    def _folds(self, row: OutlineRow) -> bool:
        if row.tokens is None or row.tokens >= self._total * _LARGE or row.key in self._newest:
            return False
        return self._main_file not in row.layers

    def _small_noun(self, row: OutlineRow) -> str:
        if row.group == CONVERSATION:
            return _SMALL_LAYER
        return _SMALL_NOUNS.get(self._layer(row).label.kind, _SMALL_LAYER)

    def _weight(self, row: OutlineRow) -> int:
        own = self._layer(row).label.kind in _SMALL_NOUNS
        return (row.tokens or 0) * (_WEIGHT_OF_OWN if own else 1)

    def _is_clutter(self, row: OutlineRow) -> bool:
        """Whether it is something small that a client adds, which is folded even if it fits."""
        return (
            self._shown.counted.request.client is not None
            and row.group != CONVERSATION
            and self._small_noun(row) == _SMALL_LAYER
            and (row.tokens or 0) < self._total * _SMALL
        )

    def _without(self, rows: Rows, small: set[str]) -> Rows:
        folds = gather((row for row in rows if row.key in small), self._small_noun)
        folds = {noun: own for noun, own in folds.items() if len(own) > 1}
        gone = {row.key for own in folds.values() for row in own}
        kept = [row for row in rows if row.key not in gone]
        for noun, own in sorted(folds.items()):
            count = sum(1 if noun == _SMALL_NOUNS["mcp-tool"] else len(row.layers) for row in own)
            names = ", ".join(row.public_name or row.name for row in largest_first(own)[:_NAMED])
            name = "Everything else" if own[0].group == CONVERSATION else pluralize(count, noun)
            at = len(kept) - bool(kept and kept[-1].key in self._newest)
            kept.insert(at, fold(name, own, names, self._keys(noun, own[0].group)))
        return kept
