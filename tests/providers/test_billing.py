"""What a reply costs beside its top-level token counts."""

import json
from decimal import Decimal

import pytest

from inspector.model.usage import Usage
from inspector.providers.anthropic.usage import parse_usage
from inspector.providers.pricing import spend_of
from tests.support.caching import SONNET, request


def usd(model, usage):
    return spend_of(model, usage, None, usage).usd


def attempt(kind, model, output):
    return {"type": kind, "model": model, "input_tokens": 100_000, "output_tokens": output}


@pytest.mark.parametrize(
    ("model", "price"),
    [
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", "0.3"),
        ("eu.anthropic.claude-sonnet-4-5-20250929-v1:0", "0.33"),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", "0.3"),
    ],
)
def test_a_regional_endpoint_costs_more_from_sonnet_4_5_on(model, price):
    assert usd(model, Usage(uncached=100_000)) == Decimal(price)


@pytest.mark.parametrize(("model", "price"), [("claude-opus-4-6", "0.5"), ("claude-opus-5", "1")])
def test_fast_mode_is_billed_as_standard_on_opus_4_6(model, price):
    assert usd(model, Usage(uncached=100_000, speed="fast")) == Decimal(price)


@pytest.mark.parametrize(("output", "price"), [(0, "0.5"), (1000, "1.55")])
def test_a_declined_attempt_is_billed_once_it_has_output(output, price):
    attempts = [
        attempt("message", "claude-fable-5", output),
        attempt("fallback_message", "claude-opus-5", 0),
    ]
    usage = parse_usage({"input_tokens": 100_000, "iterations": attempts})
    assert (usage.total, usd("claude-opus-5", usage)) == (100_000, Decimal(price))


def test_the_apis_own_figures_survive_being_split_into_passes():
    top = {"input_tokens": 200_000, "output_tokens": 30}
    passes = [attempt("message", None, 10), attempt("advisor_message", "x", 5)]
    usage = parse_usage(top | {"iterations": [*passes, attempt("message", None, 20)]})
    assert usage.total == 100_000
    assert top.items() <= usage.as_api().items()
    assert spend_of(SONNET, usage, None, usage).unpriced == {"x"}


@pytest.mark.parametrize("redact", [[], ["--redact"]])
def test_a_turn_is_priced_for_the_model_that_answered_in_a_snapshot_too(cli, tmp_path, redact):
    usage = {
        "input_tokens": 100_000,
        "server_tool_use": {"web_search_requests": 2},
        "iterations": [attempt("advisor_message", "claude-opus-5", 0)],
    }
    reply = {"model": "claude-haiku-4-5", "usage": usage}
    path, snapshot = tmp_path / "log.jsonl", tmp_path / "snapshot.json"
    path.write_text(json.dumps({"request": request("a"), "response": reply}))
    cli.run("export", path, "--count", "none", "-o", snapshot, *redact)
    for source in (path, snapshot):
        answer = cli.json("turns", source)
        assert answer["turns"][0]["usd"] == pytest.approx(0.1 + 0.02 + 0.5)
        assert "priced for claude-haiku-4-5" in str(answer["notices"])
