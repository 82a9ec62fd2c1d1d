import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.model.blocks import block_text
from inspector.model.layers import layers_of
from inspector.model.timeline import PROJECT, REQUEST_LOG
from inspector.providers.anthropic.wire import MessagesBuilder
from inspector.sources.open_source import OpenSource

MARK = {"cache_control": {"type": "ephemeral"}}
PIECES = [
    *(framing.OPEN, framing.CLOSE, "\n", "\n\n", "words ", "项", "\ud83d", "# Heading\n"),
    *("You are Claude Code", "# Environment\n", "Codebase and user instructions", "Auto-memory"),
    *(framing.file_header("/a/CLAUDE.md", scope) for scope in ("project", "memory", None)),
    *("\n\nInstructions no longer present: /a/x.md", "\n# currentDate\n", "As you answer"),
    *("Note: /a/b changed on disk", "# MCP Server Instructions\n## s\n", "<total_tokens>"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def request(*texts, **more):
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)
    ]
    return {"model": "claude-sonnet-4-5", "max_tokens": 5, "messages": messages, **more}


def request_of(body):
    return MessagesBuilder(ClaudeCodeSegmenter()).request(body)


@given(system=st.lists(TEXTS, max_size=3), user=TEXTS, added=TEXTS, result=TEXTS)
def test_layers_tile_every_block(system, user, added, result):
    content = [{"type": "tool_result", "content": result}, {"type": "text", "text": user}]
    messages = [{"role": "user", "content": content}, {"role": "system", "content": added}]
    blocks = [{"type": "text", "text": text} for text in system]
    layers = layers_of(request_of({"system": blocks, "messages": messages}))
    joined = {}
    for layer in layers:
        joined[layer.place] = joined.get(layer.place, "") + layer.text
    sent = [*blocks, *content, {"type": "text", "text": added}]
    assert list(joined.values()) == [block_text(block) for block in sent]


def test_the_body_comes_back_with_its_markers():
    result = {"type": "tool_result", "content": [{"type": "text", "text": "r", **MARK}]}
    tool = {"name": "t", "input_schema": {"properties": {"cache_control": {}}}, **MARK}
    body = request([result], tools=[tool], system=[{"type": "text", "text": "s", **MARK}])
    parsed = request_of(body)
    assert parsed.body() == body
    assert [mark.tier for mark in parsed.breakpoints()] == ["tools", "system", "messages"]


def test_automatic_caching_marks_the_last_block_that_can_take_it():
    reply = [{"type": "text", "text": "a"}, {"type": "thinking", "thinking": "hm"}]
    (mark,) = request_of(request("q", reply, **MARK)).breakpoints()
    assert (mark.part, mark.block, mark.automatic) == (1, 0, True)


def test_the_billing_header_is_no_layer():
    system = [
        {"type": "text", "text": text} for text in (framing.BILLING_HEADER + " v", "Be kind.")
    ]
    assert [la.text for la in layers_of(request_of(request("q", system=system)))] == [
        "Be kind.",
        "q",
    ]


def test_another_agents_headings_are_not_taken_for_the_clients():
    layers = layers_of(request_of(request("q", system="You sell hats.\n# Memory\nNone.")))
    assert [layer.group for layer in layers[:2]] == ["Other", "Other"]


def test_a_reminder_quoted_inside_a_tool_result_stays_part_of_it():
    quoted = f"a log:\n{framing.OPEN}Today's date is x{framing.CLOSE}\nmore of the log"
    body = request([{"type": "tool_result", "content": quoted}])
    assert [layer.name for layer in layers_of(request_of(body))] == ["Tool result"]


def test_json_lines_are_followed_with_usage_and_time(tmp_path, env):
    path = tmp_path / "requests.jsonl"
    second = {"request": request("a", "b", "c"), "usage": {"input_tokens": 9}}
    line = json.dumps(second | {"timestamp": "2026-12-01T09:00:00Z"})
    path.write_text(json.dumps(request("a")) + "\n" + line[:40])
    open_source = OpenSource(str(path), env)
    assert len(open_source.read().requests) == 1
    with path.open("a") as file:
        file.write(line[40:] + "\n")
    first, last = open_source.read().requests
    assert (first.usage, last.usage.total, last.time.hour) == (None, 9, 9)
    assert last.messages.prefix(1) is first.messages


@pytest.mark.parametrize("indent", [None, 2])
def test_a_request_as_windows_saves_it_reads_the_same(tmp_path, cli, indent):
    clean, saved = tmp_path / "a.json", tmp_path / "B.JSON"
    clean.write_text(json.dumps(request("项目")))
    text = "\n" + json.dumps(request("项目"), indent=indent, ensure_ascii=False) + "\n\n"
    saved.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert cli.json("layers", saved, "--count=none") == cli.json("layers", clean, "--count=none")


