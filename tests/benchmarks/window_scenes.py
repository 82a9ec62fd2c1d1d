"""Scenes that `window.py` times, each in a process of its own: `SCENE ARGUMENT`.

A scene is a generator that yields conditions to wait for, and returns its figures. It runs inside
the real application. The scenes named `empty_…` run in a bare window, and import none of ours.
"""

import json
import os
import sys
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLabel

SAVES = 21
IDLE_SECONDS = 5
LONGEST_WAIT = 60  # seconds


def memory_mb(field="VmRSS"):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def pause(seconds):
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def settled():
    from inspector.gui.jobs import activity

    for _ in range(20):
        yield lambda: not activity().busy


class Director(QObject):
    """Steps a scene on a 1 ms timer, whose longest gap is the longest stall."""

    def __init__(self, scene):
        super().__init__()
        self.stall, self._last = 0, time.perf_counter()
        self._scene, self._ready = scene(self), lambda: True
        self._stepped = self._last
        self.timer = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        self.timer.start()

    def longest_stall_ms(self):
        stall, self.stall, self._last = self.stall, 0, time.perf_counter()
        return stall * 1000

    def _tick(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now
        try:
            if self._ready():
                self._ready, self._stepped = next(self._scene), now
            elif now - self._stepped > LONGEST_WAIT:
                self._scene.throw(TimeoutError("this condition was never met"))
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
            os._exit(0)
        except Exception:  # The application would only log it.
            traceback.print_exc()
            os._exit(1)


class Painted(QObject):
    """Notes when a widget is first painted while `shows()` holds."""

    def __init__(self, widget, shows):
        super().__init__()
        self.at = None
        self._shows = shows
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and self._shows():
            watched.removeEventFilter(self)
            QTimer.singleShot(0, self._note)
        return False

    def _note(self):
        self.at = time.time()


def until_painted(widget, shows):
    painted = Painted(widget, shows)
    yield lambda: painted.at
    return painted


def time_changes(widget, change, shows):
    """The median time from a change on disk to the paint that shows it."""
    times = []
    for number in range(SAVES):
        yield pause(0.4)
        start = time.time()
        change(number)
        painted = yield from until_painted(widget, lambda number=number: shows(number))
        times.append(painted.at - start)
    return {"ms": sorted(times)[SAVES // 2] * 1000}


def save(folder, number):
    rules = "".join(f"- Rule {n} says to keep module {n} small.\n" for n in range(80))
    Path(folder, "draft").write_text(f"{rules}Edit {number} of {os.getpid()}.")
    Path(folder, "draft").replace(Path(folder, "CLAUDE.md"))


def empty_idle(director, label, _):
    yield pause(0.5)
    director.longest_stall_ms()
    yield pause(2)
    return {"stall": director.longest_stall_ms(), "mb": memory_mb("VmHWM")}


def empty_save(director, label, folder):
    from watchdog.events import FileSystemEventHandler
    from watchdog.observers import Observer

    class Handler(QObject, FileSystemEventHandler):
        read = Signal(str)

        def on_moved(self, event):
            self.read.emit(Path(event.dest_path).read_text()[-30:])

    handler, observer = Handler(), Observer()
    handler.read.connect(label.setText)
    observer.schedule(handler, folder)
    observer.start()
    return (
        yield from time_changes(
            label, lambda n: save(folder, n), lambda n: f"Edit {n} " in label.text()
        )
    )


def drawn(window):
    yield lambda: window.state.source.timeline
    return window.tab("layers")


def saving(director, window, folder):
    tab = yield from drawn(window)
    yield from settled()
    return (
        yield from time_changes(
            tab.tree.viewport(),
            lambda n: save(folder, n),
            lambda n: f"Edit {n} " in tab.detail.text.text,
        )
    )


def editing(director, window, folder):
    tab, sizes = (yield from drawn(window)), []
    for number in range(1100):
        save(folder, number)
        yield lambda number=number: f"Edit {number} " in tab.detail.text.text
        if number in (99, 1099):
            yield pause(4)
            sizes.append(memory_mb())
    return {"growth": sizes[1] - sizes[0]}


def session(director, window, _):
    state = window.state
    yield pause(0.05)
    director.longest_stall_ms()
    tab = yield from drawn(window)
    yield from settled()
    yield pause(3.5)
    figures = {"opening 100 MB": director.longest_stall_ms()}
    for _ in range(30):
        state.selection.select_turn(state.selection.turn - 1)
        yield pause(0.15)
    yield from settled()
    figures |= {"stepping through turns": director.longest_stall_ms(), "mb": memory_mb("VmHWM")}
    line = "x" * 5_000_000
    director.longest_stall_ms()
    tab.detail.text.set_text(line, syntax="markdown")
    yield lambda: tab.detail.text.area.rows.done
    figures["showing a 5 MB line"] = director.longest_stall_ms()
    yield pause(4)
    before = time.process_time()
    director.timer.start(IDLE_SECONDS * 1000)
    yield lambda: True
    return figures | {"idle": (time.process_time() - before) / IDLE_SECONDS}


def touring(director, window, _):
    """The longest stall while opening, and on each tab while stepping back through turns."""
    from inspector.cli.main import VIEWS

    selection = window.state.selection
    yield pause(0.05)
    director.longest_stall_ms()
    yield from drawn(window)
    yield from settled()
    figures = {"opening": director.longest_stall_ms()}
    for view in VIEWS:
        selection.show_view(view)
        yield from settled()
        for _ in range(5):
            selection.select_turn(selection.turn - 1)
            yield pause(0.3)
        yield from settled()
        figures[view] = director.longest_stall_ms()
    yield pause(3.5)  # Garbage is collected by then.
    return figures | {"afterwards": director.longest_stall_ms()}


def settling(director, window, _):
    """When the last job ended, and the most threads at any time."""
    from inspector.gui.jobs import activity

    yield from drawn(window)
    at, threads = time.time(), 0
    while time.time() < at + 1:
        at = time.time() if activity().busy else at
        threads = max(threads, len(os.listdir("/proc/self/task")))
        yield pause(0.01)
    return {"at": at, "threads": threads}


def appending(director, window, transcript):
    """The turns in `.rest` are appended one by one."""
    turns = json.loads(Path(f"{transcript}.rest").read_text())
    tab = yield from drawn(window)
    yield from settled()
    first = window.state.selection.turn

    def append(number):
        with open(transcript, "ab") as file:
            file.write(turns[number].encode())

    shows = lambda n: tab.tree.outline.turn_view.turn > first + n  # noqa: E731
    return (yield from time_changes(tab.tree.viewport(), append, shows))


def main(name, argument):
    scene, directors = globals()[name], []

    def direct(widget):
        directors.append(Director(lambda director: scene(director, widget, argument)))

    if name.startswith("empty"):
        app, label = QApplication([]), QLabel("Empty")
        label.resize(1440, 900)
        direct(label)
        label.show()
        app.exec()
        return
    from inspector.__main__ import main as command
    from inspector.gui.window import MainWindow

    show = MainWindow.show
    MainWindow.show = lambda window: (window.resize(1440, 900), direct(window), show(window))
    sys.argv[1:] = [argument]
    command()


if __name__ == "__main__":
    main(*sys.argv[1:])
