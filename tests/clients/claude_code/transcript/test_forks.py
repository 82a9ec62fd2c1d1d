"""A fork of a compacted session, laid out as Claude Code 2.1.358 writes it."""

import json

import pytest

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.clients.claude_code.transcript.summary import summarize
from inspector.model.timeline import no_progress

NO_USAGE = {"input_tokens": 0, "output_tokens": 0}


def row(kind, uuid, parent, second, **fields):
    time = f"2026-01-05T10:00:{second:02d}.000Z"
    head = {"parentUuid": parent, "isSidechain": False, "type": kind}
    return json.dumps({**head, **fields, "uuid": uuid, "timestamp": time, "cwd": "/p"}) + "\n"


def prompt(uuid, parent, second, text, **fields):
    return row("user", uuid, parent, second, message={"role": "user", "content": text}, **fields)


def reply(uuid, parent, second, usage):
    content = [{"type": "text", "text": f"Reply {uuid}."}]
    message = {"id": uuid, "role": "assistant", "model": "claude-opus-5-6", "content": content}
    return row("assistant", uuid, parent, second, message={**message, "usage": usage})


def fork(folder, usage):
    kept = {"preservedMessages": {"uuids": ["kept"]}}
    path = folder / "fork.jsonl"
    path.write_text(
        row("system", "cut", None, 20, subtype="compact_boundary", compactMetadata=kept)
        + prompt("summary", "cut", 20, "A summary.", isCompactSummary=True)
        + reply("kept", "summary", 10, NO_USAGE)
        + prompt("asked", "kept", 30, "Go on.")
        + reply("new", "asked", 31, usage)
    )
    return str(path)


# A gateway may report zeros for a real turn too.
@pytest.mark.parametrize("usage", [{"input_tokens": 900, "output_tokens": 5}, NO_USAGE])
def test_a_reply_that_compaction_kept_is_context_and_not_a_turn(tmp_path, usage):
    path = fork(tmp_path, usage)
    (request,) = TranscriptSource(path).read().requests
    assert request.reply_id == "new"
    assert json.dumps(request.body()).count("Reply kept.") == 1
    assert [one.id for one in summarize(path, None, no_progress).replies] == ["new"]


def test_the_summary_is_not_the_title(tmp_path):
    assert TranscriptSource(fork(tmp_path, NO_USAGE)).read().title == "Go on."
