"""Printing answers. Users' text reaches the terminal only through here."""

import json
import sys
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from inspector.util.formatting import escape_controls, one_line


def say(text: str = "") -> None:
    print(escape_controls(text))


def warn(text: str) -> None:
    print(f"prompt-inspector: {one_line(text)}", file=sys.stderr)


def print_json(answer: Any) -> None:
    """One line of ASCII, so that no terminal or locale can change its meaning."""
    print(json.dumps(answer, default=_plain), flush=True)


def _plain(value: object) -> float | str:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    raise TypeError(f"{type(value).__name__} has no JSON form")


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str] | str], right: Collection[int] = ()
) -> None:
    """Align the columns, those in `right` to the right. A plain string is a line of its own."""
    lines = [row if isinstance(row, str) else [_cell(c) for c in row] for row in (header, *rows)]
    columns = zip(*(line for line in lines if not isinstance(line, str)), strict=True)
    widths = [max(map(_width, column)) for column in columns]
    for line in lines:
        if isinstance(line, str):
            say(line)
            continue
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (gaps[n] + cell if n in right else cell + gaps[n] for n, cell in enumerate(line))
        print("  ".join(cells).rstrip())


def _cell(text: str) -> str:
    return escape_controls(text).replace("\n", "\\n").replace("\t", " ")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
