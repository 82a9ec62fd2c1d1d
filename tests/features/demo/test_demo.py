from pathlib import Path

import pytest

from inspector.clients.claude_code.sessions import ClaudeCodeSessions
from inspector.features.demo.demo import prepare_demo
from inspector.model.layers import layers_of
from inspector.model.parts import OTHER
from inspector.sources.open_source import OpenSource
from inspector.tokens.counter import TokenCounter


def test_its_session_verifies_and_is_all_recognised():
    demo = prepare_demo()
    requests = OpenSource(demo.transcript, demo.env).read().requests
    assert [request.verify() for request in requests] == [True] * 24
    assert OTHER not in {layer.group for layer in layers_of(requests[-1])}
    counted = TokenCounter().measure(requests[-1]).total
    assert requests[-1].usage.total == pytest.approx(counted, rel=0.1)


def test_its_project_lists_sessions_and_a_subagent():
    demo = prepare_demo()
    sessions = ClaudeCodeSessions(demo.project, demo.env).sessions()
    assert (sessions[0].title, len(sessions[0].subagents)) == ("Fix webhook retries", 1)
    assert len({session.started.astimezone().date() for session in sessions}) >= 6


def test_it_has_the_size_of_a_real_session_and_a_server_that_is_never_called():
    demo = prepare_demo()
    request = OpenSource(demo.transcript, demo.env).read().requests[-1]
    assert 120_000 < request.usage.total < 180_000
    names = [layer.name for layer in layers_of(request)]
    assert "mcp__github__get_issue" in [part.body()["name"] for part in request.tools]
    assert not any(name.startswith("Tool call: mcp__github") for name in names)


def test_a_changed_transcript_is_put_back():
    transcript = Path(prepare_demo.__wrapped__().transcript)
    size = transcript.stat().st_size
    transcript.write_text("")
    assert Path(prepare_demo.__wrapped__().transcript).stat().st_size == size


def test_it_reads_nothing_of_the_real_home(home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    (home / "CLAUDE.md").write_text("Private.")
    demo = prepare_demo.__wrapped__()
    files = OpenSource(demo.project, demo.env).read().load_result.start
    assert len(files) == 10
    assert all(Path(file.path).is_relative_to(demo.env.root) for file in files)


def test_it_opens_where_the_cache_cannot_be_written(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "file"))
    assert Path(prepare_demo.__wrapped__().transcript).is_file()


def test_sessions_that_another_release_left_are_removed():
    latest = Path(prepare_demo().transcript)
    own = set(latest.parent.rglob("*.jsonl"))
    for name in ("older.jsonl", "older/subagents/agent-a1.jsonl"):
        (latest.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (latest.parent / name).write_bytes(latest.read_bytes())
    prepare_demo.cache_clear()
    prepare_demo()
    assert set(latest.parent.rglob("*.jsonl")) == own
