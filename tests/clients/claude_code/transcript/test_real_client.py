"""Transcripts that the real client wrote, against what it put on the wire."""

import pytest

from inspector.clients.claude_code.framing import is_billing_block
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.model.blocks import as_blocks
from inspector.model.layers import layers_of
from inspector.model.parts import OTHER
from inspector.providers import default_provider
from inspector.sources.request_log import RequestsSource
from inspector.tokens.counter import TokenCounter
from tests.support.shared import needs_client

pytestmark = needs_client


def prompt_of(body):
    system = [block for block in as_blocks(body["system"]) if not is_billing_block(block)]
    messages = [(message["role"], as_blocks(message["content"])) for message in body["messages"]]
    return body["model"], body["tools"], system, messages


@pytest.mark.parametrize("name", ["tool-loop", "compaction", "edit-resume", "image", "cjk"])
def test_rebuilt_requests_equal_those_on_the_wire(recording, name):
    recorded = recording(name)
    requests = TranscriptSource(recorded.transcript).read().requests
    assert [prompt_of(s.body()) for s in requests] == list(map(prompt_of, recorded.wire))
    assert all(request.verify() for request in requests)


def test_a_reconstruction_has_the_tools_system_and_breakpoints_of_the_wire(recording):
    recorded = recording("no-records")
    requests = TranscriptSource(recorded.transcript).read().requests
    assert {request.provenance for request in requests} == {"reconstructed"}
    for request, wire in zip(requests, recorded.wire, strict=True):
        wire["tools"] = [tool for tool in wire["tools"] if not tool.get("defer_loading")]
        assert prompt_of(request.body())[:3] == prompt_of(wire)[:3]


def test_next_to_nothing_of_a_full_first_request_is_unrecognised(recording):
    recorded = recording("layers")
    on_wire = RequestsSource(
        str(recorded.root / recorded.truth["turns"][0]), False, default_provider()
    )
    for source in (TranscriptSource(recorded.transcript), on_wire):
        request = source.read().turn(1)
        counted = TokenCounter("quick").estimate(request)
        sized = zip(counted.layers, counted.tokens, strict=True)
        assert sum(n for layer, n in sized if layer.group == OTHER) < 0.02 * counted.total
        kinds = {layer.label.kind for layer in layers_of(request)}
        assert kinds >= {"tool", "instructions", "memory", "skills", "agents", "hook", "message"}
