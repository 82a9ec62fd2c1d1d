import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients import client_by_id
from inspector.clients.summaries import TimelineSummarizer
from inspector.features.cache.analyzer import CacheAnalyzer
from inspector.features.usage.period import Period
from inspector.features.usage.reader import SpendingReader, session_title
from inspector.model.timeline import no_progress
from inspector.model.usage import Usage
from inspector.providers.catalogue import prices_file, refresh
from inspector.providers.pricing import sessions_cost
from inspector.tokens.counter import TokenCounter
from inspector.util import json_input, storage
from tests.support.spending import days_ago, start_session, start_subagent, talk

CLIENT = client_by_id(None)
WEEK = Period.last_days(7)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # A file that was written a moment ago would otherwise never be taken from the cache.
    monkeypatch.setattr(storage, "_COARSEST_CLOCK", -(10**9))


@pytest.fixture
def read(env, project):
    def spending(period=WEEK, where=project, **options):
        return SpendingReader([CLIENT], env, where and str(where)).read(period, **options)

    return spending


def turns_by(spending, grouping):
    return {key: part.total.turns for key, part in spending.by(grouping).items()}


def test_the_total_is_that_of_the_sessions_list(home, project, env, read):
    session = talk(start_session(home, project, "one", ttl="1h"), 3)
    talk(start_subagent(session, project, "helper", model="claude-haiku-4-5"))
    session.prompt("Search.")
    session.reply(usage=Usage(5, 300_000, 10, output=7, web_searches=2))
    listed = sessions_cost(CLIENT.session_finder(str(project), env).sessions())
    spending = read()
    total = spending.total
    assert (total.turns, total.usd) == (6, listed.usd)
    assert total.tokens == listed.tokens + listed.output
    assert turns_by(spending, "session") == {"one": 6}
    assert turns_by(spending, "model") == {"claude-sonnet-4-5": 4, "claude-haiku-4-5": 2}


def test_an_advisor_counts_under_its_own_model(home, project, read):
    session = start_session(home, project, "one")
    talk(session, 1)
    advisor = {"type": "advisor_message", "model": "claude-opus-4-6", "input_tokens": 1_000_000}
    text = session.path.read_text("utf-8")
    session.path.write_text(
        text.replace('"usage":{', f'"usage":{{"iterations":[{json.dumps(advisor)}],'), "utf-8"
    )
    advice = read().by("model")["claude-opus-4-6"].total
    assert (advice.turns, advice.usd) == (0, 5)


def test_a_fork_is_charged_only_for_its_own_replies(home, project, read):
    original = talk(start_session(home, project, "original"), 3)
    fork = start_session(home, project, "a-fork", start=days_ago(0, hour=0))
    copied = original.path.read_bytes().splitlines(keepends=True)
    rows = b"".join(line for line in copied if b'"type":"api-request' not in line)
    fork.path.write_bytes(rows.replace(b'"sessionId":"original"', b'"sessionId":"a-fork"'))
    talk(fork, 1)
    talk(original, 1)
    assert turns_by(read(), "session") == {"original": 4, "a-fork": 1}
    original.path.unlink()
    assert turns_by(read(), "session") == {"a-fork": 4}


def test_old_subagents_count_beside_their_session_and_inside_it(home, project, read):
    session = talk(start_session(home, project, "one"), 1)
    beside = session.path.with_name("agent-1.jsonl")
    for path, hour in ((beside, 10), (session.path, 11)):
        options = {"path": path, "sidechain": True, "start": days_ago(1, hour)}
        talk(start_session(home, project, "one", **options), 2)
    assert turns_by(read(), "session") == {"one": 5}


def test_a_period_and_a_project_select_replies(home, project, read):
    session = talk(start_session(home, project, "long", days=8), 2)
    session.time = days_ago(2)
    talk(session, 3)
    talk(start_session(home, project / "sub", "below"), 1)
    talk(start_session(home, project.with_name("app-two"), "other"), 7)
    assert turns_by(read(), "session") == {"long": 3, "below": 1}
    assert read(Period(days_ago(8).date(), days_ago(8).date())).total.turns == 2
    assert turns_by(read(where=None), "project") == {
        str(project): 3,
        str(project / "sub"): 1,
        str(project.with_name("app-two")): 7,
    }


STEPS = {
    "talk": lambda session: talk(session, 1),
    "pause": lambda session: session.wait(900),
    "compact": lambda session: session.compact("So far."),
    "switch": lambda session: setattr(session, "model", "claude-opus-4-6"),
    "uncached": lambda session: (session.prompt("On."), session.reply(usage=Usage(9000))),
}


@given(st.lists(st.sampled_from([*STEPS, "talk", "read"]), max_size=10))
def test_losses_are_those_of_turns_however_the_file_grew(home, project, read, steps):
    shutil.rmtree(home / ".claude", ignore_errors=True)
    session = talk(start_session(home, project, "one"), 1)
    for step in steps:
        read() if step == "read" else STEPS[step](session)
    report = CacheAnalyzer(TokenCounter("none")).update(
        CLIENT.open_transcript(str(session.path)).read()
    )
    total = read().total
    assert (total.usd, total.lost) == (report.spend.usd, report.lost_usd)
    assert total.lost_tokens == report.lost_tokens
    assert sum(total.token_parts().values()) == total.tokens
    assert min(total.dollars().values()) >= 0


