"""Predictions set beside recorded usage."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cache.text import explanation, loss, outcome
from inspector.model.usage import Usage
from inspector.providers.anthropic.cache.text import in_brief
from inspector.tokens.counter import TokenCounter
from tests.support.caching import LONG, TOOL, causes, request, timeline_of, turns_of

ONE, TWO, THREE = (request(*["one", "a", "two", "b", "three"][:n]) for n in (1, 3, 5))
COLD = (ONE, 0, Usage(3, 0, 20_000))


def test_a_recorded_hit_is_predicted_from_the_turn_before():
    turn = turns_of(COLD, (TWO, 1, Usage(3, 20_000, 500)))[1]
    assert (turn.tokens, turn.predicted.read, turn.predicted.write) == (20_503, 20_000, 500)
    assert (outcome(turn), turn.miss) == ("Hit", None)


def test_a_miss_is_priced_at_the_write_less_the_read():
    miss = turns_of(COLD, (TWO, 9, Usage(3, 0, 20_500)))[1].miss
    assert (miss.cause, miss.lost_tokens, miss.lost_usd) == ("expiry", 20_000, Decimal("0.069"))
    assert loss(miss) == "20,000 tokens and $0.0690 lost"
    assert "at API prices" in loss(miss, subscription=True)


def test_what_nothing_explains_is_unknown():
    turn = turns_of(COLD, (TWO, 1, Usage(3, 0, 20_500)))[1]
    assert (turn.miss.cause, turn.predicted.read) == ("unknown", 20_000)


@pytest.mark.parametrize(("client", "may_overlap"), [(None, True), ("claude-code", False)])
def test_overlapping_requests_are_suspected_only_where_they_can_occur(client, may_overlap):
    turn = turns_of(COLD, (TWO, 1 / 60, Usage(3, 0, 20_500)))[1]
    said = explanation(replace(turn, request=replace(turn.request, client=client)))
    assert ("has begun" in said) == may_overlap


def test_without_times_expiry_is_offered_and_not_claimed():
    turn = turns_of((ONE, None, COLD[2]), (TWO, None, Usage(3, 0, 20_500)))[1]
    assert turn.miss.cause == "unknown"
    assert "may have expired" in explanation(turn)


@pytest.mark.parametrize("later", [(TWO, 30), (TWO | {"output_config": {"effort": "low"}}, 1)])
def test_a_predicted_miss_that_did_not_happen_is_none(later):
    assert turns_of(COLD, (*later, Usage(3, 20_000, 500)))[1].miss is None


def test_a_small_change_is_not_blamed_for_a_large_loss():
    edited = request("one", "a", "2")
    steps = COLD, (TWO, 1, Usage(3, 20_000, 500)), (edited, 2, Usage(3, 0, 20_500))
    turn = turns_of(*steps)[2]
    assert (turn.miss.lost_tokens, turn.miss.unexplained) == (20_500, 20_000)
    assert "it is not known why" in explanation(turn)


@pytest.mark.parametrize(
    ("told", "cause"), [("tools_changed", "change"), ("previous_message_not_found", "unknown")]
)
def test_the_apis_own_reason_is_shown(told, cause):
    timeline = timeline_of(COLD, (TWO, 1, Usage(3, 0, 20_500)))
    first, second = timeline.requests
    diagnosed = replace(second, miss_reason={"type": told, "cache_missed_input_tokens": 19_990})
    turn = (
        CacheAnalyzer(TokenCounter())
        .update(replace(timeline, requests=(first, diagnosed)))
        .turns[1]
    )
    assert turn.miss.cause == cause
    assert f"({told}, 19,990 tokens)" in explanation(turn)


def test_an_endpoint_that_never_caches_is_one_finding():
    turns = turns_of(*((body, n, Usage(9000 + n)) for n, body in enumerate((ONE, TWO, THREE))))
    assert causes(turns) == [None, "not-caching", None]
    assert (turns[1].miss.lost_tokens, turns[1].miss.lost_usd) == (18_001, Decimal("0.0486027"))
    assert "3 turns in a row" in explanation(turns[1])


def test_an_endpoint_that_caches_unasked_has_no_finding():
    plain = [request(*said, ttl=None) for said in (["one"], ["one", "a", "two"])]
    turns = turns_of((plain[0], 0, Usage(50, 8960)), (plain[1], 1, Usage(200, 8896)))
    assert causes(turns) == [None, None]


def test_the_ttl_that_was_granted_counts():
    hourly = [request(*said, ttl="1h") for said in (["one"], ["one", "a", "two"])]
    turn = turns_of((hourly[0], 0, Usage(3, 0, 9000, 0)), (hourly[1], 9, Usage(3, 0, 9100, 0)))[1]
    assert (turn.miss.cause, turn.miss.ttl) == ("expiry", "5m")


def test_a_read_tells_the_size_of_the_system_prefix():
    steps = [(request(f"{n} {LONG}"), n, Usage(3, 2000 * bool(n), 2000)) for n in range(3)]
    _, guessed, told = turns_of(*steps)
    assert guessed.estimated
    assert (told.estimated, told.predicted.read) == (False, 2000)


def test_usage_of_zeros_is_no_usage():
    turn = turns_of((ONE, 0, Usage()))[0]
    assert turn.usage is None
    assert turn.tokens > 1024


def test_the_apis_own_reason_is_shown_on_a_turn_that_lost_nothing():
    timeline = timeline_of(COLD)
    diagnosed = replace(timeline.turn(), miss_reason={"type": "system_changed"})
    turn = CacheAnalyzer(TokenCounter()).update(replace(timeline, requests=(diagnosed,))).turns[0]
    assert turn.miss is None
    assert "the system prompt changed (system_changed)" in explanation(turn)


@pytest.mark.parametrize(
    ("said", "minute", "read", "cause"),
    [
        (("one", "a", "instead"), 3, 20_000, None),
        (("one", "a", "instead"), 6.5, 0, "expiry"),
        (("one", "b", "three"), 3, 20_000, "change"),  # The middle was cut out.
    ],
)
def test_a_rewind_goes_on_from_the_turn_that_it_returns_to(said, minute, read, cause):
    steps = COLD, (TWO, 1, Usage(3, 20_000, 5000)), (THREE, 2, Usage(3, 25_000, 5000))
    turn = turns_of(*steps, (request(*said), minute, Usage(3, read, 24_000 - read)))[3]
    assert (turn.change.tier, turn.miss and turn.miss.cause) == ("messages", cause)


def test_usage_that_sums_the_passes_of_a_server_tool_is_no_prefix_to_lose():
    searched = [{"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}]
    first, later = (ONE, 0, Usage(9, 40_000, 21_000)), Usage(3, 20_000, 3000)
    assert turns_of(first, (request("one", searched, "two"), 1, later))[1].miss is None
    assert "38,006 tokens fewer" in explanation(turns_of(first, (TWO, 1, later))[1])


@pytest.mark.parametrize(
    ("later", "tier"),
    [
        (request("one", "a", "two", tools=[]), None),
        (request("one", "a", "two", tools=[], rules=f"New. {LONG}"), "system"),
        (request("1", "a", "two", tools=[]), "messages"),
        (request("1", "a", "two", rules=f"New. {LONG}"), "messages"),
    ],
)
def test_a_change_in_a_later_tier_is_named_too(later, tier):
    turn = turns_of(COLD, (later, 1, Usage(3, 0, 20_500)))[1]
    assert (turn.miss.further and turn.miss.further.tier) == tier
    assert ("also differs further on" in explanation(turn)) == bool(tier)


def test_one_tool_is_not_blamed_for_many():
    tools = [TOOL | {"description": "New."}, TOOL | {"name": "a"}, TOOL | {"name": "b"}]
    turn = turns_of(COLD, (TWO | {"tools": tools}, 1, Usage(3, 0, 20_500)))[1]
    assert in_brief(turn) == "the tool count changed (3 tools differ)"
    assert "In all, 3 tools were added, removed or changed." in explanation(turn)
