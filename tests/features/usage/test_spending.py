from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

import pytest

from inspector.features.usage.charges import Charge
from inspector.features.usage.period import parse_day
from inspector.features.usage.spending import Totals

FIRST_WRITE = Charge("a", 0, 1, "model", True, 1, write=30_000, write_usd=0.15)
MISS_WITHOUT_WRITES = Charge(
    "b",
    0,
    2,
    "model",
    True,
    1,
    uncached=25_000,
    uncached_usd=0.2,
    lost_tokens=24_000,
    lost_usd=0.18,
)


def test_a_miss_is_never_taken_out_of_another_reply():
    charges = [FIRST_WRITE, MISS_WITHOUT_WRITES]
    rows = [Totals.of([charge]) for charge in charges]
    for total in (Totals.of(charges), Totals.sum(rows)):
        parts = total.dollars()
        assert (parts["write"], parts["uncached"]) == (Decimal("0.15"), Decimal("0.02"))
        assert total.usd == Decimal("0.35")
        by_row = sum((Counter(row.token_parts()) for row in rows), Counter())
        assert Counter(total.token_parts()) == by_row


@pytest.mark.parametrize(("word", "days_ago"), [("today", 0), (" Yesterday", 1), ("2d", 1)])
def test_a_day_can_be_named(word, days_ago):
    assert parse_day(word) == date.today() - timedelta(days=days_ago)
