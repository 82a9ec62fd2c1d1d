from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from inspector.features.cost.forecast import Rewrite, Scenario, forecast, own_scenario
from inspector.features.cost.forecast_text import in_column
from inspector.features.cost.what_if import extra_with_ttl, hit_and_miss
from inspector.model.usage import Usage
from inspector.util.formatting import usd
from tests.support.caching import LONG, SONNET, request, text, turns_of

USUAL = Scenario(model=SONNET, tokens=34_000)


@pytest.mark.parametrize(
    ("changes", "cached", "break_even"),
    [
        ({}, "0.3213", 2),
        ({"ttl": "1h"}, "0.3978", 3),
        ({"gap": 301}, "2.55", None),
        ({"gap": 301, "ttl": "1h"}, "0.3978", 3),
        ({"tokens": 1000}, "0.06", None),
        ({"turns": 2, "growth": 1000, "output": 100}, "0.14445", 2),
        ({"rewrite": Rewrite(10, kept=14_000)}, "0.3903", 2),
        ({"rewrite": Rewrite(20, added=1000)}, "0.32505", 2),
    ],
)
def test_running_cost(changes, cached, break_even):
    ahead = forecast(replace(USUAL, **changes))
    assert (ahead.cached[-1], ahead.break_even) == (Decimal(cached), break_even)


@given(st.integers(2000, 50_000), st.integers(1, 1000), st.integers(0, 4000), st.integers(1, 30))
def test_a_layers_share_is_what_dropping_it_saves(tokens, layer, gap, turns):
    without = replace(USUAL, tokens=tokens, gap=gap, turns=turns, growth=700)
    whole = forecast(replace(without, tokens=tokens + layer))
    assert whole.cached[-1] - forecast(without).cached[-1] == whole.carrying * layer


def test_a_sessions_own_growth_leaves_out_turns_that_changed():
    turns = turns_of(
        (request("a", ttl="1h"), 0, Usage(0, 0, 5000, output=10)),
        (request("a", "b", "c", ttl="1h"), 1, Usage(0, 5000, 400, output=20)),
        (request("z", ttl="1h"), 2, Usage(0, 0, 3000, output=60)),
    )
    own = own_scenario(turns, turns[-1], 3000)
    assert (own.growth, own.output, own.ttl) == (400, 30, "1h")


def test_a_miss_is_set_against_the_hit_that_it_might_have_been():
    first = (request("a"), 0, Usage(3, 0, 5000))
    turn = turns_of(first, (request("a", "b", "c"), 9, Usage(3, 0, 5400, output=50)))[1]
    assert hit_and_miss(turn, turn.split) == (Usage(3, 5000, 400), Usage(3, 0, 5400))


def test_a_supposed_miss_writes_a_one_hour_prefix_for_an_hour():
    system = [text(LONG, "1h")]
    first, second = turns_of(request("a", system=system), request("a", "b", "c", system=system))
    miss = hit_and_miss(second, second.split)[1]
    assert miss.write == second.tokens
    assert miss.hour_writes(second.ttl) == first.split.write_1h > 0


@pytest.mark.parametrize(
    ("ttl", "minutes", "read", "other", "extra"),
    [
        ("5m", 10, 0, "1h", "-0.0120"),  # 0.06 + 0.003 for 0.0375 + 0.0375
        ("5m", 61, 0, "1h", "0.045"),
        ("1h", 10, 10_000, "5m", "0.0120"),
        ("1h", 2, 10_000, "5m", "-0.0225"),
    ],
)
def test_a_session_is_priced_with_the_other_ttl(ttl, minutes, read, other, extra):
    body = request("one", ttl=ttl)
    steps = (body, 0, Usage(write=10_000)), (body, minutes, Usage(0, read, 10_000 - read))
    assert extra_with_ttl(turns_of(*steps), other) == Decimal(extra)


@pytest.mark.parametrize("amount", ["0.00004", "0.00005", "0.00007", "0.0001"])
def test_a_layers_small_price_is_written_as_a_total_is(amount):
    assert in_column(Decimal(amount)) == usd(Decimal(amount))
