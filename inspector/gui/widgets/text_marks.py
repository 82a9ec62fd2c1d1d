"""Marks and syntax colours for a row of text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from PySide6.QtGui import QFont, QTextCharFormat

from inspector.gui import theme

_DIFF_LINE = re.compile(r"^(--- (?=a/|/dev/)|\+\+\+ (?=b/)|[-+@]).*", re.MULTILINE)
_DIFF_TONES = {"+": "added", "-": "removed"}
_MOST_DIFF_MARKS = 2000


class Mark(NamedTuple):
    """A stretch of the text, by Python's offsets."""

    start: int
    end: int
    tone: str
    tip: str = ""
    strike: bool = False
    whole_line: bool = False  # tint the lines that it touches, from edge to edge
    note: str = ""  # drawn after the end of its first line


# Each group's name is a tone, or "heading".
_SYNTAX = {
    "markdown": re.compile(
        r"(?P<heading>^#{1,6} .*)|(?P<teal>`[^`]+`)|(?P<info>(?<!\S)@[\w./~]\S*)"
        r"|(?P<violet></?[A-Za-z][\w-]*>)"
    ),
    "json": re.compile(r'(?P<info>"[\w$.-]+")(?=:)|(?<=: )(?P<violet>true|false|null|[-\d.]+),?$'),
}


def syntax_formats(row: str, syntax: str | None) -> Iterator[tuple[int, int, QTextCharFormat]]:
    for found in _SYNTAX[syntax].finditer(row) if syntax else ():
        name, style = found.lastgroup or "", QTextCharFormat()
        if name == "heading":
            style.setFontWeight(QFont.Weight.Bold)
        else:
            style.setForeground(theme.tone(name).text)
        yield *found.span(name), style


def mark_format(mark: Mark) -> QTextCharFormat:
    ink, fill, line = theme.tone(mark.tone)
    style = QTextCharFormat()
    if not mark.whole_line:
        style.setBackground(theme.mix(fill, line, 0.18))
    if mark.strike:
        style.setFontStrikeOut(True)
        style.setForeground(ink)
    return style


def diff_marks(diff: str) -> list[Mark]:
    """The added, removed and heading lines of a unified diff."""
    lines = islice(_DIFF_LINE.finditer(diff), _MOST_DIFF_MARKS)
    return [
        Mark(*line.span(), _DIFF_TONES.get(line[1], "neutral"), whole_line=True) for line in lines
    ]
