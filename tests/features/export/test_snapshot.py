import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.features.why.query import file_verdicts
from inspector.sources.open_source import OpenSource
from inspector.tokens import counter as counter
from inspector.util.json_input import MAX_DEPTH
from tests.support.exports import valid, varied_session
from tests.support.sessions import chat, new_session


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "saved.json"


def test_a_session_reopens_the_same_with_none_of_its_files(cli, env, tmp_path, saved, monkeypatch):
    project, transcript = varied_session(env, tmp_path)

    def answers(source):
        verdicts = file_verdicts(OpenSource(str(source), env).read(), env, counter.TokenCounter())
        return [
            *(cli.json("layers", source, "--turn", turn) for turn in range(1, 6)),
            cli.json("turns", source)["turns"],
            cli.json("diff", source, "--from", 2, "--to", 3)["layers"],
            cli.run("export", source, "--as", "request", "--all"),
            (verdicts.files, verdicts.walk),
        ]

    before = answers(transcript)
    cli.run("export", transcript, "--all", "-o", saved)
    valid(saved.read_bytes())
    shutil.rmtree(project)
    transcript.unlink()
    # Nor does that machine have the tokenizer, or any count in its cache.
    monkeypatch.setattr(counter, "precise_available", lambda: False)
    assert answers(saved) == before
    assert {file.status for file in before[-1][0]} == {"sent", "waiting", "never"}


def test_a_project_and_a_registry_reopen_the_same(cli, project, saved, monkeypatch):
    (project / "CLAUDE.md").write_text("Indent with tabs.")
    monkeypatch.chdir(project)
    cli.run("init", "six-layer")
    for source in (project, project / "prompt-sections.toml"):
        cli.run("export", source, "--all", "-o", saved)
        valid(saved.read_bytes())
        assert cli.json("layers", saved) == cli.json("layers", source)


def test_one_turn_says_which_it_was(cli, env, tmp_path, saved):
    _, transcript = varied_session(env, tmp_path)
    cli.run("export", transcript, "--turn", 2, "-o", saved)
    answer = cli.json("layers", saved)
    # One turn alone cannot tell in which turn each message arrived, which a title would say.
    whole = cli.json("layers", transcript, "--turn", 2)["layers"]
    assert answer["layers"] == [one | {"title": one["title"].split(", turn ")[0]} for one in whole]
    notices = [notice for notice in answer["notices"] if "quick" not in notice]
    assert notices == ["This snapshot contains only turn 2 of 5."]


def test_turns_that_are_counted_differently_keep_their_own_counts(
    cli, env, project, saved, monkeypatch
):
    monkeypatch.setattr(counter, "PRECISE_UP_TO", 400)
    writer, transcript = new_session(env, project)
    chat(writer, 1)
    writer.model = "claude-sonnet-4-5"
    chat(writer, 2, "a longer question " * 10)
    cli.run("export", transcript, "--all", "-o", saved)
    answers = [cli.json("layers", transcript, "--turn", turn) for turn in (1, 2, 3)]
    monkeypatch.undo()
    assert [cli.json("layers", saved, "--turn", turn) for turn in (1, 2, 3)] == answers
    assert answers[-1]["counter"] == "quick"


def test_size_grows_with_what_is_new_and_not_with_turns_times_size(cli, env, project):
    sizes = []
    for turns in (20, 200):
        writer, transcript = new_session(env, project, f"of-{turns}", system=["long " * 2000])
        chat(writer, turns)
        sizes.append(len(cli.run("export", transcript, "--all", "--count", "quick")))
    assert sizes[1] < 10 * sizes[0]


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=5), min_size=1, max_size=6))
def test_any_order_of_histories_comes_back(cli, tmp_path, saved, histories):
    bodies = [
        {"model": "m", "messages": [{"role": "user", "content": text} for text in history]}
        for history in histories
    ]
    (source := tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, bodies)))
    cli.run("export", source, "--all", "--count", "none", "-o", saved)
    lines = cli.run("export", saved, "--all", "--as", "request").splitlines()
    texts = [[m["content"][0]["text"] for m in json.loads(line)["messages"]] for line in lines]
    assert texts == histories
    prefixes = {tuple(h[:end]) for h in histories for end in range(1, len(h) + 1)}
    added = [turn["messages"].get("add", []) for turn in json.loads(saved.read_bytes())["turns"]]
    assert sum(map(len, added)) == len(prefixes)


def test_odd_text_and_the_deepest_nesting_come_back_exactly(cli, tmp_path, saved):
    deep = json.loads("[" * (MAX_DEPTH - 4) + "]" * (MAX_DEPTH - 4))
    text = "half \ud83d, \x9b31m, \u202e, \u2028, 项目"
    content = [{"type": "text", "text": text}]
    body = {"model": "m", "messages": [{"role": "user", "content": content, "deep": deep}]}
    (source := tmp_path / "odd.json").write_text(json.dumps(body))
    cli.run("export", source, "-o", saved)
    printed = cli.run("export", saved, "--as", "request")
    assert json.loads(printed) == body
    assert "项目" in printed
    assert printed.rstrip("\n").isprintable()


def test_an_unverified_turn_stays_so(cli, env, project, saved):
    writer, transcript = new_session(env, project)
    chat(writer, 3)
    transcript.write_bytes(transcript.read_bytes().replace(b"question 3", b"question X"))
    cli.run("export", transcript, "--all", "-o", saved)
    assert "Unverified: the rebuild of turn 3 " in cli.errors
    verified = [cli.json("layers", saved, "--turn", turn)["verified"] for turn in (1, 2, 3)]
    assert verified == [True, True, False]
