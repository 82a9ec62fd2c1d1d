"""Input past the limits of docs/limits.md is refused by a process that is short of memory."""

import json
import subprocess
import sys

import pytest

from inspector.util.storage import MIB

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")

ROW = json.dumps({"type": "user", "message": {"role": "user", "content": "hi"}}) + "\n"
OPEN_TEXT = '"' + "a" * 5000  # The file goes on, without taking room on the disk.
DEEP = "[" * 2_000_000


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (700 * MIB, 700 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(
    ("name", "start", "size", "cause"),
    [
        ("session.jsonl", ROW + '{"type":' + OPEN_TEXT, 50_000 * MIB, "limit of 128 MiB"),
        ("request.json", '{"messages":' + OPEN_TEXT, 50_000 * MIB, "limit of 1024 MiB"),
        (
            "saved.json",
            '{"format":"prompt-inspector-snapshot",' + OPEN_TEXT,
            2000 * MIB,
            "1024 MiB",
        ),
        ("prompt-sections.toml", "model = " + OPEN_TEXT, 50_000 * MIB, "limit of 4 MiB"),
        ("request.json", '{"messages":' + DEEP, None, "limit of 100 levels"),
        ("saved.json", '{"format":"prompt-inspector-snapshot","a":' + DEEP, None, "100 levels"),
        ("prompt-sections.toml", "a = " + DEEP, None, "64"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_quick_clear_refusal(tmp_path, name, start, size, cause):
    with (tmp_path / name).open("w") as file:
        file.write(start)
        file.truncate(size)
    command = [sys.executable, "-m", "inspector", "layers", tmp_path / name]
    done = subprocess.run(command, preexec_fn=capped, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert name in done.stderr
    assert cause in done.stderr
