"""Rows as older versions wrote them, and as `--output-format stream-json` prints them."""

import json

import pytest

WORDS = "Quote every fare in euros."


def reply(name, read, **more):
    usage = {
        "input_tokens": 2,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": 9000,
    }
    message = {"id": name, "model": "claude-sonnet-4-6", "content": "Done.", "usage": usage}
    return {"type": "assistant", "message": message | {"role": "assistant"}, **more}


@pytest.fixture
def transcript(tmp_path):
    def write(*rows):
        path = tmp_path / "session.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.mark.parametrize(("version", "sent"), [("2.1.267", True), ("2.1.268", False)])
@pytest.mark.parametrize(
    "attachment",
    [
        {"type": "file", "filename": "/a.md", "content": {"file": {"content": WORDS}}},
        {"type": "queued_command", "prompt": [{"type": "text", "text": WORDS}]},
        {"type": "hook_success", "hookEvent": "SessionStart", "content": WORDS},
    ],
)
def test_an_attachment_without_rendered_text_was_sent_only_by_old_versions(
    cli, transcript, attachment, version, sent
):
    path = transcript(
        {"type": "attachment", "attachment": attachment, "version": version}, reply("a", 0)
    )
    assert (WORDS in cli.run("export", path, "--as", "request")) == sent


def test_printed_output_leaves_out_subagents_and_still_shows_a_real_miss(cli, transcript):
    path = transcript(
        reply("a", 0),
        reply("sub", 0, parent_tool_use_id="toolu_1"),
        {"type": "user", "message": {"role": "user", "content": "Go on."}},
        reply("b", 0),
    )
    answer = cli.json("turns", path)
    assert [turn["miss"] and turn["miss"]["cause"] for turn in answer["turns"]] == [None, "unknown"]
    assert "1 reply of subagents" in str(answer["notices"])
