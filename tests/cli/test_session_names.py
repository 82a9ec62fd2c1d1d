import os

import pytest

from inspector.clients.claude_code.locations import folder_name
from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from tests.support.other_clients import Rollout


def record(home, project, session_id, turns):
    path = home / ".claude" / "projects" / folder_name(str(project)) / f"{session_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        writer = TranscriptWriter(file.write, str(project), session_id=session_id)
        for _ in range(turns):
            writer.prompt("Go on.")
            writer.reply()
    os.utime(path, (1e9 + turns, 1e9 + turns))


@pytest.fixture(autouse=True)
def sessions(home, project, monkeypatch):
    record(home, project, "abc1-first", 1)
    record(home, project, "abc2-second", 2)
    monkeypatch.chdir(project)


@pytest.mark.parametrize(("name", "turns"), [("latest", 2), ("abc1-first", 1), ("ABC2", 2)])
def test_a_session_is_found_by_name(cli, name, turns):
    assert len(cli.json("turns", name)["turns"]) == turns


def test_an_id_is_found_from_another_folder(cli, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert len(cli.json("turns", "abc2")["turns"]) == 2
    assert "no session has been recorded" in cli.run("turns", "latest", status=2)


def test_an_ambiguous_or_unknown_id_is_refused(cli):
    assert "2 sessions" in cli.run("turns", "abc", status=2)
    assert "zzz" in cli.run("turns", "zzz", status=2)


def test_a_folder_with_that_name_wins(cli, project):
    (project / "latest").mkdir()
    assert cli.json("turns", "latest", "--count", "quick")["turns"][0]["usage"] is None


def test_diff_and_why_take_names_too(cli):
    assert cli.json("diff", "abc1", "latest", "--count", "quick")["layers"]
    assert cli.json("why", "--session", "abc1", "--text", "Go on.")["verdict"] == "sent"


@pytest.mark.parametrize(
    ("command", "status"), [(("turns", "latest"), 2), (("sessions",), 0), (("usage",), 0)]
)
def test_an_empty_answer_names_the_agent_that_has_sessions(
    cli, home, tmp_path, monkeypatch, command, status
):
    (folder := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(folder)
    assert "--for" not in cli.run(*command, status=status)
    Rollout(home, folder).prompt("Hi.").reply("Hello.", 5000)
    said = " ".join(cli.run(*command, status=status).split())
    assert "add --for codex" in said
    assert "gemini" not in said
