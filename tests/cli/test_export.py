import errno
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.sessions import chat, new_session
from tests.support.shared import needs_client


@pytest.fixture
def transcript(env, project):
    writer, path = new_session(env, project)
    chat(writer, 3)
    return path


def test_requests_come_one_to_a_line_with_their_markers(cli, transcript):
    lines = cli.run("export", transcript, "--as", "request", "--all").splitlines()
    bodies = [json.loads(line) for line in lines]
    assert [len(body["messages"]) for body in bodies] == [1, 3, 5]
    assert bodies[1]["messages"][-1]["content"][0]["cache_control"]["type"] == "ephemeral"
    assert cli.errors == ""
    assert json.loads(cli.run("export", transcript, "--as", "request", "--turn", 2)) == bodies[1]


@needs_client
def test_a_request_is_what_the_real_client_sent(cli, recording):
    recorded = recording("tool-loop")
    body = json.loads(cli.run("export", recorded.transcript, "--as", "request"))
    sent = recorded.wire[-1]
    assert (body["tools"], body["system"]) == (sent["tools"], sent["system"][1:])
    assert body["messages"][-1] == sent["messages"][-1]
    assert cli.errors == ""


def test_a_request_that_is_not_exact_says_so(cli, env, project, transcript):
    transcript.write_bytes(transcript.read_bytes().replace(b"question 2", b"question X"))
    cli.run("export", transcript, "--as", "request", "--all")
    assert "Unverified: the rebuild of turns 2 and 3 " in cli.errors
    writer, old = new_session(env, project, "old", records=False)
    chat(writer, 1)
    cli.run("export", old, "--as", "request")
    assert "no request record for turn 1" in cli.errors
    (empty := project.with_name("empty")).mkdir()
    cli.run("export", empty, "--as", "request")
    assert "typical sizes" in cli.errors


def test_a_registrys_scope_is_not_sent(cli, project):
    (path := project / "agent.toml").write_text(
        '[[section]]\nname = "a"\ntext = "Hi"\nbreakpoint = { ttl = "1h", scope = "global" }'
    )
    body = json.loads(cli.run("export", path, "--as", "request"))
    assert body["system"][0]["cache_control"] == {"type": "ephemeral", "ttl": "1h"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--all", "--turn", "1"], "not both"),
        (["--turn", "4"], "there is no turn 4"),
        (["--as", "request", "--redact"], "only a snapshot can be redacted"),
    ],
)
def test_choices_that_make_no_sense_are_refused(cli, transcript, arguments, cause):
    assert cause in cli.run("export", transcript, *arguments, status=2)


def test_the_source_is_never_overwritten(cli, transcript, tmp_path):
    before = transcript.read_bytes()
    (link := tmp_path / "link.json").symlink_to(transcript)
    assert "source of this export" in cli.run("export", transcript, "-o", link, status=2)
    assert transcript.read_bytes() == before


def test_a_full_disk_leaves_the_old_file_and_no_other(cli, transcript, tmp_path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (folder := tmp_path / "out").mkdir()
    (target := folder / "saved.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    said = cli.run("export", transcript, "-o", target, status=2)
    assert f"{target}: it could not be written: No space left on device" in said
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("saved.json", "old")]


def test_secrets_are_located_but_not_repeated(cli, tmp_path):
    key = "AKIA" + "ABCDEFGHIJKLMNOP"
    body = {"model": "m", "system": f"Use {key}", "messages": []}
    body["mcp_servers"] = [{"authorization_token": "a1b2c3d4e5f6"}]
    (source := tmp_path / "body.json").write_text(json.dumps(body))
    cli.run("export", source)
    assert "an AWS access key in the system prompt (turn 1)" in cli.errors
    assert "a password or token in the request's parameters" in cli.errors
    assert key not in cli.errors
    assert key not in cli.run("export", source, "--redact")
    assert cli.errors == ""


def test_a_secret_that_only_a_verdict_holds_is_found(cli, env, project):
    writer, path = new_session(env, project)
    writer.instructions([(str(project / "CLAUDE.md"), "project", "Be brief.")])
    chat(writer, 1)
    (project / "CLAUDE.md").write_text("Be brief.\npassword: hunter2hunter2")
    assert "hunter2" in cli.run("export", path)
    assert f"in the verdict on {project / 'CLAUDE.md'}" in cli.errors


@pytest.mark.skipif(os.name != "posix", reason="Windows has no signals that a process can catch")
def test_an_export_that_is_terminated_keeps_the_old_file_and_leaves_no_draft(transcript, tmp_path):
    output = tmp_path / "out" / "snapshot.json"
    output.parent.mkdir()
    output.write_text("Old.")
    program = (
        "import os, signal, sys; from inspector.__main__ import main;"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM); sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "export", transcript, "--count", "none", "-o", output]
    assert subprocess.run(command, check=False).returncode == 128 + signal.SIGTERM
    assert os.listdir(output.parent) == [output.name]
    assert output.read_text() == "Old."


def test_a_secret_is_not_dated_to_the_one_turn_that_is_exported(cli, env, project):
    writer, path = new_session(env, project)
    writer.prompt("Use AKIA" + "ABCDEFGHIJKLMNOP")
    writer.reply()
    chat(writer, 2)
    cli.run("export", path)
    assert "an AWS access key in “User message”. " in cli.errors
    cli.run("export", path, "--all")
    assert "an AWS access key in “User message” (turn 1)" in cli.errors
