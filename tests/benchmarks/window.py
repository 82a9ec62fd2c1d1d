"""The window against a bare PySide6 one. Linux only, as it reads memory from /proc."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import wraps
from itertools import count
from pathlib import Path
from statistics import median

from inspector.clients.claude_code.transcript.writer import TranscriptWriter
from tests.benchmarks.measuring import LONGEST_RUN, RUNS, bound, excess, ratio

SCENES = Path(__file__).with_name("window_scenes.py")
# The two starts import nothing that they do not need, and end when their first paint has.
_STOP = """
import os, time
from PySide6.QtCore import QTimer
def stop():
    os.write(1, b'{"at": %f, "cpu": %f}' % (time.time(), time.process_time()))
    os._exit(0)
"""
EMPTY_START = f"""{_STOP}
from PySide6.QtWidgets import QApplication, QLabel
class Empty(QLabel):
    def paintEvent(self, event):
        super().paintEvent(event)
        QTimer.singleShot(0, stop)
app, window = QApplication([]), Empty("Empty")
window.resize(1440, 900)
window.show()
app.exec()
"""
OUR_START = f"""
import gc
gc.disable()  # As the command does before it imports Qt.
{_STOP}
from inspector.__main__ import main
from inspector.gui.layers.tree import SandwichTree
paint = SandwichTree.paint_row
SandwichTree.paint_row = lambda *given: (paint(*given), QTimer.singleShot(0, stop))
main()
"""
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
        return self.run(SCENES, scene, argument or self.project)

    def run(self, *arguments):
        began, command = time.time(), [sys.executable, "-P", *arguments]
        done = subprocess.run(
            command, env=self._env, capture_output=True, text=True, timeout=LONGEST_RUN
        )
        if done.returncode or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr)
        figures = json.loads(done.stdout)
        return figures | {"wall": figures.get("at", began) - began}

    def time(self, *arguments):
        """The milliseconds that a command takes."""
        began, command = time.time(), [sys.executable, "-P", "-m", "inspector", *arguments]
        subprocess.run(command, env=self._env, capture_output=True, check=True)
        return (time.time() - began) * 1000

    def growing_session(self, megabytes):
        """A made-up session of this size, with the lines of its next turns beside it.

        It ends in a compaction, so the turns to be appended are the same at any size.
        """
        path, lines = self.folder / f"{megabytes}.jsonl", []
        writer = TranscriptWriter(lines.append, str(self.project))
        numbers = count()

        def turn():
            writer.call("Read", {"file_path": "a.py"}, f"value = {next(numbers)}\n" * 2500)
            added = b"".join(lines)
            lines.clear()
            return added

        with path.open("wb") as file:
            writer.prompt("Read everything.")
            while file.tell() < megabytes * 1_000_000:
                file.writelines(turn() for _ in range(8))
                writer.compact("Much was read.")
            file.write(turn())
        Path(f"{path}.rest").write_text(json.dumps([turn().decode() for _ in range(APPENDED)]))
        return path


def staged(measurement):
    """Give a measurement a stage of its own."""

    @wraps(measurement)
    def on_stage(workloads):
        with tempfile.TemporaryDirectory() as folder:
            yield from measurement(Stage(folder), workloads)

    return on_stage


@staged
def start(stage, _):
    pairs = [
        (stage.run("-c", OUR_START, stage.project), stage.run("-c", EMPTY_START))
        for _ in range(2 * RUNS + 1)
    ]
    for clock, name in (("wall", "elapsed"), ("cpu", "CPU time")):
        ours, bare = (
            median(run[clock] * 1000 for run in runs) for runs in zip(*pairs, strict=True)
        )
        yield ratio(f"first sandwich, {name}", ours, "empty window", bare, 3)


@staged
def save(stage, _):
    ours, bare = stage.play("saving")["ms"], stage.play("empty_save")["ms"]
    yield excess("save to redrawn sandwich", ours, "bare loop", bare, 100)


@staged
def session(stage, workloads):
    site, transcript = workloads.session()
    large = next(site.root.rglob(Path(transcript).name))
    runs, bare = [stage.play("session", large) for _ in range(5)], stage.play("empty_idle")
    ours = {figure: median(run[figure] for run in runs) for figure in runs[0]}
    for work in ("opening 100 MB", "stepping through turns", "showing a 5 MB line"):
        yield excess(f"longest stall, {work}", ours[work], "idle window", bare["stall"], 50)
    yield excess("window on 100 MB: peak memory", ours["mb"], "empty window", bare["mb"], 80, "MB")
    yield bound("window on 100 MB: CPU time in an idle second", ours["idle"] * 1000, 1, "ms")


@staged
def append(stage, _):
    ours, small = (stage.play("appending", stage.growing_session(size))["ms"] for size in (100, 1))
    yield ratio("a turn appended to 100 MB", ours, "to 1 MB", small, 2)


@staged
def edits(stage, _):
    yield bound("memory gained over 1,000 edits", stage.play("editing")["growth"], 5, "MB")
