"""The sentences about spending."""

from datetime import date
from decimal import Decimal

from inspector.features.cache.caveats import unfinished_output
from inspector.features.cost.session_text import compact, price_notices
from inspector.features.usage.period import Period
from inspector.features.usage.spending import Spending, Totals
from inspector.model.errors import InputError
from inspector.model.usage import Spend
from inspector.util.formatting import pluralize, short_path

# The keys are those of `Totals.dollars`.
PARTS = {
    "read": "Cache reads",
    "write": "Cache writes",
    "uncached": "Uncached input",
    "output": "Output",
    "search": "Web searches",
    "lost": "Lost to misses",
}
NOT_HERE = "That session has no replies of its own in this project and period."
SUBSCRIPTION = "Most of this was paid by subscription, so dollars are API equivalents, not a bill."


def money(amount: Decimal | None) -> str:
    """Dollars and cents, which is as exact as a sum over sessions needs to be."""
    if amount is None:
        return "–"
    return "<$0.01" if 0 < amount < Decimal("0.005") else f"${amount:,.2f}"


def cost(totals: Totals) -> str:
    """A plus sign marks a sum that leaves out a model without a price."""
    if totals.usd is None:
        return "no price"
    return money(totals.usd) + "+" * bool(totals.unpriced)


def amount(totals: Totals, subscription: bool) -> str:
    """The cost. For a subscription, and where there is no price, the tokens come first."""
    tokens = f"{compact(totals.tokens)} tokens"
    if totals.usd is None:
        return tokens
    return f"{tokens} (≈{cost(totals)})" if subscription else cost(totals)


def headline(spending: Spending) -> str:
    total, subscription = spending.total, spending.subscription
    said = [pluralize(spending.session_count, "session"), amount(total, subscription)]
    if total.lost_tokens:
        in_tokens = subscription or not total.lost
        lost = f"{compact(total.lost_tokens)} tokens" if in_tokens else money(total.lost)
        said.append(f"{lost} lost to cache misses")
    return " · ".join(said)


def period_name(period: Period) -> str:
    """Words that can follow "spent", such as "in the last 7 days"."""
    if period.last == period.first:
        return f"on {period.first}"
    if period.last:
        return f"from {period.first} to {period.last}"
    count = (date.today() - period.first).days + 1
    if count == 1:
        return "today"
    return f"in the last {count} days" if 1 < count <= 90 else f"since {period.first}"


def no_sessions(period: Period) -> str:
    return f"No sessions {period_name(period)}."


def nothing_spent(period: Period) -> str:
    return f"{no_sessions(period)} Once you run one in this folder, its cost appears here."


def caveats(spending: Spending, home: str) -> list[str]:
    """Why the figures may differ from the bill. The first gives the date of the prices."""
    total = spending.total
    return [
        *price_notices({item.model for item in spending.items}, home),
        *unfinished_output(Spend(requests=total.turns, unfinished=total.unfinished)),
        *[SUBSCRIPTION] * spending.subscription,
    ]


def problem(error: InputError, home: str) -> str:
    line = f", line {error.line:,}" if error.line else ""
    return f"{short_path(error.path or '', home)}{line}: {error.cause}."
