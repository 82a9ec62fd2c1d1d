"""The prediction of extensions against what the real Claude Code was seen to do."""

import html
from pathlib import Path

import pytest

from inspector.clients.claude_code.extensions import support
from inspector.clients.reasons import PathFormatter
from tests.support.extensions import predict
from tests.support.loading import read_case

CASES = sorted(Path(__file__).with_name("cases").glob("*.json"))
ON_REQUEST = {"outside-project", "wrong-location", "config-dir-moved", "plugin-other-copy"}
NOT_TRIGGERED = {"event-not-raised", "matcher-no-match", "if-no-match", "owner-not-run"}
# What a tool or another hook does when it runs decides whether these are raised.
OUTCOME_EVENTS = {"PostToolUse", "PostToolUseFailure", "Stop"}


def as_call(step):
    keys = ("command", "file_path", "subagent_type", "skill")
    argument = next((step["input"][key] for key in keys if key in step["input"]), None)
    return f"{step['tool']}({argument})" if argument else step["tool"]


def assert_hook(got, item, is_typed):
    reason = item.get("reason")
    if is_typed or item["event"] == "PostToolUseFailure":
        assert got.state != "never"
    elif item["state"] == "fires" or (
        reason == "event-not-raised" and item["event"] in OUTCOME_EVENTS
    ):
        assert got.state == "fires"
    else:
        assert got.reason == reason
        assert got.state == "never" or (got.state == "waiting" and reason in NOT_TRIGGERED)


def assert_listed(got, item):
    assert (got.state, got.state_reason) == (item["state"], item.get("reason"))
    assert got.state == "absent" or got.name == item["name"]
    if item.get("description") and got.entry:
        assert f": {item['description']}" in html.unescape(got.entry)
    if "receives" in item:
        files = {path for path in item["receives"] if "/skills/" not in path}
        assert set(got.receives.files) == {path for path in files if "/commands/" not in path}
        assert len(got.receives.files) + len(got.receives.skills) == len(item["receives"])


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_measured_case(file):
    case = read_case(file)
    calls = [as_call(step) for step in case["steps"] if isinstance(step, dict)]
    extensions = predict(case, calls).extensions
    for item in case["expect"]["items"]:
        found = (
            extensions.at(item["path"]) if item.get("reason") in ON_REQUEST else extensions.items
        )
        (got,) = (
            one
            for one in found
            if (one.kind, one.path) == (item["kind"], item["path"])
            and item.get("marker", "") in (one.command or "")
        )
        if got.kind == "hook":
            assert_hook(got, item, is_typed="prompt" in case)
        else:
            assert_listed(got, item)
        advice = support.advise(got, PathFormatter(case["cwd"], "/home/u"))
        assert advice.explanation.endswith((".", ".”"))
        assert "  " not in advice.explanation
        assert "command line" not in advice.explanation + advice.remedy
    servers = {one.name: one for one in extensions.items if one.kind == "mcp-server"}
    for server in case["expect"].get("mcp", []):
        is_off = server["instructions"] == server["tools"] == "absent"
        assert (servers[server["name"]].state == "absent") == is_off
        if server.get("reason") != "instructions-cap":
            assert servers[server["name"]].reason == server.get("reason")
