"""A range of local days."""

import re
from datetime import date, datetime, time, timedelta

from msgspec import Struct

# The days that every system can convert to and from seconds.
_FIRST_DAY, _LAST_DAY = date(1971, 1, 1), date(2999, 1, 1)
_NAMED_DAYS = {"today": "1d", "yesterday": "2d"}


class Period(Struct, frozen=True):
    """The local days from `first` to `last`, both included. Without `last`, it has no end."""

    first: date
    last: date | None = None

    @classmethod
    def last_days(cls, count: int) -> "Period":
        """Today and the days before it."""
        today = date.today()
        return cls(today - timedelta(days=min(count - 1, (today - _FIRST_DAY).days)))

    @property
    def start(self) -> float:
        """Its first moment, in seconds since 1970."""
        return _midnight(min(self.first, _LAST_DAY))

    @property
    def end(self) -> float:
        """The first moment after it."""
        return _midnight(min(self.last or _LAST_DAY, _LAST_DAY) + timedelta(days=1))

    def days(self) -> list[date]:
        count = ((self.last or date.today()) - self.first).days + 1
        return [self.first + timedelta(days=number) for number in range(count)]


def parse_day(text: str) -> date:
    """The day that `2026-11-01` or `yesterday` names, or the first of the last N days for `Nd`."""
    word = text.strip().lower()
    if found := re.fullmatch(r"0*([1-9]\d{0,8})d", _NAMED_DAYS.get(word, word)):
        return Period.last_days(int(found[1])).first
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(
            f"{text!r} is neither a date such as 2026-11-01 nor a number of days such as 7d"
        ) from None


def _midnight(day: date) -> float:
    return datetime.combine(max(day, _FIRST_DAY), time()).timestamp()
