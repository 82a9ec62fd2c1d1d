"""Recorded requests are named after a registry's sections, with no `match` keys."""

import json
import subprocess
from typing import get_args

import pytest

from inspector.api import Session
from inspector.features.registry.examples import examples, write_example
from inspector.formats.registry.types import TextProvider
from tests.support import loading
from tests.support.registries import HELLO, NAME, section, tool, write

RULES = "# Rules\nBe brief.\n\n# Limits\nNo refunds.\nAsk if unsure."


@pytest.fixture
def names(cli, project):
    def names(body):
        path = project / "request.json"
        path.write_text(json.dumps({"model": "claude-sonnet-5-5", "messages": HELLO} | body))
        return section_names(cli, path)

    return names


def section_names(cli, path):
    layers = cli.json("layers", path, "--count", "none", "--turn", 1)["layers"]
    return [layer["name"] for layer in layers if layer["tier"] != "tools"]


def request(project, **variables):
    return Session(project / NAME, variables).request(HELLO)


@pytest.mark.parametrize("example", [one.name for one in examples()])
def test_each_example_is_named_as_its_registry_draws_it(example, cli, project, names):
    write_example(example, str(project))
    drawn = section_names(cli, project / NAME)
    for name, found in zip(drawn, names(request(project)), strict=True):
        assert name == "Message 1" or name.lower() in found.lower().split(" or ")


@pytest.mark.parametrize("provider", get_args(TextProvider))
def test_each_provider_is_recognised(provider, project, home, names):
    header = "---\nname: ship\ndescription: Ships it.\n---\n"
    files = {".claude/skills/ship/SKILL.md": header, ".claude/agents/ship.md": header}
    settings = json.dumps({"autoMemoryDirectory": str(home / ".claude" / "notes")})
    loading.write(project, files | {"CLAUDE.md": "# One\nTabs.\n\n# Two\nShort."})
    loading.write(home / ".claude", {"settings.json": settings, "notes/MEMORY.md": "A fact."})
    subprocess.run(["git", "init", "-q", project], check=True)
    tools = tool("count", guide="Count first."), tool("order", guide="Then order.", deferred=True)
    write(project, *tools, section("ours", provider=provider))
    assert names(request(project)) == ["ours", "User message"]


def test_variables_files_and_messages(project, names):
    (project / "rules.md").write_bytes(b"\xef\xbb\xbf" + RULES.replace("\n", "\r\n").encode())
    write(
        project,
        section("rules", file="rules.md"),
        section("who", "{{name}} is the customer."),
        section("notes", "{{name}}", tag="notes", place="first-message"),
        variables={"name": "Ada"},
    )
    assert names(request(project, name="Bo (.*")) == ["rules", "who", "notes", "User message"]


def test_a_request_from_before_an_edit_keeps_its_names(project, names):
    write(project, section("rules", RULES))
    old = request(project)
    write(project, section("rules", RULES.replace("No refunds", "Refund freely")))
    assert names(old)[0] == "rules"


def test_other_text_is_never_given_a_sections_name(project, names):
    write(
        project,
        section("anything", "{{name}}"),
        section("who", "You serve {{name}}."),
        section("twin", "Be kind."),
        section("other twin", "Be kind."),
        variables={"name": "Ada"},
    )
    system = ["Unrelated.", "You serve Bo.\n\nNever give refunds.", "Be kind."]
    said = [{"role": "user", "content": "You serve Bo."}]
    found = names({"system": [{"type": "text", "text": one} for one in system], "messages": said})
    assert found == ["Unrelated.", "You serve Bo.", "twin or other twin", "User message"]


def test_a_file_outside_the_registrys_folder_is_not_read(project, names):
    (project.parent / "private.md").write_text("A guess.")
    write(project, section("private", file="../private.md"), section("gone", file="gone.md"))
    assert names({"system": "A guess."})[0] == "A guess."


def test_match_still_divides_a_section(project, names):
    write(project, section("rules", RULES), section("limits", match="# Limits"))
    assert names(request(project)) == ["rules", "limits", "User message"]


def test_sections_past_the_limit_on_text_are_not_read(project, names, monkeypatch):
    monkeypatch.setattr("inspector.clients.rendered_sections._MOST_TEXT", 10)
    write(project, section("first", "More than ten letters."), section("second", "Be kind."))
    system = [{"type": "text", "text": one} for one in ("More than ten letters.", "Be kind.")]
    assert names({"system": system})[:2] == ["first", "Be kind."]
