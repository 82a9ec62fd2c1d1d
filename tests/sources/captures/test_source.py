import base64
import json
import os
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings

from inspector.cli.main import guarded, run_command
from inspector.diff.first_difference import first_difference
from inspector.model.environment import Options
from inspector.providers import default_provider
from inspector.sources.captures.source import CaptureSource
from tests.support.damage import damaged

MARKED = {"cache_control": {"type": "ephemeral"}}
HEADERS = [{"name": "x-api-key", "value": "the-key"}]
CALL = {"type": "tool_use", "id": "call", "name": "Find", "input": {"for": "é"}}
EVENTS = [
    {"type": "message_start", "message": {"id": "r1", "usage": {"input_tokens": 7}}},
    {"type": "content_block_start", "index": 0, "content_block": CALL | {"input": {}}},
    {"type": "content_block_delta", "index": 0, "delta": {"partial_json": '{"for'}},
    {"type": "content_block_delta", "index": 0, "delta": {"partial_json": '": "é"}'}},
    {"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": 30}},
    {"type": "message_stop"},
]


def stream(events):
    return "".join(f"event: {e['type']}\r\ndata: {json.dumps(e)}\r\n\r\n" for e in events)


def body(*texts, **fields):
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": [{"type": "text", "text": text}]}
        for n, text in enumerate(texts)
    ]
    messages[-1]["content"][0] |= MARKED
    return {"model": "claude-sonnet-4-5", "messages": messages} | fields


def clients(*texts, session="s", billing="", **fields):
    system = [{"type": "text", "text": f"x-anthropic-billing-header: cc_version=2.1.9.a;{billing}"}]
    own = {"metadata": {"user_id": json.dumps({"session_id": session})}, "system": system}
    return body(*texts, **{"tools": [{"name": "Find"}]} | own | fields)


def entry(request, reply="", status=200, second=0, url="http://127.0.0.1/v1/messages?beta=true"):
    posted = {"text": json.dumps(request)}
    return {
        "startedDateTime": f"2026-12-01T09:00:{second:02}Z",
        "request": {"method": "POST", "url": url, "headers": HEADERS, "postData": posted},
        "response": {"status": status, "headers": HEADERS, "content": {"text": reply}},
    }


def record(request, reply=None):
    return {
        "timestamp": "2026-12-01T09:01:00+00:00",
        "duration_ms": 60_000,
        "request": {"method": "POST", "path": "/v1/messages", "headers": {}, "body": request},
        "response": {"status": 200, "body": reply},
    }


def compact(request):
    reference = {"__claude_tap_blob_ref__": {"hash": "h"}}
    wrapped = record(request | {"messages": [reference]}, {"id": "r", "content": [CALL]})
    return {
        "__claude_tap_compact_trace__": {"version": 1},
        "records": [{"__claude_tap_compact_record__": {"version": 1}, "record": wrapped}],
        "blobs": {"h": {"payload": request["messages"][0]}},
    }


def continuing(previous, *texts):
    return body(*texts, thread={"type": "continue", "previous_message_id": previous})


def texts(timeline):
    """The last text of each turn."""
    return [turn.messages.last.body()["content"][0]["text"] for turn in timeline.requests]


@pytest.fixture
def har(tmp_path):
    def har(*entries):
        path = tmp_path / "traffic.har"
        path.write_text(json.dumps({"log": {"entries": entries}}, indent=2), "utf-8-sig")
        return path

    return har


def test_a_har_file_gives_its_calls_in_the_order_sent_with_their_usage(har, cli):
    encoded = entry(body("a", "b", "c"), second=9)
    reply = base64.b64encode(b'{"usage": {"input_tokens": 9}}').decode()
    encoded["response"]["content"] = {"text": reply, "encoding": "base64"}
    counting = entry(body("x"), url="http://127.0.0.1/v1/messages/count_tokens")
    path = har(encoded, counting, entry(body("a"), stream(EVENTS), second=1))
    usage = [turn["usage"] for turn in cli.json("turns", path)["turns"]]
    assert [(one["input_tokens"], one["output_tokens"]) for one in usage] == [(7, 30), (9, 0)]
    assert "the-key" not in cli.run("export", path, "--all", "--count", "none")


