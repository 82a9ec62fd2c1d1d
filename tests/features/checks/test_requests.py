import json
from collections import Counter

import pytest

from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.features.checks.requests import request_findings
from inspector.model.timeline import REQUEST_LOG, Timeline
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.tokens.counter import TokenCounter
from tests.support.registries import HELLO, LONG, rules
from tests.support.shared import SHARED, needs_shared


def block(text, ttl=None):
    return {"type": "text", "text": text} | (
        {"cache_control": {"type": "ephemeral", "ttl": ttl}} if ttl else {}
    )


def request(*system, **more):
    return {"model": "claude-sonnet-5-5", "system": list(system), "messages": HELLO} | more


def found(*bodies):
    builder = MessagesBuilder(ClaudeCodeSegmenter())
    requests = tuple(map(builder.request, bodies))
    timeline = Timeline(kind=REQUEST_LOG, path="/log.jsonl", title="", requests=requests)
    return request_findings(timeline, TokenCounter("quick").estimate(timeline.turn()))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (request(block(LONG, "1h"), block("Now: 2026-12-01 09:00")), []),
        (request(block("Now: 2026-12-01 09:00"), block(LONG, "5m")), ["stamp-in-prefix"]),
        (request(block("Short", "5m")), ["below-cache-minimum"]),
        (request(block(LONG, "5m"), block("More", "1h")), ["ttl-order"]),
        (
            request(
                block(LONG, "5m"),
                *(block(c, "5m") for c in "abc"),
                cache_control={"type": "ephemeral"},
            ),
            ["too-many-breakpoints"],
        ),
        (request(block(LONG), block(LONG)), ["duplicated-text"]),
        (request(block("Never guess.")), ["bare-prohibition"]),
        (request(tools=[{"name": "t", "input_schema": {}}]), ["tool-description-incomplete"]),
        (request(tools=[{"name": "web_search", "type": "web_search_20250305"}]), []),
    ],
)
def test_one_request(body, expected):
    assert rules(found(body)) == expected


def test_a_block_that_differs_in_three_turns_running_is_volatile():
    def turn(step):
        return request(block(f"# Shelves\n{LONG}\n# Progress\nStep {step}", "5m"))

    (finding,) = found(turn(1), turn(2), turn(3))
    assert (finding.rule, finding.severity) == ("volatile-before-breakpoint", "error")
    assert finding.message.startswith('"Progress"')
    assert found(turn(1), turn(1), turn(2)) == []


def test_a_date_that_holds_for_the_session_is_only_noted():
    body = request(block("Today is 2026-12-01."), block(LONG, "5m"))
    assert [finding.severity for finding in found(body, body)] == ["note"]


def test_the_clients_own_wording_is_not_judged():
    system = block("You are Claude Code, a stand-in.\n\nNever guess.")
    tools = [{"name": name, "description": "Do it."} for name in ("Read", "mcp__stock__count")]
    (note,) = found(request(system, tools=tools))
    assert 'description of "mcp__stock__count"' in note.message


@needs_shared
def test_requests_that_the_api_accepted_raise_no_error_and_no_stamp():
    lines = (SHARED / "api" / "requests.jsonl").read_text(encoding="utf-8").split("\n")
    bodies = [json.loads(line)["request"] for line in lines if "cache_control" in line]
    counts = Counter(finding.rule for body in bodies for finding in found(body))
    assert len(bodies) > 100
    # Many are a few words long, or padded with one paragraph over and over.
    true_of_fixtures = {"below-cache-minimum", "duplicated-text", "tool-description-incomplete"}
    assert sum(count for rule, count in counts.items() if rule not in true_of_fixtures) <= 1
