"""Transcripts that the real client wrote, against what it put on the wire."""

import pytest

from inspector.clients.claude_code.framing import is_billing_block
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.model.blocks import as_blocks
from inspector.model.layers import layers_of
from inspector.model.parts import OTHER
from inspector.sources.request_log import RequestsSource
from inspector.tokens.counter import Meter
from tests.support.shared import needs_client

pytestmark = needs_client


def prompt_of(body):
    system = [block for block in as_blocks(body["system"]) if not is_billing_block(block)]
    messages = [(message["role"], as_blocks(message["content"])) for message in body["messages"]]
    return body["model"], body["tools"], system, messages


@pytest.mark.parametrize("name", ["tool-loop", "compaction", "edit-resume", "image", "cjk"])
def test_rebuilt_requests_equal_those_on_the_wire(recording, name):
    recorded = recording(name)
    snapshots = TranscriptSource(recorded.transcript).read().snapshots
    assert [prompt_of(s.body()) for s in snapshots] == list(map(prompt_of, recorded.wire))
    assert all(snapshot.verify() for snapshot in snapshots)


def test_a_reconstruction_has_the_tools_system_and_breakpoints_of_the_wire(recording):
    recorded = recording("no-records")
    snapshots = TranscriptSource(recorded.transcript).read().snapshots
    assert {snapshot.provenance for snapshot in snapshots} == {"reconstructed"}
    for snapshot, wire in zip(snapshots, recorded.wire, strict=True):
        wire["tools"] = [tool for tool in wire["tools"] if not tool.get("defer_loading")]
        assert prompt_of(snapshot.body())[:3] == prompt_of(wire)[:3]


def test_next_to_nothing_of_a_full_first_request_is_unrecognised(recording):
    recorded = recording("layers")
    on_wire = RequestsSource(str(recorded.root / recorded.truth["turns"][0]), as_lines=False)
    for source in (TranscriptSource(recorded.transcript), on_wire):
        snapshot = source.read().turn(1)
        sandwich = Meter("quick").estimate(snapshot)
        sized = zip(sandwich.layers, sandwich.tokens, strict=True)
        assert sum(n for layer, n in sized if layer.group == OTHER) < 0.02 * sandwich.total
        kinds = {layer.label.kind for layer in layers_of(snapshot)}
        assert kinds >= {"tool", "instructions", "memory", "skills", "agents", "hook", "message"}
