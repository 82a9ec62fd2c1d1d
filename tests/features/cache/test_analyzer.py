"""Whole sessions, as transcripts and as saved snapshots."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from inspector.clients.claude_code.transcript.recorded import Recordings
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.cache.text import explanation, notices
from inspector.model.environment import Options
from inspector.model.usage import Usage
from inspector.providers.anthropic.cache.simulator import CacheSimulator
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter
from tests.support.caching import LONG, causes, request, timeline_of
from tests.support.sessions import SEARCH, chat, new_session

EVENTS = [None, None, "change", None, "expiry", None, "compaction", None, "change"]


@pytest.fixture
def session(env, project):
    def session(**options):
        return new_session(env, project, system=("You are Claude Code.", LONG), **options)

    return session


def eventful(writer):
    chat(writer, 2, LONG)
    writer.tools.append(SEARCH | {"name": "mcp__tracker__find"})
    chat(writer, 2)
    writer.wait(900)
    chat(writer, 2)
    writer.compact("all of it " * 99)
    writer.reply()
    chat(writer, 1)
    writer.model = "claude-sonnet-5-6"
    chat(writer, 1)


def report_on(path, env, **options):
    return CacheAnalyzer(TokenCounter("quick")).update(
        OpenSource(str(path), env, Options(**options)).read()
    )


@pytest.mark.parametrize("records", [True, False])
def test_each_event_is_named(session, env, records):
    writer, path = session(records=records)
    eventful(writer)
    timeline = OpenSource(str(path), env).read()
    report = CacheAnalyzer(TokenCounter()).update(timeline)
    assert causes(report.turns) == EVENTS
    assert "mcp__tracker__find" in explanation(report.turns[2])
    assert ("is inferred" in explanation(report.turns[2])) != records
    assert bool(notices(timeline, report)) != records
    losses = [turn.miss.lost_usd for turn in report.misses]
    assert losses == sorted(losses, reverse=True)


def test_another_model_changes_the_price_and_not_the_causes(session, env):
    writer, path = session()
    eventful(writer)
    own, other = report_on(path, env), report_on(path, env, model="claude-haiku-4-5")
    assert causes(other.turns) == EVENTS
    assert other.turns[-1].change.tier == "model"
    assert other.turns[0].usd * 4 == own.turns[0].usd


@pytest.mark.parametrize("flags", [(), ("--redact",)])
def test_a_saved_snapshot_has_the_same_misses(session, env, cli, tmp_path, flags):
    writer, path = session()
    eventful(writer)
    cli.run("export", path, "--all", "--count", "quick", "-o", tmp_path / "saved.json", *flags)
    saved, live = report_on(tmp_path / "saved.json", env), report_on(path, env)
    assert causes(saved.turns) == EVENTS
    assert (saved.spend, saved.lost_usd) == (live.spend, live.lost_usd)


def test_one_turn_without_a_record_breaks_nothing(session, env):
    writer, path = session()
    for records in (True, False, True):
        writer.records = records
        chat(writer, 2)
    turns = report_on(path, env).turns
    assert not any(turn.miss or turn.change for turn in turns)
    assert [turn.predicted.read for turn in turns] == [turn.usage.read for turn in turns]


def test_with_usage_nothing_is_loaded_or_tokenized(session, env, monkeypatch):
    writer, path = session()
    chat(writer, 3)
    writer.call("Search", {}, LONG)
    writer.wait(900)
    writer.reply()
    monkeypatch.setattr(Recordings, "load", lambda *_: pytest.fail("a message was loaded"))
    counter = TokenCounter(tokenizer=lambda *_: pytest.fail("a text was tokenized"))
    report = CacheAnalyzer(counter).update(OpenSource(str(path), env).read())
    assert causes(report.turns) == [None] * 4 + ["expiry"]


def test_an_appended_turn_is_all_that_is_worked_out(session, env, monkeypatch):
    writer, path = session()
    chat(writer, 20)
    open_source, log, sent = OpenSource(str(path), env), CacheAnalyzer(TokenCounter()), []
    log.update(open_source.read())
    send = CacheSimulator.send
    monkeypatch.setattr(CacheSimulator, "send", lambda *both: sent.append(both) or send(*both))
    chat(writer, 1)
    assert len(log.update(open_source.read()).turns) == 21
    assert len(sent) == 1


_STEP = st.tuples(
    st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map(lambda said: request(*said)),
    st.integers(0, 12),
    st.builds(Usage, st.just(3), st.sampled_from([0, 2000]), st.sampled_from([0, 500, 3000])),
)


@given(st.lists(_STEP, min_size=1, max_size=5), st.lists(_STEP, max_size=3), st.integers(0, 5))
def test_rewriting_the_last_turns_equals_starting_afresh(steps, others, kept):
    both, log = timeline_of(*steps, *others), CacheAnalyzer(TokenCounter("quick"))
    old, new = both.requests[: len(steps)], both.requests[len(steps) :]
    log.update(replace(both, requests=old))
    timeline = replace(both, requests=(*old[:kept], *new))
    updated, fresh = log.update(timeline), CacheAnalyzer(TokenCounter("quick")).update(timeline)
    assert updated.spend == fresh.spend
    assert [(t.predicted, t.miss) for t in updated.turns] == [
        (t.predicted, t.miss) for t in fresh.turns
    ]
