"""Misses in transcripts that hold no request records."""

import pytest

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cache.json import miss_json
from inspector.features.cache.text import explanation
from inspector.model.usage import Usage
from inspector.tokens.counter import TokenCounter
from tests.support.caching import LONG, SONNET, TOOL, causes
from tests.support.sessions import chat, new_session

COLD, LOST = Usage(3, 0, 20_000), Usage(3, 0, 20_500)


@pytest.fixture
def session(env, project):
    """A writer, and a function that follows its transcript."""
    system = ("You are Claude Code.", LONG)
    writer, path = new_session(env, project, records=False, model=SONNET, system=system)
    source, log = TranscriptSource(str(path)), CacheAnalyzer(TokenCounter("none"))
    writer.prompt("one")
    return writer, lambda: log.update(source.read()).turns


def test_a_new_tool_is_blamed_on_the_turn_that_first_sent_it(session):
    writer, turns = session
    writer.reply()
    writer.tools.append(TOOL)
    chat(writer, 2)
    assert causes(turns()) == [None, "change", None]
    assert [turn.change and turn.change.layer for turn in turns()] == [None, "count", None]


def test_tools_that_are_noted_after_the_reply_reach_a_turn_that_was_read(session):
    writer, turns = session
    writer.reply(usage=COLD)
    writer.prompt("two")
    writer.reply(usage=LOST)
    assert causes(turns()) == [None, "unknown"]
    writer.attach("prompt_snapshot", systemPrompt=[LONG], tools=[{"schema": TOOL}])
    assert causes(turns()) == [None, "change"]


@pytest.mark.parametrize(
    ("first", "speed", "said"),
    [("high", None, "effort changed"), ("low", "fast", "fast mode"), (None, None, "unknown")],
)
def test_the_replies_tell_of_effort_and_speed(session, monkeypatch, first, speed, said):
    writer, turns = session
    writer.reply(usage=COLD, effort=first)
    told = LOST.as_api() | {"speed": speed}
    monkeypatch.setattr(Usage, "as_api", lambda _: told)
    writer.prompt("two")
    writer.reply(effort="low")
    assert said in explanation(turns()[1])


def test_a_reply_that_takes_longer_than_the_ttl_lets_the_cache_expire(session):
    writer, turns = session
    writer.reply(usage=COLD)
    writer.prompt("Think hard.")
    writer.wait(400)
    writer.reply(usage=Usage(3, 20_000, 100))
    writer.prompt("three")
    writer.reply(usage=LOST)
    assert causes(turns()) == [None, None, "expiry"]


def test_dropped_thinking_is_not_blamed_where_the_request_may_have_kept_it(session):
    writer, turns = session
    call = {"type": "tool_use", "id": "t", "name": "Search", "input": {}}
    writer.reply([{"type": "thinking", "thinking": "Hm.", "signature": "s"}, call], COLD)
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t"}]}
    writer.prompt("", message=result)
    writer.reply(usage=Usage(3, 20_000, 400))
    writer.prompt("two")
    writer.reply(usage=LOST)
    assert causes(turns()) == [None, None, "unknown"]


def test_an_unknown_miss_names_a_resume_and_what_would_not_show(session):
    writer, turns = session
    writer.reply(usage=COLD)
    writer.resume()
    writer.prompt("two")
    writer.reply(usage=LOST)
    said = explanation(turns()[1])
    assert "resumed here" in said
    assert "A removed tool" in said
    assert miss_json(turns()[1], "", None)["clues"] == ["resumed"]


def test_a_change_of_effort_is_traced_to_the_skill_both_ways(session):
    writer, turns = session
    skill = "Base directory for this skill: /skills/review\n\nReview it."
    writer.reply(usage=COLD, effort="high")
    for prompt, effort in ((skill, "low"), ("three", "high"), ("four", "max")):
        writer.prompt(prompt)
        writer.reply(usage=LOST, effort=effort)
    assert ["review" in explanation(turn) for turn in turns()] == [False, True, True, False]
    assert miss_json(turns()[1], "", None)["clues"] == ["skill-effort"]
