import json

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
