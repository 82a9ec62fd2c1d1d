"""The edges of the cache's lifetime, and of a reply's usage."""

import json

import pytest

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.features.cost.forecast import Scenario
from tests.support.caching import SONNET, request, turns_of


def test_reading_an_entry_renews_it():
    """The second request has no breakpoint at the entry that it reads."""
    *_, last = turns_of((request("a"), 0), (request("a", "b", "c"), 4), (request("a", "x", "y"), 8))
    first = turns_of(request("a"))[0].predicted
    assert last.predicted.read == first.write


@pytest.mark.parametrize(("gap", "expires"), [(300, False), (301, True)])
def test_a_forecast_hits_up_to_the_last_second(gap, expires):
    assert Scenario(model=SONNET, tokens=5000, gap=gap).expires == expires


def test_the_last_row_of_a_reply_has_its_final_usage(tmp_path):
    def row(stop_reason, output):
        message = {"id": "m", "stop_reason": stop_reason, "usage": {"output_tokens": output}}
        return json.dumps({"type": "assistant", "message": message}) + "\n"

    path = tmp_path / "session.jsonl"
    path.write_text(row(None, 2) + row("end_turn", 900))
    usage = TranscriptSource(str(path)).read().turn().usage
    assert (usage.output, usage.output_unfinished) == (900, False)
