import json
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.model.errors import InputError
from inspector.model.layers import layers_of
from inspector.model.usage import Usage
from inspector.tokens.counter import TokenCounter
from inspector.util import json_input
from tests.support.sessions import chat, new_session


@pytest.fixture
def session(env, project):
    return new_session(env, project)


def read(path):
    return TranscriptSource(str(path)).read()


def texts(request):
    return [layer.text for layer in layers_of(request) if layer.tier == "messages"]


def bodies(timeline):
    return [request.body() for request in timeline.requests]


def work(writer):
    writer.instructions(
        [("/p/CLAUDE.md", "project", "Use tabs.\u2028项目"), ("/m/M.md", "memory", "A")]
    )
    writer.attach("date", "Today's date is made up.")
    writer.prompt("Look around.")
    writer.call("Read", {"file_path": "/p/api/a.py"}, "x" * 3000, say="Reading.")
    writer.nested("/p/api/CLAUDE.md", "Return JSON.")
    writer.call("Search", {"n": 1e-7}, "cut in half: \ud83d")
    writer.reply("Done.")


def test_every_request_is_rebuilt_and_verified(session):
    writer, path = session
    work(writer)
    timeline = read(path)
    assert [request.verify() for request in timeline.requests] == [True] * 3
    assert [part.body() for part in timeline.turn().messages.parts()] == writer.messages[:-1]
    assert (timeline.title, timeline.turn(1).reads) == ("Look around.", ("/p/api/a.py",))


def test_instruction_files_are_layers_with_their_text_as_sent(session):
    writer, path = session
    work(writer)
    files = {la.file: la.span.content for la in layers_of(read(path).turn()) if la.file}
    assert files == {
        "/p/CLAUDE.md": "Use tabs.\u2028项目",
        "/m/M.md": "A",
        "/p/api/CLAUDE.md": "Return JSON.",
    }


def test_an_altered_message_is_shown_as_missing_and_unverified(session):
    writer, path = session
    chat(writer, 2)
    path.write_bytes(path.read_bytes().replace(b"answer 1", b"answer 9"))
    first, second = read(path).requests
    assert (first.verify(), second.verify()) == (True, False)
    assert "Missing message" in [layer.name for layer in layers_of(second)]


def test_records_are_looked_for_turn_by_turn(session):
    writer, path = session
    for writer.records in (True, False, True):
        chat(writer, 1, about=f"with records: {writer.records}")
    timeline = read(path)
    assert [s.provenance for s in timeline.requests] == ["recorded", "reconstructed", "recorded"]
    assert [s.markers_inferred for s in timeline.requests] == [False, True, False]
    assert texts(timeline.turn(2)) == ["with records: True 1", "answer 1", "with records: False 1"]


def test_a_reconstruction_equals_the_record_for_a_plain_session(env, project):
    found = []
    for records in (True, False):
        writer, path = new_session(env, project, f"same-ids-{records}", records=records)
        writer.instructions([("/p/CLAUDE.md", "project", "Use tabs.")])
        writer.attach("date", "Today's date is made up.")
        chat(writer, 3)
        request = read(path).turn()
        found.append(([(la.name, la.text) for la in layers_of(request)], request.breakpoints()))
    assert found[0] == found[1]


@pytest.mark.parametrize("records", [True, False])
def test_compaction_starts_the_conversation_anew(env, project, records):
    writer, path = new_session(env, project, records=records)
    chat(writer, 2)
    writer.compact("We talked.")
    writer.reply()
    timeline = read(path)
    assert [request.compacted for request in timeline.requests] == [False, False, True]
    assert [la.name for la in layers_of(timeline.turn()) if la.role] == ["Compaction summary"]


def test_a_resume_is_marked_and_shares_the_history(session):
    writer, path = session
    chat(writer, 1)
    writer.resume()
    chat(writer, 2, about="again")
    requests = read(path).requests
    assert [request.resumed for request in requests] == [False, True, False]
    assert requests[2].messages.prefix(1) is requests[0].messages


def test_a_reply_of_several_rows_is_one_turn(session):
    writer, path = session
    writer.prompt("Hello")
    writer.reply([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}], Usage(5, 6, 7))
    assert [request.usage.total for request in read(path).requests] == [18]


@pytest.mark.parametrize("records", [True, False])
@given(cuts=st.lists(st.floats(0, 1), max_size=6))
def test_following_a_file_as_it_grows_equals_reading_it_whole(env, project, records, cuts):
    writer, whole = new_session(env, project, records=records)
    whole.unlink(missing_ok=True)
    work(writer)
    data, growing = whole.read_bytes(), project / "growing.jsonl"
    source = TranscriptSource(str(growing))
    for cut in [*sorted(cuts), 1]:
        growing.write_bytes(data[: int(cut * len(data))])
        timeline = source.read()
    assert bodies(timeline) == bodies(read(whole))
    assert timeline.notices == ()


def test_following_keeps_the_turns_that_it_has(session):
    writer, path = session
    chat(writer, 3)
    source = TranscriptSource(str(path))
    before = source.read()
    chat(writer, 1)
    after = source.read()
    assert len(after.requests) == 4
    assert all(a is b for a, b in zip(before.requests, after.requests, strict=False))


