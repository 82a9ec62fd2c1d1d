"""Comparing a redacted snapshot with another source."""

import json

import pytest

from tests.support.caching import request


def tool(name, size):
    return {"name": name, "description": "Count. " * size, "input_schema": {}}


@pytest.fixture
def saved(cli, tmp_path):
    def save(name, tools, redact):
        path, snapshot = tmp_path / f"{name}.json", tmp_path / f"{name}-snapshot.json"
        path.write_text(json.dumps(request("a", tools=tools)))
        cli.run("export", path, "--count", "quick", "-o", snapshot, *["--redact"] * redact)
        return snapshot

    return save


def changes(cli, before, after):
    layers = cli.json("diff", before, after, "--count", "quick")["layers"]
    return [layer["status"] for layer in layers if layer["status"] != "same"]


@pytest.mark.parametrize("redacted", [(True, True), (True, False), (False, True)])
def test_aliases_cause_no_changes_of_their_own(cli, saved, redacted):
    first, second, third = tool("first", 10), tool("second", 50), tool("third", 90)
    before = saved("before", [first, third], redacted[0])

    def after(*tools):
        return changes(cli, before, saved(f"after-{len(tools)}", list(tools), redacted[1]))

    assert after(first, third) == []
    assert after(second, first, third) == ["added"]
    assert after(third) == ["removed"]
    if all(redacted):
        assert after(first, tool("third", 95)) == ["changed"]