def test_only_new_lines_are_decoded(home, project, read, monkeypatch):
    session = talk(start_session(home, project, "one"), 3)
    read()
    size, offsets, lines = session.path.stat().st_size, [], json_input.LineCursor.lines

    def watched(cursor, *arguments):
        offsets.append(cursor.offset)
        return lines(cursor, *arguments)

    monkeypatch.setattr(json_input.LineCursor, "lines", watched)
    assert (read().total.turns, offsets) == (3, [])
    talk(session, 1)
    assert (read().total.turns, offsets) == (4, [size])


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(home, project, read):
    session = start_session(home, project, "one")
    session.prompt("Go.")
    session.reply(usage=Usage(output=111))
    talk(session, 5)
    before, status = read().total.output, session.path.stat()
    draft = session.path.with_suffix(".new")
    draft.write_bytes(session.path.read_bytes().replace(b'_tokens":111', b'_tokens":999'))
    os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
    draft.replace(session.path)
    assert read().total.output == before + 888


def test_a_model_without_a_price_is_named_until_the_user_prices_it(home, project, read):
    session = start_session(home, project, "one", model="in-house")
    session.prompt("Go.")
    session.reply(usage=Usage(1_000_000))
    total = read().total
    assert (total.usd, total.unpriced) == (None, {"in-house"})
    prices_file().parent.mkdir(parents=True)
    prices_file().write_text('{"models": {"in-house": {"input": 2, "output": 9}}}')
    refresh()
    try:
        assert read().total.usd == 2
    finally:
        prices_file().unlink()
        refresh()


def test_the_cache_holds_no_text_and_forgets_deleted_files(home, project, read):
    session = talk(start_session(home, project, "one"))
    session.title("A private title")
    session.call("Bash", {"command": "private command"}, "private output")
    assert session_title(read().by("session")["one"]) == "A private title"
    database = storage.cache_folder() / "usage.sqlite3"
    assert b"private" not in database.read_bytes()
    session.path.unlink()
    assert read(where=None).items == ()


def test_a_corrupt_cache_is_replaced(home, project, read):
    talk(start_session(home, project, "one"))
    read()
    (storage.cache_folder() / "usage.sqlite3").write_bytes(b"not a database" * 500)
    assert read().total.turns == read().total.turns == 2


def test_bad_transcripts_are_reported_and_the_rest_counts(home, project, read, monkeypatch):
    monkeypatch.setattr(json_input, "MAX_LINE", 100_000)
    good = talk(start_session(home, project, "good"))
    good.path.with_name("binary.jsonl").write_bytes(b"\x00\xff\n" * 3)
    good.path.with_name("folder.jsonl").mkdir()
    good.path.with_name("cr.jsonl").write_bytes(good.path.read_bytes().replace(b"\n", b"\r"))
    huge = talk(start_session(home, project, "huge"))
    huge.prompt("x" * 200_000)
    for _ in range(2):
        spending = read()
        assert turns_by(spending, "session") == {"good": 2, "huge": 2}
        causes = {os.path.basename(error.path): error.cause for error in spending.problems}
        assert causes.keys() == {"binary.jsonl", "cr.jsonl", "folder.jsonl", "huge.jsonl"}
        assert "2 more" in causes["binary.jsonl"]
        assert "longer than" in causes["huge.jsonl"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n") + data[:50],
        lambda data: data + '{"type":"user","text":"é'.encode()[:-1],
        lambda data: b"\n".join(json.dumps(json.loads(x)).encode() for x in data.splitlines()),
    ],
)
def test_a_file_saved_another_way_gives_the_same_figures(home, project, read, saved):
    session = talk(start_session(home, project, "one"), 3)
    clean = read().total
    session.path.write_bytes(saved(session.path.read_bytes()))
    assert (read().total, read().problems) == (clean, ())


def test_a_reading_without_time_goes_on_where_it_stopped(home, project, env):
    for name in ("one", "two", "three"):
        talk(start_session(home, project, name), 1)
    reader = SpendingReader([CLIENT], env, str(project))
    readings = [reader.read(WEEK, seconds=-1) for _ in range(3)]
    assert [(one.total.turns, one.pending) for one in readings] == [(1, 2), (2, 1), (3, 0)]


def test_any_client_can_be_summarized_from_its_timeline(home, project):
    path = str(talk(start_session(home, project, "one"), 3).path)
    quick, general = (
        one.summarize(path, None, no_progress)
        for one in (CLIENT.summaries, TimelineSummarizer(CLIENT))
    )
    assert [(r.id, r.model, r.usage) for r in quick.replies] == [
        (r.id, r.model, r.usage) for r in general.replies
    ]
    assert quick.facts.cwd == general.facts.cwd == str(project)