def test_other_clients_conversations_part_by_their_first_message(har, conversations):
    requests = [("a",), ("b",), ("x",), ("a", "1", "a2"), ("y",), ("b", "1", "b2")]
    found = conversations(har(*(entry(body(*request)) for request in requests)))
    assert [texts(timeline) for timeline in found] == [["a", "a2"], ["b", "b2"], ["x", "y"]]
    assert found[0].conversations == ("a", "b", "Single requests")


def test_the_clients_sessions_subagents_and_asides_part(har, conversations, cli):
    sub = " cc_is_subagent=true;"
    fork = clients("main", "1", "Summarise.")
    fork["messages"][1]["content"][0] |= MARKED
    del fork["messages"][2]["content"][0]["cache_control"]
    requests = [
        clients("main"),
        clients("Title it.", tools=[]),
        clients("task", billing=sub),
        clients("task", billing=sub),
        clients("task", "A", "first", billing=sub),
        clients("other", session="t"),
        clients("task", "B", "second", billing=sub),
        clients("task", "A", "first", "A", "first again", billing=sub),
        fork,
        clients("This session is being continued", model="claude-opus-5-6"),
        clients("unmarked task", system="Another prompt."),
    ]
    path = har(*map(entry, requests), entry(clients("refused"), status=400))
    found = conversations(path)
    assert [texts(timeline) for timeline in found] == [
        ["main", "This session is being continued"],
        ["Title it.", "Summarise."],
        ["task", "second"],
        ["task", "first", "first again"],
        ["other"],
        ["unmarked task"],
        ["refused"],
    ]
    assert (found[0].turn().compacted, found[0].turn().client_version) == (True, "2.1.9")
    assert "conversation 5 of the capture's 7" in cli.run("layers", path, "--count", "none")
    assert "Title it." not in cli.run("export", path, "--count", "none")
    assert "conversation 5 of the capture's 7" in cli.errors
    assert "no conversation 8" in cli.run("layers", path, "--conversation", 8, status=2)


def test_a_thread_is_joined_and_its_resending_is_no_change(har, conversations):
    again = body("a", "", "b", "ok", "c")
    again["messages"][1]["content"] = [CALL | {"caller": {"type": "direct"}}]
    first = entry(body("a", thread={"type": "create"}), stream(EVENTS))
    [timeline] = conversations(har(first, entry(continuing("r1", "b")), entry(again)))
    joined = body("a", "", "b")
    joined["messages"][1]["content"] = [CALL]
    assert timeline.turn(2).body() == joined
    assert timeline.turn(3).body() == again
    assert first_difference(timeline.turn(2), timeline.turn(3)) is None


@pytest.mark.parametrize("reply", ["", stream(EVENTS[:-1])], ids=["no reply", "broken off"])
def test_a_thread_whose_start_is_missing_is_partial(har, conversations, reply):
    whole, late = conversations(har(entry(body("a"), reply), entry(continuing("r1", "b"))))
    assert (whole.turn().partial, late.turn().partial, late.title) == (False, True, "Partial: b")


def test_an_error_in_a_stream_is_a_failure(har, conversations):
    [timeline] = conversations(har(entry(body("a"), stream([EVENTS[0], {"type": "error"}]))))
    assert timeline.notices == ("The API answered these requests with an error, or not at all.",)


def test_a_trace_is_followed_and_a_half_written_line_waits(tmp_path):
    path, lines = tmp_path / "trace.jsonl", [record(body("a")), record(body("a", "1", "b"))]
    whole = "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))
    source = CaptureSource(str(path), Options(), default_provider())
    path.write_text(whole[:-20])
    [first] = source.read().requests
    assert first.time == datetime(2026, 12, 1, 9, tzinfo=UTC)
    path.write_text(whole)
    assert source.read().requests[0] is first
    assert texts(source.read()) == ["a", "b"]
    path.write_text(json.dumps(record(body("z"))))
    assert texts(source.read()) == ["z"]


