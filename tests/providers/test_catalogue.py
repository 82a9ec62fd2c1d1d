import json
from decimal import Decimal

import pytest

from inspector.model.model_info import Prices
from inspector.providers.catalogue import ensure_prices_file, find_model
from tests.support.prices import own_prices
from tests.support.shared import SHARED, needs_shared

NEW = '{\n  "as_of": "2027年1月",\n\n  "models": {"GLM-9": {"input": 0.6, "output": "2.2"}}\n}\n'


@pytest.mark.parametrize(
    ("model_id", "name"),
    [
        ("claude-opus-5-6", "Opus 5.6"),
        ("claude-opus-5", "Opus 5"),
        ("claude-haiku-4-5-20251001", "Haiku 4.5"),
        ("claude-3-5-haiku-latest", "Haiku 3.5"),
        ("claude-sonnet-4-0", "Sonnet 4"),
        ("global.anthropic.claude-opus-4-6-v1", "Opus 4.6"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "Sonnet 4.5"),
        ("claude-opus-4-5@20251101", "Opus 4.5"),
        ("claude-3-5-sonnet-v2@20241022", "Sonnet 3.5"),
        ("Sonnet[1m]", "Sonnet 5.6"),
    ],
)
def test_ids_resolve(model_id, name):
    assert find_model(model_id).name == name


def test_a_later_model_does_not_take_an_earlier_ones_price():
    model = find_model("claude-opus-5-9")
    assert (model.known, model.usd_per_mtok) == (False, None)


@needs_shared
def test_the_bundled_prices_are_the_published_ones():
    published = json.loads((SHARED / "api/models.json").read_bytes(), parse_float=Decimal)
    assert find_model("opus").as_of == published["as_of"]
    for key, facts in published["models"].items():
        model = find_model(key)
        assert model.usd_per_mtok == Prices(**facts["usd_per_mtok"])
        assert model.min_cacheable == facts["min_cacheable"]


@pytest.mark.parametrize(
    "saved", [NEW.encode(), NEW.replace("\n", "\r\n").encode("utf-8-sig"), f"\n{NEW}\n\n".encode()]
)
def test_a_new_model_gets_the_usual_cache_prices(saved):
    with own_prices(saved) as known:
        assert known.user_as_of == "2027年1月"
        expected = Prices(*map(Decimal, ("0.6", "2.2", "0.75", "1.2", "0.06")))
        assert find_model("glm-9").usd_per_mtok == expected
    assert find_model("glm-9").usd_per_mtok is None


def test_one_price_of_a_known_model_can_be_replaced():
    with own_prices({"claude-sonnet-4-5-20250929": {"read": 0.25}}):
        prices = find_model("us.anthropic.claude-sonnet-4-5-v1").usd_per_mtok
        assert (prices.read, prices.input) == (Decimal("0.25"), 3)


def test_a_fact_alone_leaves_the_prices_as_published():
    with own_prices({"haiku": {"min_cacheable": 99}}):
        model = find_model("claude-haiku-5-5")
        assert (model.min_cacheable, model.long_context.above_tokens) == (99, 100_000)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'{"models": {"a": {"input": 1,}}}', "not valid JSON"),
        (NEW.encode("utf-16"), "UTF-8"),
        (b"[" * 9000, "nested deeper"),
        (b'{"model": {}}', "unknown field `model`"),
        (b'{"models": {"a": {"input": NaN, "output": 1}}}', "NaN"),
        ({"a": {"input": 1}}, 'needs "input" and "output"'),
        ({"a": {"input": "0,6", "output": 1}}, "input"),
        ({"a": {"input": -1, "output": 1}}, '"input" must be'),
        ({"opus": {"cache_read": 1}}, "cache_read"),
        ({"opus": {"read": 1}, "claude-opus-5-6": {"read": 2}}, "same model"),
    ],
)
def test_a_broken_file_is_named_and_stops_only_answers_in_dollars(content, said, cli, project):
    with own_prices(content):
        refusal = cli.run("cost", "--tokens", 1, status=2)
        assert said in refusal
        assert "prices.json" in refusal
        assert find_model("opus").usd_per_mtok.input == 4


def test_the_file_that_is_made_for_editing_is_valid_and_never_replaces_one():
    with own_prices(ensure_prices_file().read_bytes()) as known:
        assert known.problem is None
    with own_prices(b"mine"):
        assert ensure_prices_file().read_bytes() == b"mine"
