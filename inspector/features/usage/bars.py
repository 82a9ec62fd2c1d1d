"""Spending as the bars of a chart."""

from datetime import date
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from inspector.features.cost.session_text import compact
from inspector.features.usage import text as wording
from inspector.features.usage.reader import session_title
from inspector.features.usage.spending import Spending
from inspector.providers.catalogue import find_model
from inspector.util.formatting import number, one_line

_MOST_ROWS = 8
_SMALLEST_IN_LEGEND = 0.005
_USUAL_PARTS = ("read", "write", "output", "lost")


class Bar(Struct, frozen=True, kw_only=True):
    """A day, a session or a model, in dollars or in tokens."""

    key: str
    label: str  # "Mon"
    name: str  # "Monday"
    figure: str
    details: str
    parts: dict[str, float]
    spending: Spending

    @property
    def size(self) -> float:
        return sum(self.parts.values())

    @property
    def has_replies(self) -> bool:
        return bool(self.spending.items)


def bars_of(spending: Spending, grouping: str) -> list[Bar]:
    """Every day of the period, or else the most expensive few and one bar for the others."""
    in_tokens = spending.subscription or spending.total.usd is None
    groups, period = spending.by(grouping), spending.period

    def bar(key: str, label: str, name: str, part: Spending) -> Bar:
        totals, figure = part.total, ""
        shown = {
            name: number(int(size)) if in_tokens else wording.money(Decimal(size))
            for name, size in (totals.token_parts() if in_tokens else totals.dollars()).items()
            if size
        }
        if part.items:
            figure = compact(totals.tokens) if in_tokens else wording.cost(totals)
        if part.items and grouping == "day" and not in_tokens and (totals.usd or 0) >= 10:
            figure = f"${totals.usd:,.0f}" + "+" * bool(totals.unpriced)
        lines = [f"{name}: {wording.amount(totals, spending.subscription)}"]
        lines += (f"{wording.PARTS[part]}: {size}" for part, size in shown.items())
        sizes = totals.token_parts() if in_tokens else totals.dollars()
        return Bar(
            key=key,
            label=label,
            name=name,
            figure=figure,
            details="\n".join(lines),
            parts={part: float(size) for part, size in sizes.items()},
            spending=part,
        )

    if grouping == "day":
        days = period.days()
        return [
            bar(str(day), *_day_names(day, len(days)), groups.get(str(day), Spending(period)))
            for day in days
        ]
    ranked, bars = list(groups.items()), []
    if in_tokens:
        ranked.sort(key=lambda pair: -pair[1].total.tokens)
    shown = ranked if len(ranked) <= _MOST_ROWS else ranked[: _MOST_ROWS - 1]
    for key, part in shown:
        name = one_line(session_title(part) if grouping == "session" else find_model(key).name, 80)
        bars.append(bar(key, name, name, part))
    if others := ranked[len(shown) :]:
        rest = Spending(period, tuple(item for _, part in others for item in part.items))
        name = f"{len(others):,} other {grouping}s"
        # Drawn to scale, their sum would dwarf the others.
        bars.append(replace(bar("", name, name, rest), parts={}))
    return bars


def legend(bars: list[Bar]) -> list[str]:
    """The parts that can be seen in these bars, and the usual ones."""
    whole = sum(bar.size for bar in bars)
    return [
        part
        for part in wording.PARTS
        if part in _USUAL_PARTS
        or sum(bar.parts.get(part, 0) for bar in bars) > whole * _SMALLEST_IN_LEGEND
    ]


def _day_names(day: date, count: int) -> tuple[str, str]:
    """A short name and a long one. Within a week, the weekday is enough."""
    age = (date.today() - day).days
    short = "Today" if not age else f"{day:%a}" if count <= 7 else f"{day:%b} {day.day}"
    long = f"{day:%A}" if age < 7 else f"{day:%A, %B} {day.day}"
    return short, {0: "Today", 1: "Yesterday"}.get(age, long)