def test_a_compact_trace_is_expanded(tmp_path, cli):
    (path := tmp_path / "trace.json").write_text(json.dumps(compact(body("a"))))
    assert json.loads(cli.run("export", path, "--as", "request")) == body("a")


def test_the_clients_folder_is_followed_as_its_files_arrive(tmp_path):
    (folder := tmp_path / "bodies").mkdir()
    source = CaptureSource(str(folder), Options(), default_provider())

    def index(name):
        files = {"request_file": f"/was/here/{name}.request.json"}
        with (folder / "index.jsonl").open("a") as file:
            print(json.dumps(files | {"response_file": f"{name}.response.json"}), file=file)

    (folder / "z.request.json").write_text(json.dumps(clients("a")))
    assert source.read().turn().usage is None
    index("z")
    assert source.read().turn().usage is None
    (folder / "z.response.json").write_text('{"id": "r", "usage": {"input_tokens": 5}}')
    (folder / "a.request.json").write_text(json.dumps(clients("a", "1", "b")))
    timeline = source.read()
    assert [turn.usage.uncached for turn in timeline.requests] == [5]
    assert timeline.notices == ("Requests left out for having no reply, or none yet: 1.",)
    assert str(folder) in timeline.watched.folders
    index("a")
    assert texts(source.read()) == ["a", "b"]


def test_any_folder_of_bodies_goes_by_number_or_else_by_time(project, tmp_path, conversations):
    for name in ("10", "9"):
        (project / f"{name}.json").write_text(json.dumps({"request": body(name)}))
    (project / "package.json").write_text("{}")
    [timeline] = conversations(project)
    assert texts(timeline) == ["9", "10"]
    assert timeline.notices[0].startswith("Skipped: package.json (it is not a Messages API")
    (folder := tmp_path / "random").mkdir()
    for age, digit in enumerate("ab"):
        path = folder / f"{digit * 8}-0000-0000-0000-{'0' * 12}.request.json"
        path.write_text(json.dumps(body(digit)))
        os.utime(path, (0, 1000 - age))
    assert texts(conversations(folder)[0]) == ["b", "a"]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"log": {"entries": []}}, "it contains no request to the Messages API"),
        ({"log": {"entries": [entry([])]}}, "entry 1: it is not a Messages API request"),
        (
            {"log": {"entries": [{"request": {"method": "POST", "url": "/v1/messages"}}]}},
            "entry 1: it was saved without the request's body",
        ),
        (compact(body("a")) | {"blobs": {}}, "record 1: it refers to a blob"),
        (compact(body("a")) | {"__claude_tap_compact_trace__": {"version": 2}}, "of version 2"),
    ],
)
def test_what_cannot_be_opened_says_why(cli, tmp_path, document, cause):
    (path := tmp_path / "capture.json").write_text(json.dumps(document))
    assert cause in cli.run("layers", path, status=2)


def _answers_or_refuses(path, document):
    path.write_text(json.dumps(document))
    for command, *more in (("turns",), ("export", "--all", "--redact")):
        arguments = [str(path), "--count=quick", *more]
        assert guarded(lambda c=command, a=arguments: run_command(c, a)) in (0, 2)


@settings(max_examples=120)
@given(damaged([clients("a", "1", "b"), EVENTS, continuing("r1", "c")]).filter(lambda d: d[2:]))
def test_any_damage_to_the_traffic_gives_an_answer_or_a_refusal(cli, tmp_path, parts):
    events = parts[1] if isinstance(parts[1], list) else []
    reply = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    entries = [entry(parts[0], reply), entry(parts[2]), entry(parts[0])]
    _answers_or_refuses(tmp_path / "fuzzed.har", {"log": {"entries": entries}})


@settings(max_examples=120)
@given(
    damaged({"log": {"entries": [entry(body("a"), stream(EVENTS))]}})
    | damaged(compact(clients("a")))
    | damaged(record(body("a"), {"id": "r", "usage": {"input_tokens": 1}, "content": [CALL]}))
)
def test_any_damage_to_the_container_gives_an_answer_or_a_refusal(cli, tmp_path, document):
    _answers_or_refuses(tmp_path / "fuzzed.json", document)
