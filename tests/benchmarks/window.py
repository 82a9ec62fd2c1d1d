"""The window against a bare PySide6 one. Linux only, as it reads memory from /proc.

python -m tests.benchmarks.window LARGE.jsonl SMALL.jsonl [ROW …]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

SCENES = Path(__file__).with_name("window_scenes.py")
STARTS = 7
APPENDED = 21


class Stage:
    """A made-up home with one project. It draws on $DISPLAY if there is one."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.project = self.folder / "app"
        self.project.mkdir()
        (self.project / "CLAUDE.md").write_text("# Rules\n\nKeep functions short.\n")
        screen = {
            name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ
        }
        self._env = {"HOME": str(folder), "LANG": "C.UTF-8", "PATH": os.defpath}
        self._env |= screen or {"QT_QPA_PLATFORM": "offscreen"}

    def play(self, scene, argument=None):
        began = time.time()
        command = [sys.executable, "-P", SCENES, scene, argument or self.project]
        done = subprocess.run(command, env=self._env, capture_output=True, text=True, timeout=900)
        if done.returncode or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr)
        figures = json.loads(done.stdout)
        return figures | {"wall": figures.get("at", began) - began}

    def without_last_turns(self, transcript):
        """A copy that lacks them, and beside it the lines that each one adds."""
        lines = Path(transcript).read_bytes().splitlines(keepends=True)
        ends, seen = [], None
        for at in reversed(range(len(lines))):
            row = json.loads(lines[at])
            if row.get("type") == "assistant" and row["message"]["id"] != seen:
                seen = row["message"]["id"]
                ends.insert(0, at + 1)
                if len(ends) > APPENDED:
                    break
        copy = self.folder / "growing.jsonl"
        copy.write_bytes(b"".join(lines[: ends[0]]))
        rest = [b"".join(lines[a:b]).decode() for a, b in pairwise(ends)]
        Path(f"{copy}.rest").write_text(json.dumps(rest))
        return copy


def start(stage, large, small):
    pairs = [(stage.play("start"), stage.play("empty_start")) for _ in range(STARTS)]
    for clock in ("wall", "cpu"):
        ours, bare = (median(run[clock] for run in runs) for runs in zip(*pairs, strict=True))
        yield f"first sandwich, {clock} s", ours, bare, "2.5×", ours <= 2.5 * bare


def save(stage, large, small):
    ours, bare = stage.play("saving")["ms"], stage.play("empty_save")["ms"]
    yield "save to redraw, ms", ours, bare, "+100", ours <= bare + 100


def session(stage, large, small):
    ours, bare = stage.play("session", large), stage.play("empty_start")
    for work in ("opening", "stepping", "long line"):
        yield (
            f"longest stall, {work}, ms",
            ours[work],
            bare["stall"],
            "+50",
            ours[work] <= bare["stall"] + 50,
        )
    yield "peak memory, MB", ours["mb"], bare["mb"], "+80", ours["mb"] <= bare["mb"] + 80
    yield "CPU when idle, %", ours["idle"] * 100, 0, "under 0.1", ours["idle"] < 0.001


def append(stage, large, small):
    ours, base = (
        stage.play("appending", stage.without_last_turns(one))["ms"] for one in (large, small)
    )
    yield "appended turn, large against small, ms", ours, base, "2×", ours <= 2 * base


def edits(stage, large, small):
    growth = stage.play("editing")["growth"]
    yield "memory gained over 1,000 edits, MB", growth, 0, "under 5", growth < 5


ROWS = {row.__name__: row for row in (start, save, session, append, edits)}


def measure(large, small, rows=ROWS):
    """(work, ours, baseline, target, whether it is met) for each row."""
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(folder)
        for name in rows:
            yield from ROWS[name](stage, large, small)


if __name__ == "__main__":
    for work, ours, base, target, met in measure(*sys.argv[1:3], sys.argv[3:] or ROWS):
        print(
            f"{work:42}{ours:9.2f}{base:9.2f}  {target:10}{'met' if met else 'MISSED'}", flush=True
        )
