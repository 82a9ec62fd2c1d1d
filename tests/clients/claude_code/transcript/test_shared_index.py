from inspector.clients.claude_code.enforcement.calls import tool_calls
from inspector.clients.claude_code.transcript.source import TranscriptSource, shared_index
from inspector.clients.claude_code.transcript.writer import TranscriptWriter


def session(path, *commands):
    """Returns a function that appends another call."""
    path.write_bytes(b"")

    def append(line):
        with path.open("ab") as file:
            file.write(line)

    writer = TranscriptWriter(append, str(path.parent))
    writer.prompt("Run these.")

    def run(command):
        writer.call("Bash", {"command": command}, "done")

    for command in commands:
        run(command)
    return run


def commands(path):
    return [call.target for call in tool_calls(str(path))]


def test_a_source_still_gets_the_turns_that_another_reader_indexed(tmp_path):
    run = session(path := tmp_path / "s.jsonl", "ls")
    source = TranscriptSource(str(path))
    source.read()
    with path.open("rb") as file:
        index = shared_index(str(path), file)
    run("pwd")
    assert commands(path) == ["ls", "pwd"]
    assert len(index.turns) == len(source.read().requests) == 2


def test_the_index_of_a_replaced_transcript_is_not_reused(tmp_path):
    session(path := tmp_path / "s.jsonl", "ls")
    source = TranscriptSource(str(path))
    source.read()
    session(path, "make", "make test", "pwd")
    assert commands(path) == ["make", "make test", "pwd"]
    assert len(source.read().requests) == 3


def test_a_source_of_the_first_turns_stays_that_short(tmp_path):
    session(path := tmp_path / "s.jsonl", "ls", "make", "pwd")
    source = TranscriptSource(str(path), max_turns=1)
    source.read()
    assert commands(path) == ["ls", "make", "pwd"]
    assert len(source.read().requests) == 1
