import copy
import subprocess
import sys

import anthropic
import pytest

from inspector.api import InputError, Session
from inspector.features.registry.examples import example_copy, examples
from tests.support.registries import CORE, HELLO, section, system, texts, tool, write


def test_importing_loads_neither_qt_nor_the_sdk():
    code = "import sys, inspector.api; print({'PySide6', 'anthropic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_arguments(project):
    path = write(
        project,
        tool("count", description="Count.", breakpoint={"ttl": "1h", "scope": "global"}),
        section("who", "You serve {{who}}.", breakpoint=True),
        variables={"who": "Ada"},
        max_tokens=99,
    )
    hour = {"type": "ephemeral", "ttl": "1h"}
    assert Session(path, {"who": "Bo"}).request(HELLO) == {
        "model": "claude-sonnet-5-5",
        "max_tokens": 99,
        "tools": [
            {
                "name": "count",
                "description": "Count.",
                "input_schema": {"type": "object"},
                "cache_control": hour,
            }
        ],
        "system": [
            {"type": "text", "text": "You serve Bo.", "cache_control": {"type": "ephemeral"}}
        ],
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}],
    }


@pytest.mark.parametrize("name", [example.name for example in examples()])
def test_the_sdk_sends_what_the_inspector_exports(name, server, cli, project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project))
    path = example_copy(name)
    exported = cli.json("export", path, "--as", "request", "--turn", 1)
    said = [{"role": "user", "content": "(The user's message 1.)"}]
    with anthropic.Anthropic(api_key="made-up", base_url=server.url) as client:
        client.messages.create(**Session(path).request(said))
    ((_, sent),) = server.received
    for body in (sent, exported):
        body["system"] = [b for b in body["system"] if not b["text"].startswith("The time is")]
    assert sent == exported


def test_a_reply_can_go_back_as_the_sdk_gave_it(project, server):
    session = Session(write(project, CORE, cache_messages=True))
    with anthropic.Anthropic(api_key="made-up", base_url=server.url) as client:
        with client.messages.stream(**session.request(HELLO)) as stream:
            first = stream.get_final_message()
        messages = [*HELLO, {"role": "assistant", "content": first.content}]
        second = client.messages.create(**session.request(messages))
    assert second.usage.cache_read_input_tokens == first.usage.cache_creation_input_tokens
    assert set(server.received[1][1]["messages"][1]["content"][0]) == {
        "type",
        "text",
        "cache_control",
    }


def test_the_callers_messages_are_left_unchanged(project):
    path = write(project, section("a", "A", place="first-message"), cache_messages=True)
    messages = [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]
    before = copy.deepcopy(messages)
    Session(path).request(messages)
    assert messages == before


def test_changing_the_arguments_leaves_the_next_request_alone(project):
    session = Session(write(project, tool("count")))
    session.request(HELLO)["tools"][0]["input_schema"]["required"] = ["x"]
    assert session.request(HELLO)["tools"][0]["input_schema"] == {"type": "object"}


def test_variables_hold_from_their_turn_on_and_frozen_sections_go_stale(project):
    entries = section("kept", "On {{branch}}", freeze=True), section("live", "Now {{branch}}")
    path = write(project, *entries, variables={"branch": "main"})
    session = Session(path)
    session.request(HELLO)
    assert session.stale() == []
    session.request(HELLO, {"branch": "fix"})
    assert texts(session.request(HELLO)["system"]) == ["On main", "Now fix"]
    assert session.stale() == ["kept"]
    assert system(path, {"branch": "fix"}) == ["On fix", "Now fix"]


def test_an_edited_file_reaches_the_next_request(project):
    (project / "a.md").write_text("One")
    session = Session(write(project, section("a", file="a.md")))
    session.request(HELLO)
    (project / "a.md").write_text("Two")
    assert texts(session.request(HELLO)["system"]) == ["Two"]


def test_a_changed_locked_section_is_never_sent(project):
    session = Session(write(project, section("core", "Changed", locked="sha256:00")))
    with pytest.raises(InputError, match='locked section "core"') as raised:
        session.request(HELLO)
    assert raised.value.line == 2


def test_mistakes_in_the_call(project):
    path = write(project, CORE, variables={"role": "main"}, model="")
    with pytest.raises(InputError, match="names no model"):
        Session(path)
    with pytest.raises(InputError, match='did you mean "role"'):
        Session(path, {"rol": "x"}, model="sonnet")
    with pytest.raises(ValueError, match="one from the user"):
        Session(path, model="sonnet").request([])
