"""Printing answers. Users' text reaches the terminal only through here."""

import json
import os
import sys
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import zip_longest
from typing import Any, Self

from inspector.util.formatting import display_width, escape_controls, one_line

_GAP = "  "
_NARROWEST_COLUMN = 14
# ANSI codes, by the names of the window's tones.
_STYLES = {
    "strong": "1",
    "muted": "2",
    "danger": "31",
    "success": "32",
    "warning": "33",
    "violet": "35",
    "info": "34",
    "teal": "36",
    "rose": "95",
    "olive": "32",
    "plum": "95",
    "ocean": "96",
}


class Styled(str):
    """Text that a terminal shows in a colour. Elsewhere it is plain."""

    __slots__ = ("tone",)
    tone: str

    def __new__(cls, text: str, tone: str) -> Self:
        styled = super().__new__(cls, text)
        styled.tone = tone
        return styled


def terminal_width() -> int | None:
    """None if the output goes to a file or a pipe, where nothing is wrapped."""
    if not sys.stdout.isatty():
        return None
    from shutil import get_terminal_size

    return get_terminal_size().columns


def size_bar(part: float, whole: float, width: int) -> str:
    """A bar of up to `width` characters, to an eighth of one. It is empty off a terminal."""
    if not (part and whole and sys.stdout.isatty() and sys.stdout.encoding.lower() == "utf-8"):
        return ""
    full, eighths = divmod(max(round(part / whole * width * 8), 1), 8)
    return "█" * full + " ▏▎▍▌▋▊▉"[eighths].strip()


def say(text: str = "", wrap: bool = True) -> None:
    """Print text, wrapped to the terminal.

    A command or a diff must stay whole: turn `wrap` off, or indent it by four spaces.
    """
    width = terminal_width() if wrap else None
    for line in escape_controls(text).split("\n"):
        indent = line[: len(line) - len(line.lstrip(" "))]
        wraps = display_width(line) > (width or 0) and len(indent) < 4
        for piece in _wrapped(line, width, indent) if width and wraps else [line]:
            print(_colored(piece, text))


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
    """Align the columns, those in `right` to the right. A plain string is a line of its own.

    On a terminal, the widest columns of words wrap until the table fits.
    """
    lines = [[Styled(title, "strong") for title in header], *rows]
    columns = zip(*(line for line in lines if not isinstance(line, str)), strict=True)
    widths = [max(display_width(_cell(text)) for text in column) for column in columns]
    if room := terminal_width():
        for _ in range(sum(width + len(_GAP) for width in widths if width) - len(_GAP) - room):
            widest = max((n for n in range(len(widths)) if n not in right), key=widths.__getitem__)
            widths[widest] -= widths[widest] > _NARROWEST_COLUMN
    for line in lines:
        if isinstance(line, str):
            say(line)
            continue
        cells = [
            [text] if display_width(text) <= width else _wrapped(text, width, "", split_words=True)
            for text, width in zip(map(_cell, line), widths, strict=True)
        ]
        for pieces in zip_longest(*cells, fillvalue=""):
            shown = []
            for n, piece in enumerate(pieces):
                gap, text = " " * (widths[n] - display_width(piece)), _colored(piece, line[n])
                shown += [gap + text if n in right else text + gap] if widths[n] else []
            print(_GAP.join(shown).rstrip())


def _wrapped(line: str, width: int, indent: str, split_words: bool = False) -> list[str]:
    from textwrap import wrap

    columns = max(width * len(line) // display_width(line), 1)  # Some letters take two columns.
    return wrap(
        line,
        columns,
        subsequent_indent=indent,
        break_long_words=split_words,
        break_on_hyphens=False,
    )


def _colored(piece: str, whole: str) -> str:
    """A piece of a text, in that text's colour."""
    code = _STYLES.get(whole.tone) if isinstance(whole, Styled) and piece else None
    return f"\x1b[{code}m{piece}\x1b[0m" if code and _shows_color() else piece


def _shows_color() -> bool:
    variables = os.environ
    # The old console of Windows prints the codes as text. Its successors set one of these.
    capable = os.name != "nt" or any(map(variables.get, ("WT_SESSION", "TERM_PROGRAM", "TERM")))
    unwanted = variables.get("NO_COLOR") or variables.get("TERM") == "dumb"
    return capable and not unwanted and sys.stdout.isatty()


def _cell(text: str) -> str:
    return escape_controls(text).replace("\n", "\\n").replace("\t", " ")
