"""Numbers, paths and users' text, as every front end shows them."""

import ntpath
import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

# Controls, and the marks that reorder or break a line.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def number(count: int | None, estimated: bool = False) -> str:
    return "–" if count is None else f"{'≈' if estimated else ''}{count:,}"


def signed(count: int) -> str:
    return f"{count:+,}".replace("-", "−") if count else "0"


def pluralize(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 3) -> str:
    """The items as in "a, b and c", with any beyond `most` only counted."""
    shown = [*items[:most], *([f"{len(items) - most:,} more"] if items[most:] else [])]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def share(part: int, whole: int) -> str:
    if not whole or not part:
        return "0%"
    return "<0.1%" if part * 1000 < whole else f"{part / whole:.1%}"


def usd(amount: Decimal | None) -> str:
    """Dollars, with enough decimals to tell small amounts apart."""
    if amount is None:
        return "–"
    sign, size = "−" if amount < 0 else "", abs(amount)
    if 0 < size < Decimal("0.0001"):
        return f"{sign}<$0.0001"
    places = 2 if size >= 1 or not size else 3 if size >= Decimal("0.1") else 4
    return f"{sign}${size:,.{places}f}"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        return f"{seconds:.0f} s"
    if minutes < 60:
        return f"{minutes} min"
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours} h {minutes} min" if minutes else f"{hours} h"


def format_time(time: datetime | None, now: datetime | None = None) -> str:
    """A day and time, in local time."""
    if time is None:
        return "–"
    local, today = time.astimezone(), (now or datetime.now()).astimezone().date()
    day = {0: "today", 1: "yesterday"}.get((today - local.date()).days, f"{local:%Y-%m-%d}")
    return f"{day} {local:%H:%M}"


def short_path(path: str, home: str | None = None, cwd: str | None = None) -> str:
    """Relative to the working directory if it lies below it, else with `~` for the home folder.

    A shortened Windows path has forward slashes, as in git and as an import must have them.
    """
    separator = "\\" if ntpath.splitdrive(path)[0] else "/"
    for base, lead in ((cwd, ""), (home, "~/")):
        if (folder := (base or "").rstrip(separator)) and path.startswith(folder + separator):
            return lead + path[len(folder) + 1 :].replace(separator, "/")
    return "~" if path == home else path


def escape_controls(text: str) -> str:
    """The text with control characters spelled out, so that a terminal or label shows and never
    obeys.
    """
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int | None = None) -> str:
    line = escape_controls(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def display_width(text: str) -> int:
    """The columns that a text takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
