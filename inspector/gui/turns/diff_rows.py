"""A text diff as rows ready to be drawn, a page at a time. Nothing here touches Qt."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from inspector.diff.changed_lines import MAX_LINE, LinePiece, one_column, pieces
from inspector.diff.text_diff import TextDiff
from inspector.model.difference import DiffLine, Fold, LinePair

# What Qt lays out in a few milliseconds.
PAGE_ROWS = 250
_PAGE_BYTES = 24_000  # a measure in which other scripts, slower to shape, weigh more


class DiffCell(NamedTuple):
    """One side of a row in a diff."""

    sign: str  # "-", "+" or " "
    numbers: tuple[int | None, ...]
    pieces: list[LinePiece]
    text: str  # as it is in the request


class Page(NamedTuple):
    """As many rows of a diff as are shown at once."""

    rows: list[tuple[DiffCell | None, ...] | Fold]
    start: int  # among all the rows of the diff
    end: int | None  # None on the last page


def page_of(diff: TextDiff, start: int, unfolded: Collection[int], split: bool) -> Page:
    """A page of a diff. With `split`, a row has the old and the new side; else one cell."""
    taken: list[LinePair | Fold] = []
    size, end = 0, None
    for index, row in enumerate(diff.rows(unfolded)):
        if index < start:
            continue
        if len(taken) == PAGE_ROWS or size > _PAGE_BYTES:
            end = index
            break
        taken.append(row)
        if isinstance(row, LinePair):
            size += sum(len(line.text[:MAX_LINE].encode()) for line in (row.old, row.new) if line)
    rows = _side_by_side(taken) if split else _unified(taken, diff.has_both)
    return Page(list(rows), start, end)


def _side_by_side(rows: list[LinePair | Fold]) -> Iterator[tuple[DiffCell | None, ...] | Fold]:
    for row in rows:
        if isinstance(row, Fold):
            yield row
            continue
        old, new = row.old, row.new
        yield (
            _cell(" " if row.same else "-", (old.number,), old, new) if old else None,
            _cell(" " if row.same else "+", (new.number,), new, old) if new else None,
        )


def _unified(
    rows: list[LinePair | Fold], both: bool
) -> Iterator[tuple[DiffCell | None, ...] | Fold]:
    for row in one_column(rows):
        if isinstance(row, Fold):
            yield row
            continue
        sign, pair = row
        line, other = (pair.old, pair.new) if sign == "-" else (pair.new, pair.old)
        assert line
        old = pair.old.number if pair.old and sign != "+" else None
        new = pair.new.number if pair.new and sign != "-" else None
        yield (_cell(sign, (old, new) if both else (line.number,), line, other),)


def _cell(
    sign: str, numbers: tuple[int | None, ...], line: DiffLine, other: DiffLine | None
) -> DiffCell:
    return DiffCell(sign, numbers, pieces(line, other), line.text)
