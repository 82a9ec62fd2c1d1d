import pytest

from inspector.features.layers.titles import what_started
from inspector.sources.open_source import OpenSource
from tests.support.sessions import new_session

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def session(env, project):
    writer, path = new_session(env, project)
    writer.prompt(f"Deploy with {TOKEN}")
    writer.call("Read", {"file_path": str(project / "invoices.py")}, "total = 1")
    writer.call("Bash", {"description": "Deploy", "command": f"deploy --token {TOKEN}"}, "Done")
    writer.reply()
    return writer, path


def titles(cli, path, kind):
    layers = cli.json("layers", path, "--count", "none")["layers"]
    return [layer["title"] for layer in layers if layer["kind"] == kind]


def test_a_result_is_named_by_its_call_and_turn_with_secrets_masked(cli, session):
    read, command = titles(cli, session[1], "tool-result")
    assert read == "Read invoices.py, turn 2"
    assert command.startswith("Bash deploy --token ")
    assert TOKEN[4:12] not in command + cli.run("layers", session[1], "--all", "--count", "quick")
    assert titles(cli, session[1], "tool-call")[0] == "Tool call: Read invoices.py, turn 1"


def test_a_redacted_snapshot_has_no_file_or_command_in_its_titles(cli, session, tmp_path):
    saved = tmp_path / "saved.json"
    cli.run("export", session[1], "--all", "--redact", "--count", "quick", "-o", saved)
    said = saved.read_text() + " ".join(titles(cli, saved, "tool-result"))
    assert "invoices" not in said
    assert "deploy" not in said


def test_turns_are_counted_on_after_a_compaction(cli, session):
    writer, path = session
    writer.compact("A summary.")
    writer.call("Grep", {"pattern": "cents"}, "None")
    writer.reply()
    assert titles(cli, path, "tool-result") == ["Grep cents, turn 5"]


def test_a_turn_starts_with_a_prompt_or_a_tool(session, env):
    timeline = OpenSource(str(session[1]), env).read()
    prompt, is_prompt = what_started(timeline, 1)
    assert (prompt[:12], is_prompt, TOKEN in prompt) == ("Deploy with ", True, False)
    assert what_started(timeline, 2) == ("Read invoices.py", False)
