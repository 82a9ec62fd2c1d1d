"""The API's rules, on requests with no recorded usage."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.features.cache.text import explanation, fix, outcome
from inspector.model.usage import Usage
from inspector.providers.anthropic.wire import parse_usage
from inspector.tokens.counter import TokenCounter
from inspector.tokens.tokenizers import precise_available
from tests.support.caching import LONG, TOOL, causes, request, text, timeline_of, turns_of
from tests.support.shared import SHARED, needs_shared

FIRST = request("one " * 300)
MORE = ("one " * 300, "reply", "two")
IMAGE = {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}
THOUGHT = {"type": "thinking", "thinking": "Hmm. " * 50, "signature": "s"}
CALL = {"type": "tool_use", "id": "t", "name": "count", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "7"}


def test_an_appended_turn_is_an_expected_hit():
    first, second = turns_of(FIRST, request(*MORE))
    assert (first.predicted.read, first.predicted.write) == (0, first.tokens)
    assert (second.predicted.read, second.change, second.miss) == (first.tokens, None, None)
    assert outcome(second) == "Hit expected"


@pytest.mark.parametrize(
    ("later", "cause", "keeps_system", "said"),
    [
        (request(*MORE, model="claude-sonnet-4-6"), "change", False, "Sonnet 4.6"),
        (request(*MORE, tools=[TOOL, TOOL | {"name": "sum"}]), "change", False, "tool sum"),
        (request(*MORE, rules=LONG + "!"), "change", False, "system prompt"),
        (request("uno " * 300, "reply", "two"), "change", True, "uno"),
        (request(*MORE, tool_choice={"type": "any"}), "settings", True, "tool_choice"),
        (request(*MORE, thinking={"type": "adaptive"}), "settings", True, "thinking"),
        (request(*MORE, output_config={"effort": "low"}), "settings", True, "effort"),
        (request(*MORE, speed="fast"), "settings", False, "fast mode"),
        (request(*MORE[:2], [IMAGE, text("two")]), "settings", True, "first image"),
        (request(*MORE, ttl="1h"), "settings", False, "one-hour"),
        (request(*MORE[:2], [text(str(n)) for n in range(19)]), "lookback", True, "20 blocks"),
    ],
)
def test_what_loses_which_tier(later, cause, keeps_system, said):
    first, second = turns_of(FIRST, later)
    assert second.miss.cause == cause
    assert (second.predicted.read > 0) == keeps_system
    assert second.miss.lost_tokens == first.tokens - second.predicted.read
    assert said in explanation(second)


@pytest.mark.parametrize(
    "later",
    [
        request(*MORE, model="claude-sonnet-4-5-20250929"),
        request(*MORE, tool_choice={"type": "auto"}, max_tokens=9, temperature=0),
        request(*MORE, tools=[TOOL | {"name": "rare", "defer_loading": True}, TOOL]),
        request(*MORE, system=[text("x-anthropic-billing-header: 1;"), text(LONG, "5m")]),
        request(*MORE, ttl=None, cache_control={"type": "ephemeral"}),
        request(*MORE[:2], [text(str(n)) for n in range(18)]),
        request(MORE[0], [CALL] * 30, [RESULT] * 30),
        request([text(MORE[0]), text("and another thing")]),
    ],
)
def test_what_keeps_the_prefix(later):
    first, second = turns_of(FIRST, later)
    assert second.miss is None
    assert second.predicted.read >= first.tokens


@pytest.mark.parametrize(
    ("ttl", "minutes", "expected"),
    [
        ("5m", (0, 4, 8, 12), [None] * 4),
        ("5m", (0, 4, 10, 11), [None, None, "expiry", None]),
        ("1h", (0, 50, 111), [None, None, "expiry"]),
    ],
)
def test_a_read_renews_the_lifetime(ttl, minutes, expected):
    assert causes(turns_of(*((request("one", ttl=ttl), at) for at in minutes))) == expected


def test_a_pause_just_over_the_ttl_is_told_to_the_second():
    turn = turns_of((FIRST, 0), (FIRST, 5.2))[1]
    assert "5 min 12 s passed after turn 1" in explanation(turn)
    assert '"ttl": "1h"' in fix(turn)


def test_an_hour_entry_outlives_a_five_minute_one():
    mixed = request("one " * 300, system=[text(LONG, "1h")])
    first, second = turns_of((mixed, 0), (mixed, 20))
    assert second.miss.cause == "expiry"
    assert second.predicted.read == first.predicted.write_1h > 0


def test_a_change_is_the_cause_where_time_lost_nothing_more():
    turn = turns_of((FIRST, 0), (request(*MORE, tools=[]), 30))[1]
    assert turn.miss.cause == "change"
    assert "had also expired" in explanation(turn)
    assert "would still have missed" in fix(turn)
    assert "would still have missed" not in fix(
        turns_of((FIRST, 0), (request(*MORE, tools=[]), 1))[1]
    )


def test_a_change_behind_the_last_breakpoint_is_no_miss():
    asked = [request([text(LONG, "5m"), text(question)], ttl=None) for question in "ab"]
    first, second = turns_of(*asked)
    assert (second.change.tier, second.miss) == ("messages", None)
    assert second.predicted.read == first.predicted.write


def test_interleaved_conversations_each_continue_their_own():
    steps = request("a " * 99), request("b " * 99), request("a " * 99, "yes", "more")
    first, _, third = turns_of(*steps)
    assert (third.predicted.read, third.miss) == (first.tokens, None)


def test_old_thinking_is_dropped_at_a_new_prompt():
    loop = ("one", [THOUGHT, CALL], [RESULT])
    steps = [request(*loop[:1]), request(*loop), request(*loop, "done", "two")]
    assert turns_of(*steps)[2].miss.settings == ("old thinking",)
    keeping = [step | {"model": "claude-sonnet-4-6"} for step in steps]
    assert causes(turns_of(*keeping)) == [None] * 3


def test_a_short_prefix_is_not_cached():
    second = turns_of(*[request("one", rules="Be brief.")] * 2)[1]
    assert (second.miss.cause, second.predicted.write) == ("below-minimum", 0)
    assert "minimum of 1,024" in explanation(second)


def test_a_short_prefix_loses_only_the_counted_part_that_stayed_the_same():
    first, second = (request(said, rules="Be brief.") for said in ("one", "two"))
    head = TokenCounter("quick").measure(timeline_of(first).turn()).breakpoints[0].prefix_tokens
    assert turns_of(first, second)[1].miss.lost_tokens == head


def test_requests_with_no_breakpoint_are_one_finding():
    turns = turns_of(*[request("one", ttl=None)] * 4)
    assert causes(turns) == [None, "not-caching", None, None]
    assert turns[1].miss.lost_tokens == 3 * turns[0].tokens


def test_without_counts_there_are_causes_and_no_figures():
    turn = turns_of((FIRST, 0), (FIRST, 9), count_method="none")[1]
    assert (turn.miss.cause, turn.miss.lost_tokens, turn.tokens) == ("expiry", None, None)


def test_a_very_long_session_is_sized_by_length(monkeypatch):
    steps = [request(*["Count the crates. " * 50] * n) for n in (1, 3, 5, 7)]
    counted = turns_of(*steps)[-1]
    monkeypatch.setattr("inspector.providers.anthropic.cache.simulator._COUNT_UP_TO", 1)
    turns = turns_of(*steps)
    assert [turn.estimated for turn in turns] == [False, False, True, True]
    assert causes(turns) == [None] * 4
    assert turns[-1].tokens == pytest.approx(counted.tokens, rel=0.25)


_WORDS = st.sampled_from(["a", "b " * 40, LONG])
_ANY_REQUEST = st.builds(
    lambda said, ttl, rules, more: request(*said, ttl=ttl, rules=rules, **more),
    st.lists(st.lists(_WORDS.map(text), min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(["5m", "1h", None]),
    _WORDS,
    st.sampled_from([{}, {"tools": []}, {"tool_choice": {"type": "any"}}, {"model": "other"}]),
)
_COUNT = st.integers(0, 9000)
_ANY_USAGE = st.none() | st.builds(Usage, _COUNT, _COUNT, _COUNT, st.none() | _COUNT)


@given(st.lists(st.tuples(_ANY_REQUEST, st.none() | st.integers(0, 90), _ANY_USAGE), max_size=6))
def test_the_parts_add_up_whatever_is_sent(steps):
    for turn in turns_of(*steps):
        predicted = turn.predicted
        assert predicted.read + predicted.write + predicted.uncached == turn.tokens
        assert min(predicted.read, predicted.write, predicted.uncached) >= 0
        assert 0 <= predicted.write_1h <= predicted.write
        if turn.miss:
            assert explanation(turn)
            assert 0 <= turn.miss.lost_tokens <= turn.tokens or turn.miss.turns > 1
            assert turn.usage or turn.miss.cause != "unknown"


@given(
    st.lists(st.lists(_WORDS.map(text), min_size=1, max_size=9), min_size=3, max_size=9),
    st.sampled_from(["5m", "1h"]),
    st.integers(0, 4),
)
def test_appending_never_loses_a_prefix(said, ttl, pause):
    steps = [(request(*said[:n], ttl=ttl), n // 2 * pause) for n in range(1, len(said) + 1, 2)]
    turns = turns_of(*steps)
    assert [turn.predicted.read for turn in turns] == [0, *(turn.tokens for turn in turns[:-1])]
    assert not any(turn.miss or turn.change for turn in turns)


@needs_shared
@pytest.mark.skipif(not precise_available(), reason="precise counts need ctok")
def test_predictions_agree_with_the_public_recordings():
    errors = []
    for line in (SHARED / "api/cache_sequences.jsonl").read_bytes().splitlines():
        steps = json.loads(line)["steps"]
        real = [parse_usage(step["usage"]) for step in steps]
        told = turns_of(*((step["request"], None, u) for step, u in zip(steps, real, strict=True)))
        assert not [turn for turn in told if turn.outcome == "miss"]
        if not real[0].read:
            turns = turns_of(*(step["request"] for step in steps), count_method="precise")
            for turn, usage in zip(turns, real, strict=True):
                ours = turn.predicted
                assert (ours.read > 0) == (usage.read > 0)
                errors.append(max(abs(ours.read - usage.read), abs(ours.write - usage.write)))
    errors.sort()
    print(len(errors), "steps; median error", errors[len(errors) // 2], "largest", errors[-1])
    assert len(errors) > 70
    assert errors[-1] <= 350
