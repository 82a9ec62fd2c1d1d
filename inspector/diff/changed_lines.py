"""Changed lines made readable: what cannot be seen is spelled out, and what is long is cut."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Literal, NamedTuple

from inspector.diff.text_diff import TextDiff
from inspector.model.difference import DiffLine, Fold, LinePair
from inspector.util.formatting import escape_controls, pluralize

MAX_LINE = 1500  # characters shown of one line
_AROUND = 160  # unchanged characters kept beside a change in a longer line
_SIGNS = {" ": "·", "\t": "→", "\r": "\\r", "\n": "↵"}
_NOT_PLAIN = re.compile(r"[^ -~]")
_SPACES = re.compile(" +")
_BLANK_LETTERS = re.compile(
    "[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


class LinePiece(NamedTuple):
    """A stretch of a changed line, marked or not."""

    text: str
    style: Literal["plain", "marked", "omitted"]


def is_invisible(letter: str) -> bool:
    return unicodedata.category(letter)[0] in "CZ" or bool(_BLANK_LETTERS.match(letter))


def code_point(letter: str) -> str:
    return f"U+{ord(letter):04X}"


def spelled(text: str) -> str:
    """The text with a sign for each character that shows as nothing, or as a plain space."""

    def sign(found: re.Match[str]) -> str:
        letter = found[0]
        return _SIGNS.get(letter) or (f"‹{code_point(letter)}›" if is_invisible(letter) else letter)

    return _NOT_PLAIN.sub(sign, text)


def pieces(line: DiffLine, other: DiffLine | None = None) -> list[LinePiece]:
    """A line cut into marked and unmarked stretches.

    `other` is the line's counterpart, if it was edited and not just added or removed.
    """
    shown: list[LinePiece] = []
    room = MAX_LINE
    twins = other is not None and _look_alike(line, other)
    for start, end, marked in _stretches(line):
        stop = min(end, start + room)
        text = line.text[start:stop]
        if marked is None:
            shown.append(_omitted(end - start))
            continue
        if marked:
            text = _dotted(text, not start, end >= len(line.text) - line.text.endswith("\r"))
            text = _all_spelled(line.text[start:stop]) if twins else spelled(text)
            shown.append(LinePiece(text, "marked"))
        else:
            shown.append(LinePiece(escape_controls(text.removesuffix("\r")), "plain"))
        room -= stop - start
        if not room and stop < len(line.text):
            return [*shown, _omitted(len(line.text) - stop)]
    return shown


def folded(fold: Fold) -> str:
    return pluralize(fold.count, "unchanged line")


def one_column(rows: Iterable[LinePair | Fold]) -> Iterator[tuple[str, LinePair] | Fold]:
    """The rows as in a unified diff: each row with its sign, a hunk's old lines before its new
    ones.
    """
    for changed, run in groupby(rows, lambda row: isinstance(row, LinePair) and not row.same):
        if not changed:
            yield from (row if isinstance(row, Fold) else (" ", row) for row in run)
            continue
        pairs = [row for row in run if isinstance(row, LinePair)]
        yield from (("-", pair) for pair in pairs if pair.old)
        yield from (("+", pair) for pair in pairs if pair.new)


def unified_lines(diff: "TextDiff", limit: int) -> Iterator[str]:
    """A unified diff for people to read, in plain text; `TextDiff.unified` is exact."""
    rows = diff.rows()
    for row in one_column(islice(rows, limit)):
        if isinstance(row, Fold):
            yield f"@@ {folded(row)} @@"
            continue
        sign, pair = row
        line, other = (pair.old, pair.new) if sign == "-" else (pair.new, pair.old)
        if line:
            yield sign + "".join(piece.text for piece in pieces(line, other))
    if next(rows, None):
        yield f"@@ cut here; in all, {diff.removed:,} removed and {diff.added:,} added @@"


def _stretches(line: DiffLine) -> Iterator[tuple[int, int, bool | None]]:
    """(start, end, whether it is marked), with None for an unchanged stretch to leave out."""
    size, at = len(line.text), 0
    for start, end in (*line.marks, (size, size)):
        head = at + (_AROUND if at else 0)
        tail = start - (_AROUND if start < end else 0)
        if line.marks and size > MAX_LINE and tail - head > _AROUND:
            stretches = [(at, head, False), (head, tail, None), (tail, start, False)]
        else:
            stretches = [(at, start, False)]
        yield from (s for s in (*stretches, (start, end, True)) if s[0] < s[1])
        at = end


def _look_alike(line: DiffLine, other: DiffLine) -> bool:
    """Whether two lines differ only in how the same letters are encoded."""
    if max(len(line.text), len(other.text)) > MAX_LINE:
        return False
    return unicodedata.normalize("NFC", line.text) == unicodedata.normalize("NFC", other.text)


def _all_spelled(text: str) -> str:
    return _NOT_PLAIN.sub(lambda found: f"‹{code_point(found[0])}›", text)


def _dotted(text: str, opens_line: bool, ends_line: bool) -> str:
    """A single space beside a changed word needs no sign; any other does."""
    blank = all(map(is_invisible, text))

    def dots(found: re.Match[str]) -> str:
        at_edge = (opens_line and not found.start()) or (ends_line and found.end() == len(text))
        return _SIGNS[" "] * len(found[0]) if blank or at_edge or len(found[0]) > 1 else " "

    return _SPACES.sub(dots, text)


def _omitted(count: int) -> LinePiece:
    return LinePiece(f" … {pluralize(count, 'character')} … ", "omitted")