def test_a_file_that_is_replaced_is_read_anew(env, project, session):
    writer, path = session
    chat(writer, 3)
    source = TranscriptSource(str(path))
    source.read()
    path.unlink()
    chat(new_session(env, project)[0], 5, about="another")
    assert texts(source.read().turn(1)) == ["another 1"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_text_that_has_gone_from_the_disk_is_an_error(session, spoil):
    writer, path = session
    chat(writer, 2)
    timeline = read(path)
    spoil(path)
    with pytest.raises(InputError, match=path.name):
        layers_of(timeline.turn())


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: json_input.BOM + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: data.rstrip(),
        lambda data: data + b'{"type":"assistant","message":{"id":"half',
        lambda data: b"".join(
            json.dumps(json.loads(x)).encode() + b"\n" for x in data.splitlines()
        ),
    ],
    ids=["bom", "crlf", "blank-lines", "no-last-line-end", "half-written", "ascii-with-spaces"],
)
def test_a_file_as_it_is_really_saved_reads_the_same(session, resave):
    writer, path = session
    work(writer)
    clean = bodies(read(path))
    path.write_bytes(resave(path.read_bytes()))
    timeline = read(path)
    assert (bodies(timeline), timeline.notices) == (clean, ())


def test_a_malformed_line_is_named_and_passed_over(session):
    writer, path = session
    chat(writer, 2)
    first, rest = path.read_bytes().split(b"\n", 1)
    path.write_bytes(first + b"\nnot json\n" + rest)
    timeline = read(path)
    assert timeline.turn().verify()
    assert timeline.notices == ("Line 2 is malformed and was skipped.",)


def test_a_line_past_the_limit_is_refused(session, monkeypatch):
    writer, path = session
    work(writer)
    monkeypatch.setattr(json_input, "MAX_LINE", 2000)
    with pytest.raises(InputError, match="longer than the limit"):
        read(path)


@pytest.mark.parametrize("records", [True, False])
@pytest.mark.parametrize("escaped", [True, False])
def test_sifting_never_rules_out_a_message_that_holds_the_words(env, project, records, escaped):
    writer, path = new_session(env, project, records=records)
    work(writer)
    if escaped:
        lines = path.read_bytes().splitlines()
        path.write_text("".join(json.dumps(json.loads(line)) + "\n" for line in lines))
    first = read(path).turn().messages.parts()[0]
    assert first.may_contain(["use tabs", "项"])
    assert not first.may_contain(["use spaces"])


JUNK = st.sampled_from(
    [None, True, -1, 10**20, 1.5, "", "text", "\ud83d", [], [1], [{}], {}, {"a": 1}]
)


def spoiled(value, draw):
    """The value with one thing somewhere inside it replaced by junk."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 0:
        return deepcopy(draw(JUNK))
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    value[key] = spoiled(value[key], draw)
    return value


@pytest.mark.parametrize("records", [True, False])
@given(data=st.data())
def test_a_damaged_transcript_gives_an_answer_or_a_clear_error(env, project, records, data):
    writer, path = new_session(env, project, records=records)
    path.unlink(missing_ok=True)
    work(writer)
    entries = [json.loads(line) for line in path.read_bytes().splitlines()]
    for _ in range(data.draw(st.integers(1, 6))):
        line = data.draw(st.integers(0, len(entries) - 1))
        entries[line] = spoiled(entries[line], data.draw)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    try:
        sandwiches = [TokenCounter("quick").estimate(request) for request in read(path).requests]
    except InputError as error:
        refusal = str(error)
        assert path.name in refusal
        return
    for counted in sandwiches:
        assert len(counted.tokens) == len(counted.layers)
        assert len(counted.hashes()[1]) == len(counted.breakpoints)
        assert counted.request.verify is None or counted.request.verify() in (True, False)


def test_sifting_passes_over_the_copy_of_a_result_that_is_never_sent(session):
    writer, path = session
    writer.prompt("Look.")
    writer.call("Search", {}, "The Sent Text")
    writer.reply()
    copy = b'Text"}]},"toolUseResult":"unsent"'
    path.write_bytes(path.read_bytes().replace(b'Text"}]}', copy))
    result = read(path).turn().messages.last
    assert (result.may_contain(["sent text"]), result.may_contain(["unsent"])) == (True, False)


def test_a_reconstruction_holds_hook_output_that_hangs_beside_the_result(env, project):
    writer, path = new_session(env, project, records=False)
    writer.prompt("Read it.")
    writer.reply([{"type": "tool_use", "id": "t", "name": "Read", "input": {}}])
    writer.attach("hook_additional_context", "PreToolUse:Read hook additional context: Careful.")
    writer.prompt([{"type": "tool_result", "tool_use_id": "t", "content": "x"}])
    writer.reply()
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    *_, hook, result, _ = rows
    result["parentUuid"] = hook["parentUuid"]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    last = layers_of(read(path).turn(2))[-1]
    assert (last.name, last.label.detail) == ("Hook output", "PreToolUse:Read")
