import pytest

from inspector.features.cost.forecast import Scenario, forecast
from inspector.features.cost.forecast_text import headline, price_captions


@pytest.mark.parametrize(
    ("tokens", "subscription", "said"),
    [
        (4000, False, "$0.0040, too short to cache"),
        (4000, True, "Too few to cache. At API prices, $0.0040."),
        (4096, False, "$0.0004 as a full hit, $0.0051 as a miss"),
    ],
)
def test_the_headline_prices_a_hit_only_where_one_can_happen(tokens, subscription, said):
    scenario = Scenario(model="claude-haiku-4-5", tokens=tokens)
    assert said in headline(scenario, forecast(scenario), subscription)


@pytest.mark.parametrize(("tokens", "impossible"), [(4000, 2), (4096, 0)])
def test_the_bars_say_when_neither_a_hit_nor_a_write_can_happen(tokens, impossible):
    captions = price_captions(Scenario(model="claude-haiku-4-5", tokens=tokens))
    assert sum("too short to cache" in one.detail for one in captions) == impossible
