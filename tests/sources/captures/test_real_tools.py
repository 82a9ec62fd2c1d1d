import json

import pytest

from inspector.diff.first_difference import first_difference
from inspector.model.blocks import as_blocks
from tests.support import capturing
from tests.support.shared import needs_client

pytestmark = needs_client

# With these the client believes that it talks to the API itself, and so uses threads.
THREADS = ("CLAUDE_CODE_TETHER_LIVE=1", "_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL=1")
modes = pytest.mark.parametrize("variables", [(), THREADS], ids=["whole", "threads"])


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return capturing.install_tools(tmp_path_factory.mktemp("tools"))


def check(timelines, out, threaded):
    answered = [timeline for timeline in timelines if timeline.title != "Failed requests"]
    numbers = [[turn.usage.uncached for turn in timeline.requests] for timeline in answered]
    assert numbers == capturing.CONVERSATIONS
    assert [bool(timeline.agent) for timeline in answered] == [False, True, True, False]
    main = answered[0].requests
    assert [turn.messages.length for turn in main] == [2, 4, 6, 8, 5]
    assert [turn.compacted for turn in main] == [False] * 4 + [True]
    assert [first_difference(*main[n : n + 2]) for n in range(3)] == [None] * 3
    assert any("server-side thread" in notice for notice in answered[0].notices) == threaded
    for turn in main:
        sent = json.loads((out / "requests" / f"{turn.usage.uncached:03}.json").read_bytes())
        body = turn.body()
        assert (body["tools"], body["system"]) == (sent["tools"], sent["system"][1:])
        assert body["messages"][-1]["content"] == as_blocks(sent["messages"][-1]["content"])
        assert (turn.usage.read, turn.usage.output, turn.partial) == (9000, 10, False)


@modes
def test_the_clients_raw_body_folder(tmp_path, conversations, variables):
    out = capturing.capture(tmp_path / "root", variables=variables)
    timelines = conversations(out / "bodies")
    check(timelines, out, bool(variables))
    assert timelines[1].title == "Explore: Find the tests."


@pytest.mark.peers
@modes
def test_mitmproxy_and_claude_tap(tmp_path, tools, conversations, cli, variables):
    out = capturing.capture(tmp_path / "root", tools, variables)
    assert "stand-in" in (out / "mitm.har").read_text(), "the key is in the headers"
    for name in ("mitm.har", "tap.json", "tap.jsonl"):
        check(conversations(out / name), out, bool(variables))
        assert '"stand-in"' not in cli.run("export", out / name, "--all", "--count", "none")