def test_a_line_that_a_crash_left_half_written_is_named_and_passed_over(tmp_path, env):
    line, path = json.dumps(request("a")), tmp_path / "requests.jsonl"
    path.write_text(f"{line}\n{line[:40]}\n{line}\n")
    timeline = OpenSource(str(path), env).read()
    assert len(timeline.requests) == 2
    assert timeline.notices == ("Line 2 is half-written and was skipped.",)


@pytest.mark.parametrize("scope", ["project", "memory", None])
def test_a_file_that_looks_like_framing_comes_back_as_it_was(scope):
    text = "# contents of the box\n<system-reminder>\nInstructions no longer present: x\nEnd."
    body = framing.escaped(text, scope)
    lead = {"project": "Codebase and user instructions\n\n", "memory": "Auto-memory\n\n", None: ""}
    block = framing.OPEN + lead[scope] + framing.file_header("/a.md", scope) + body + framing.CLOSE
    assert body != text
    assert [la.span.content for la in layers_of(request_of(request(block))) if la.file] == [text]


def test_a_preview_of_a_large_nested_file_is_that_file_cut():
    added = (
        "tool.call hook additional context: <persisted-output>\nToo large.\n\nPreview:\n"
        "Contents of /a/AGENTS.md:\n\nIts start.\n...\n</persisted-output>"
    )
    (layer,) = layers_of(request_of({"messages": [{"role": "system", "content": added}]}))
    assert (layer.file, layer.span.content, layer.span.cut) == ("/a/AGENTS.md", "Its start.", True)


def test_a_summary_is_one_layer_with_the_reminders_inside_it():
    text = f"This session is being continued.\n{framing.OPEN}Tools used.{framing.CLOSE}\nSummary."
    assert [layer.name for layer in layers_of(request_of(request(text)))] == ["Compaction summary"]


@pytest.mark.parametrize("written", [9, 9.0, "9"])
def test_usage_is_read_however_its_numbers_are_written(tmp_path, cli, written):
    path = tmp_path / "requests.jsonl"
    path.write_text(json.dumps({"request": request("a"), "usage": {"input_tokens": written}}))
    assert cli.json("layers", path, "--count=none")["reported_tokens"] == 9


def test_usage_in_another_apis_terms_is_refused(tmp_path, cli):
    path = tmp_path / "requests.jsonl"
    path.write_text(json.dumps({"request": request("a"), "usage": {"prompt_tokens": 9}}))
    assert '"input_tokens"' in cli.run("layers", path, status=2)


def test_a_body_that_continues_a_thread_is_partial(tmp_path, cli):
    path, thread = tmp_path / "r.json", {"type": "continue", "previous_message_id": "msg_1"}
    path.write_text(json.dumps(request("a", thread=thread)))
    assert cli.json("layers", path, "--count=none")["notices"][0].startswith("Partial")


def test_a_raw_body_folder_is_told_from_a_project(project, env):
    (project / "a.request.json").write_text(json.dumps(request("a")))
    assert OpenSource(str(project), env).read().kind == PROJECT
    (project / "index.jsonl").write_text(json.dumps({"request_file": "a.request.json"}) + "\n")
    assert OpenSource(str(project), env).read().kind == REQUEST_LOG


@pytest.mark.parametrize(
    ("path", "scope", "name"),
    [
        ("/p/.claude/rules/a/b/c/d/x.md", "project", "Project rule x.md"),
        ("C:\\p\\.claude\\rules\\x.md", None, "On-demand rule x.md"),
        ("/config/rules/x.md", "user", "User rule x.md"),
        ("/p/docs/rules/x.md", "project", "Project import x.md"),
        ("/p/src/rules/CLAUDE.md", None, "On-demand CLAUDE.md"),
    ],
)
def test_only_the_clients_rules_folders_hold_rules(path, scope, name):
    assert framing.file_label(path, scope).name == name


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("# Harness\nx\n\n# Team\ny\n\n# Style\nz", ["Harness", "Appended prompt"]),
        (
            "# Harness\nx\n\nIf asked to build a copy\n\nThe user knows their situation x\n\nMine",
            ["Harness", "Original work", "Raising concerns", "Appended prompt"],
        ),
        ("Be a pirate.\n\n# Rules\nx", ["Be a pirate.", "Rules"]),
    ],
)
def test_an_appended_prompt_is_all_that_follows_the_clients_sections(text, names):
    system = [{"type": "text", "text": t} for t in ("You are Claude Code", text)]
    layers = layers_of(request_of(request("Hi", system=system)))
    assert [layer.name for layer in layers if layer.tier == "system"] == ["Identity", *names]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Memory\nx", "Memory guide"),
        ("Result of calling the Bash tool:\na.py", "Mentioned folder"),
        ("Result of calling the Read tool:\nx", "Mentioned file"),
        ("Tool loaded.", "Tool search notice"),
        ("The text below is the output of it", "Hook feedback"),
    ],
)
def test_what_the_client_adds_to_a_message_is_named(text, name):
    layers = layers_of(request_of(request(framing.OPEN + text + framing.CLOSE)))
    assert layers[-1].name == name
