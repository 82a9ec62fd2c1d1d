import json
import os

import pytest

from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.model.environment import Options
from inspector.model.layers import layers_of
from inspector.sources.open_source import OpenSource
from tests.support.sessions import chat, new_session


@pytest.fixture(autouse=True)
def instructions(project):
    (project / "CLAUDE.md").write_text("Use tabs.\n")


def next_request(project, env, **options):
    return OpenSource(str(project), env, Options(**options)).read().turn()


def record_session(env, project, name="one", **options) -> TranscriptWriter:
    writer, _ = new_session(env, project, name, **options)
    writer.instructions([(str(project / "CLAUDE.md"), "project", "Use spaces.")])
    writer.attach("skill_listing", f"The following skills are here: {name}")
    chat(writer, 1, about="private question")
    return writer


def test_with_no_session_typical_sizes_stand_in_without_text(project, cli):
    layers = cli.json("layers", project, "--count", "quick")["layers"]
    (own,) = [layer for layer in layers if layer["provenance"] == "predicted"]
    assert "Use tabs." in own["text"]
    others = [layer for layer in layers if layer is not own]
    assert {(layer["provenance"], layer["text"]) for layer in others} == {("typical", None)}
    assert sum(layer["tokens"] for layer in others) > 10_000


def test_the_clients_layers_are_borrowed_but_not_the_sessions_own(project, env):
    record_session(env, project)
    layers = layers_of(next_request(project, env))
    provenance = {layer.name: layer.provenance for layer in layers}
    assert (provenance["Search"], provenance["Skills list"]) == ("borrowed", "borrowed")
    assert provenance["Project CLAUDE.md"] == "predicted"
    text = "".join(layer.text or "" for layer in layers)
    assert "Use tabs." in text
    assert "Use spaces." not in text
    assert "private question" not in text


def test_an_interactive_session_is_preferred_to_a_later_one(project, env):
    record_session(env, project, "typed")
    record_session(env, project, "scripted")
    _, path = new_session(env, project, "scripted")
    path.write_bytes(path.read_bytes().replace(b'"entrypoint":"cli"', b'"entrypoint":"sdk-cli"'))
    layers = layers_of(next_request(project, env))
    assert any("skills are here: typed" in (layer.text or "") for layer in layers)


@pytest.mark.parametrize(("denied", "used"), [([], "usual"), (["Edit", "Write", "Skill"], "few")])
def test_a_run_with_fewer_tools_is_passed_over_unless_they_are_denied(project, env, denied, used):
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(json.dumps({"permissions": {"deny": denied}}))
    runs = {"usual": ["Read", "Edit", "Write", "Skill"], "few": ["Read"]}
    for order, (name, sent) in enumerate(runs.items()):
        tools = [{"name": tool, "description": name, "input_schema": {}} for tool in sent]
        writer, path = new_session(env, project, name, tools=tools)
        chat(writer, 1)
        path.write_bytes(path.read_bytes().replace(b'"cli"', b'"sdk-cli"'))
        os.utime(path, (order, order))
    assert {tool.body()["description"] for tool in next_request(project, env).tools} == {used}


def test_a_scripted_session_is_said_to_be_one(project, env, cli):
    record_session(env, project)
    assert "not interactive" not in cli.json("layers", project, "--count=none")["notices"][0]
    _, path = new_session(env, project)
    path.write_bytes(path.read_bytes().replace(b'"entrypoint":"cli"', b'"entrypoint":"sdk-cli"'))
    assert "not interactive" in cli.json("layers", project, "--count=none")["notices"][0]


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize(
    ("settings", "gone"),
    [
        ({"permissions": {"deny": ["Edit", "Bash(rm *)"]}}, {"Edit"}),
        ({"permissions": {"deny": ["Skill"]}}, {"Skill", "Skills list"}),
        ({"autoMemoryEnabled": False}, {"Memory guide"}),
        ({"includeGitInstructions": False}, {"Git attribution"}),
    ],
)
def test_what_the_settings_turn_off_is_left_out(project, env, recorded, settings, gone):
    if recorded:
        tools = [{"name": name, "input_schema": {}} for name in ("Bash", "Edit", "Skill")]
        system = ["You are an agent.", "# Harness\nOne.", "# Memory\nTwo.", "# Other\nThree."]
        writer, _ = new_session(env, project, tools=tools, system=system)
        writer.attach("skill_listing", "The following skills are here: one")
        writer.attach("remote_session_change", "Attribution for git commits: none.", role="user")
        chat(writer, 1)
    before = {layer.name: layer.text for layer in layers_of(next_request(project, env))}
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(json.dumps(settings))
    after = {layer.name: layer.text for layer in layers_of(next_request(project, env))}
    assert gone <= before.keys()
    assert after == {name: text for name, text in before.items() if name not in gone}


@pytest.mark.parametrize(
    ("tool", "value", "state"),
    [
        ("Read", "true", "on"),
        ("ToolSearch", "false", "off"),
        ("Read", "false", None),
        ("Read", "", None),
    ],
)
def test_a_change_of_tool_search_is_named(project, env, cli, tool, value, state):
    record_session(env, project, tools=[{"name": tool, "input_schema": {}}])
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(
        json.dumps({"env": {"ENABLE_TOOL_SEARCH": value}})
    )
    notices = cli.json("layers", project, "--count=none")["notices"]
    said = [one.partition(",")[0] for one in notices if one.startswith("Tool search")]
    assert said == ([f"Tool search is now {state}"] if state else [])
    summary = cli.run("savings", project)
    assert (f"Tool search is now {state}" in summary) == bool(state)
    assert ("should start at" in summary) == (not state)


def test_a_model_that_is_taken_from_a_session_is_said_to_be(project, env, cli):
    record_session(env, project)
    assert "No setting names a model" in cli.json("layers", project, "--count=none")["notices"][0]
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"model": "haiku"}')
    assert "No setting names a model" not in cli.run("layers", project, "--count=none")


def test_tool_search_may_return_once_no_setting_turns_it_off(project, env, cli):
    record_session(env, project, tools=[{"name": "mcp__db__query", "input_schema": {}}])
    assert "may be much smaller" in cli.run("layers", project, "--count=none")
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"env": {"ENABLE_TOOL_SEARCH": "false"}}')
    assert "may be much smaller" not in cli.run("layers", project, "--count=none")


def test_the_model_is_the_settings_else_the_sessions_else_the_default(project, env):
    assert next_request(project, env).model == "claude-opus-5-6"
    record_session(env, project, model="claude-haiku-4-5")
    assert next_request(project, env).model == "claude-haiku-4-5"
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(json.dumps({"model": "sonnet"}))
    assert next_request(project, env).model == "claude-sonnet-5-6"
    assert next_request(project, env, model="claude-opus-4-1").model == "claude-opus-4-1"


def test_a_read_adds_the_nested_file_to_the_conversation(project, cli):
    (project / "api").mkdir()
    (project / "api/CLAUDE.md").write_text("Return JSON.")
    (project / "api/a.py").touch()
    last = cli.json("layers", project, "--count=none", "--read", "api/a.py")["layers"][-1]
    assert (last["file"], last["group"]) == (str(project / "api/CLAUDE.md"), "Conversation")


def test_nothing_is_written_into_the_project(project, cli):
    cli.run("layers", project, "--count", "quick")
    assert [path.name for path in project.iterdir()] == ["CLAUDE.md"]
