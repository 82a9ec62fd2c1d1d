import json
import os

import pytest

from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from inspector.model.layers import layers_of
from inspector.sources.open_source import OpenSource, same_requests
from inspector.util import storage


def text_of(timeline):
    return "".join(layer.text or "" for layer in layers_of(timeline.turn()))


def body(day, indent=None):
    messages = [{"role": "user", "content": "You help readers. " * 30 + f"Deploy on {day}."}]
    return json.dumps({"model": "claude-sonnet-4-5", "messages": messages}, indent=indent)


def test_a_request_is_read_again_however_it_is_saved(tmp_path, env):
    path = tmp_path / "request.json"
    source = OpenSource(str(path), env)
    for day, indent in (("Monday", None), ("Friday", None), ("Sunday", 2), ("Tuesday", None)):
        path.write_text(body(day, indent))
        assert day in text_of(source.read())


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize("clock", [storage._COARSEST_CLOCK, -(10**12)])
def test_a_secret_masked_in_an_open_transcript_is_gone(tmp_path, env, monkeypatch, grows, clock):
    monkeypatch.setattr(storage, "_COARSEST_CLOCK", clock)
    path, lines = tmp_path / "session.jsonl", []
    writer = TranscriptWriter(lines.append, str(tmp_path), records=False)
    for prompt in ("The key is hunter2.", "Go on.", "And again."):
        writer.prompt(prompt)
        writer.reply()
    path.write_bytes(b"".join(lines))
    os.utime(path, (1e9, 1e9))
    source = OpenSource(str(path), env)
    before = source.read()
    assert "hunter2" in text_of(before)
    assert same_requests(before, source.read())

    if grows:
        writer.prompt("One more.")
    path.write_bytes(b"".join(lines).replace(b"hunter2", b"*******"))
    after = source.read()
    assert "The key is *******." in text_of(after)
    assert not same_requests(before, after)


def test_an_appended_turn_keeps_the_earlier_ones(tmp_path, env):
    path = tmp_path / "log.jsonl"
    path.write_text(body("Monday") + "\n")
    source = OpenSource(str(path), env)
    first = source.read().turn(1)
    with path.open("a") as file:
        file.write(body("Friday") + "\n")
    assert source.read().turn(1) is first
