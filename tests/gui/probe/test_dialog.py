import json
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from inspector.formats.settings import AppSettings, save_settings
from inspector.gui.probe.dialog import DryRunDialog, dry_run
from inspector.model.timeline import DRY_RUN, PROJECT
from tests.support.fake_client import FakeClient, request
from tests.support.loading import write
from tests.support.sessions import SEARCH, chat, new_session


@pytest.fixture
def client(tmp_path):
    def client(*bodies, **script):
        fake = FakeClient(tmp_path / "bin", *bodies, **script)
        save_settings(AppSettings(client_path=fake.path))
        return fake

    return client


@pytest.fixture
def ask(open_window, env, settle):
    def ask(path):
        window = open_window(path, env=replace(env, variables={"LANG": "C.UTF-8"}))
        dry_run(window.state, window)
        settle()
        return window.state, window.findChild(DryRunDialog)

    return ask


def test_it_explains_first_and_runs_only_when_told(ask, client, project, shown_text, settle):
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    fake = client(request((project / "<b>NEW.md", "Something.")))
    state, dialog = ask(project)
    assert fake.path in shown_text(dialog).replace("\n", "")
    for subject in ("Side effects", "trust this folder", "Differences from an interactive"):
        assert subject in shown_text(dialog)
    assert not dialog.go.isDefault()
    dialog.hooks.click()
    settle()
    assert "hooks will run" in shown_text(dialog)
    assert "disableAllHooks" not in shown_text(dialog)
    assert fake.seen is None

    dialog.go.click()
    settle()
    assert "CLAUDE.md was predicted, but Claude Code does not send it." in shown_text(dialog)
    assert "Claude Code sends <b>NEW.md" in shown_text(dialog)
    assert state.source.timeline.kind == DRY_RUN
    assert "metadata" not in state.selection.request.params


def test_mcp_and_hook_layers_stay_borrowed(ask, client, project, home, env, settle):
    servers = {name: {"command": "serve"} for name in ("tracker", "wiki")}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo On call."}]}]}
    write(
        home,
        {
            ".claude.json": json.dumps({"mcpServers": servers}),
            ".claude/settings.json": json.dumps({"hooks": hooks}),
        },
    )
    tools = [SEARCH, {**SEARCH, "name": "mcp__tracker__find"}]
    writer, _ = new_session(env, project, tools=tools)
    writer.attach("hook_additional_context", "SessionStart hook additional context: On call.")
    writer.attach("deferred_tools_delta", "The following deferred tools:\nCron\nmcp__wiki__get")
    chat(writer, 1)
    client(request())
    state, dialog = ask(project)
    dialog.go.click()
    settle()
    layers = state.results.turn_view.counted.layers
    assert [(layer.name, layer.provenance) for layer in layers if layer.part >= 0] == [
        ("Read", "recorded"),
        ("mcp__tracker__find", "borrowed"),
        ("Identity", "recorded"),
        ("Hook output", "borrowed"),
        ("Deferred MCP tool names", "borrowed"),
        ("User message", "recorded"),
    ]
    assert [layer.text for layer in layers[-2:]] == ["mcp__wiki__get", "hi"]
    assert state.results.turn_view.counted.breakpoints[-1].after == len(layers) - 1


def test_an_open_session_is_offered_for_resuming(ask, client, project, env, settle, shown_text):
    writer, path = new_session(env, project, start=datetime.now(UTC) - timedelta(hours=2))
    chat(writer, 1)
    client(request())
    _, dialog = ask(path)
    assert dialog.subject.value == "resume"
    dialog.go.click()
    settle()
    assert "will miss the cache" in shown_text(dialog)


def test_a_policy_declines_it(ask, client, project, tmp_path, shown_text):
    (tmp_path / "etc/claude-code").mkdir(parents=True)
    (tmp_path / "etc/claude-code/managed-settings.json").write_text('{"forceLoginMethod": "x"}')
    client(request())
    _, dialog = ask(project)
    assert "forceLoginMethod" in shown_text(dialog)
    assert not dialog.go.isEnabled()


def test_a_failure_keeps_the_prediction(ask, client, project, settle, shown_text):
    client(complaint="Not today")
    state, dialog = ask(project)
    dialog.go.click()
    settle()
    assert "Not today" in shown_text(dialog)
    assert (state.source.timeline.kind, dialog.go.isEnabled()) == (PROJECT, True)


def test_cancel_ends_the_client(ask, client, project, threads, qtbot, settle):
    fake = client(hang=True)
    state, dialog = ask(project)
    dialog.go.click()
    qtbot.waitUntil(lambda: fake.seen is not None, timeout=30_000)
    dialog.cancel.click()
    settle()
    qtbot.waitUntil(lambda: fake.survivors() == [], timeout=30_000)
    assert state.source.timeline.kind == PROJECT
