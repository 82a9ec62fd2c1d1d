"""A user's registries add to the bundled section patterns."""

import json

import pytest

from inspector.sources.open_source import OpenSource
from inspector.util.storage import config_folder
from tests.support.registries import HELLO, NAME, section, write

CLIENT = (
    "You are Claude Code, a stand-in.\n\n# Doing tasks\nWork.\n\n# Gardening\nWater.\n\n"
    "# Tone and style\nPlain."
)


@pytest.fixture
def capture(project):
    def capture(system, messages=HELLO):
        path = project / "logs" / "request.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps({"model": "claude-sonnet-5-5", "system": system, "messages": messages})
        )
        return path

    return capture


def layers(cli, path):
    return cli.json("layers", path, "--count", "none")["layers"]


def holding(cli, path, text):
    return next((one["name"], one["group"]) for one in layers(cli, path) if text in one["text"])


def test_a_new_client_section_is_named_by_the_user_then_by_the_project(cli, project, capture):
    path = capture(CLIENT)
    assert holding(cli, path, "Water")[1] == "Other"
    config_folder().mkdir(parents=True)
    write(config_folder(), section("Mine", match="# Gardening"))
    assert holding(cli, path, "Water") == ("Mine", "System")
    write(project, section("Ours", match="# Gardening", group="Outdoors"))
    assert holding(cli, path, "Water") == ("Ours", "Outdoors")
    assert holding(cli, path, "Work") == ("Doing tasks", "System")


def test_the_sections_of_ones_own_agent(cli, project, capture):
    write(
        project,
        section("persona", match=["You are Wren", "You are Lark"]),
        section("facts", match="Facts (1):", tier="messages", one_paragraph=True),
    )
    said = [{"role": "user", "content": "Facts (1): it rains.\n\nWhat now?"}]
    found = layers(cli, capture("You are Lark.\nFacts (1): none.", said))
    assert [(one["name"], one["text"]) for one in found[:2]] == [
        ("persona", "You are Lark.\nFacts (1): none."),
        ("facts", "Facts (1): it rains.\n\n"),
    ]


def test_an_edit_renames_the_layers_of_what_is_open(project, capture, env):
    open_source = OpenSource(str(capture("You are Lark.")), env)
    open_source.read()
    write(project / "logs", section("persona", match="You are"))
    assert str(project / "logs" / NAME) in open_source.watched.files
    assert open_source.read().turn().system[0].spans()[0].label.name == "persona"


def test_a_broken_registry_costs_only_its_names(cli, project, capture):
    write(project, section("persona", mach="You are"))
    answer = cli.json("layers", capture(CLIENT), "--count", "none")
    assert any('did you mean "match"' in notice for notice in answer["notices"])
    assert "Doing tasks" in [layer["name"] for layer in answer["layers"]]
