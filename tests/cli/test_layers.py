import json
import os
import signal
import subprocess
import sys

import pytest

from inspector import __version__

COMMAND = [sys.executable, "-m", "inspector"]
BODY = {"model": "claude-sonnet-4-5", "messages": [{"role": "user", "content": "Hello"}]}
MARK = {"cache_control": {"type": "ephemeral", "ttl": "1h", "scope": "global"}}


def saved(path, body):
    path.write_text(json.dumps(body))
    return path


def with_system(text, **more):
    return BODY | {"system": [{"type": "text", "text": text, **more}]}


def test_tokens_add_up_and_breakpoints_are_placed(tmp_path, cli):
    answer = cli.json("layers", saved(tmp_path / "r.json", with_system("Be kind.", **MARK)))
    tokens = [layer["tokens"] for layer in answer["layers"]]
    assert (sum(tokens), answer["reported_tokens"]) == (answer["total_tokens"], None)
    (mark,) = answer["breakpoints"]
    assert (mark["after"], mark["ttl"], mark["scope"]) == (0, "1h", "global")
    assert (mark["prefix_tokens"], mark["too_short"]) == (tokens[0], True)


def test_hashes_cover_model_and_content_but_no_marker(tmp_path, cli):
    def hashed(body, *options):
        return cli.json("layers", saved(tmp_path / "r.json", body), "--count=none", *options)[
            "hash"
        ]

    plain = hashed(with_system("a"))
    assert hashed(with_system("a", **MARK)) == hashed(BODY | {"system": "a"}) == plain
    assert plain not in (hashed(with_system("b")), hashed(with_system("a"), "--model", "opus"))


def test_escape_sequences_are_shown_and_never_obeyed(tmp_path, cli):
    path = saved(tmp_path / "\x1b[2J.json", with_system("# \x1b]0;title\x07 \u202e"))
    table = cli.run("layers", path, "--count=none")
    assert not set(table) & set("\x1b\x07\u202e")
    assert "\\x1b]0;title" in table


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"", "it is empty"),
        ("a.jsonl", b" \r\n\r\n", "it is empty"),
        ("a.png", b"\x89PNG\0\0", "binary"),
        ("a.json", '{"messages": []}'.encode("utf-16"), "UTF-16"),
        ("a.json", b'{"messages": [\n{"role": }', "line 2, column 10"),
        ("a.json", b'{"name": "package"}', "it is JSON, but not"),
        ("a.json", b"[1, 2]", "it is not a transcript"),
        ("a.json", b'{"messages": [{"content": "x"}]}', "messages[0]"),
        ("a.json", b'{"messages": [{"role": "user", "content": [{"text": "x"}]}]}', '"type"'),
        ("a.json", b'{"messages": ' + b"[" * 200 + b"]" * 200 + b"}", "limit of 100 levels"),
        ("a.json", b'{"messages": ' + b"[" * 200_000, "limit of 100 levels"),
        ("a.jsonl", b'{"messages": []}\nnonsense\n', "a.jsonl:2"),
        ("a.jsonl", b'{"type": "user", "message": {"content": "hi"}}\n', "no completed request"),
        ("CLAUDE.md", b"Use tabs.", "open its project's folder"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_one_line_with_the_file_and_the_cause(tmp_path, cli, name, content, cause):
    (tmp_path / name).write_bytes(content)
    message = cli.run("layers", tmp_path / name, status=2)
    assert name in message
    assert cause in message


def test_what_is_no_file_is_refused_without_waiting(tmp_path, cli):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in cli.run("layers", tmp_path / "pipe", status=2)
    assert "No such file" in cli.run("layers", tmp_path / "missing", status=2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--turn", "2"], "the last is 1"), (["--turn", "0"], "1 or more"), (["--nope"], "--nope")],
)
def test_bad_options(tmp_path, cli, options, cause):
    assert cause in cli.run("layers", saved(tmp_path / "r.json", BODY), *options, status=2)


def test_version():
    done = subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True)
    assert done.stdout == f"prompt-inspector {__version__}\n"


def test_a_closed_pipe_is_no_error(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "layers", saved(tmp_path / "r.json", BODY), "--count=none"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_watch_prints_each_change_and_outlives_a_broken_save(tmp_path):
    path = saved(tmp_path / "r.json", with_system("first"))
    command = [*COMMAND, "layers", path, "--watch", "--count=none"]
    # A shell starts background jobs with Ctrl+C ignored, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["layers"][0]["text"] == "first"
            path.write_text("{broken\n")
            assert b"r.json" in process.stderr.readline()
            saved(path, with_system("second"))
            assert json.loads(process.stdout.readline())["layers"][0]["text"] == "second"
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        finally:
            process.kill()
