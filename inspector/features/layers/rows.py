"""The rows in which the table, the picture and the command show a request's layers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.layers import CONVERSATION, FIRST_MESSAGE

RowKind = Literal["group", "fold", "layer", "entry", "left-out", "breakpoint", "miss"]
# The usual groups in their order, with the names of their colours.
GROUP_TONES = {"Tools": "violet", "System": "info", FIRST_MESSAGE: "teal", CONVERSATION: "rose"}


class OutlineRow(Struct, kw_only=True, eq=False):
    """One row of the sandwich: a group, a fold, a layer, or a line drawn between layers."""

    kind: RowKind
    key: str  # plain ASCII; the same in the next reading, so that selection and folds stay
    name: str
    detail: str = ""
    warning: str = ""  # shown after the detail, in the colour of a warning
    # Set if the name or the detail may quote the conversation: a name that does not.
    public_name: str | None = None
    group: str = ""
    tone: str = "neutral"  # the name of its group's colour
    layers: Sequence[int] = ()
    main_layer: int | None = None  # the one layer whose text stands for the row
    text: str | None = None  # of an entry of a list, which is only a part of its layer
    children: Sequence[OutlineRow] = ()
    tokens: int | None = None
    estimated: bool = False
    changes: str = ""
    provenance: str = ""
    delta: int | None = None  # tokens that the last edit added; None if it left this alone
    unfolded: bool = False  # at first
    one_slab: bool = False  # a group that the picture draws whole, not row by row
    number: int = 0  # of a breakpoint
    too_short: bool = False

    @property
    def is_line(self) -> bool:
        return self.kind in ("breakpoint", "miss")

    def without_text(self) -> OutlineRow:
        """The row as an export that promises no text may show it."""
        return replace(self, name=self.public_name, detail="") if self.public_name else self


def fold(name: str, rows: Sequence[OutlineRow], detail: str, key: str) -> OutlineRow:
    """One row that holds these, and adds them up."""
    parts = [row for row in rows if row.layers]
    deltas = [row.delta for row in parts if row.delta is not None]
    changes = {row.changes for row in parts}
    sources = Counter[str]()
    for row in parts:
        sources[row.provenance] += row.tokens or 1
    counted = bool(parts) and parts[0].tokens is not None
    return OutlineRow(
        kind="fold",
        key=key,
        name=name,
        detail=detail,
        group=rows[0].group,
        tone=rows[0].tone,
        layers=sorted(index for row in parts for index in row.layers),
        children=rows,
        tokens=sum(row.tokens or 0 for row in parts) if counted else None,
        estimated=any(row.estimated for row in parts),
        changes=changes.pop() if len(changes) == 1 else "varies",
        provenance=max(sources, key=sources.__getitem__, default=""),
        delta=sum(deltas) if deltas else None,
    )


def largest_first(rows: Sequence[OutlineRow]) -> list[OutlineRow]:
    return sorted(rows, key=lambda row: -(row.tokens or 0))


def slabs_and_lines(rows: Sequence[OutlineRow]) -> Iterator[OutlineRow]:
    """The rows that the picture draws."""
    for row in rows:
        yield from row.children if row.kind == "group" and not row.one_slab else (row,)


class RowKeys:
    """Gives out keys that tell apart the rows of one name."""

    def __init__(self) -> None:
        self._taken = Counter[tuple[str | None, ...]]()

    def __call__(self, *name: str | None) -> str:
        self._taken[name] += 1
        return ascii((*name, self._taken[name]))
