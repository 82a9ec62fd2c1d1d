import gc
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget
from shiboken6 import isValid

from inspector.gui import jobs, theme
from inspector.gui.launch_options import LaunchOptions
from inspector.gui.state.state import State
from inspector.model.environment import Environment, Options
from inspector.tokens.tokenizers import count_here
from inspector.tokens.worker import TokenizerProcess


def _settle():
    assert jobs.settle(60), "the window did not settle"


@pytest.fixture(scope="session")
def styled(qapp):
    theme.prepare()


@pytest.fixture
def bugs(qapp):
    """The unexpected errors of jobs. A test that wants one must take it out."""
    found = []
    note = found.append
    jobs.activity().crashed.connect(note)
    yield found
    jobs.activity().crashed.disconnect(note)
    assert not [bug.details for bug in found]


@pytest.fixture
def no_leaks(monkeypatch):
    """No thread that a test started may be left alive, and no timer left running."""
    before, timers, start = set(threading.enumerate()), [], QTimer.start

    def start_and_note(timer, *arguments):
        timers.append(timer)
        start(timer, *arguments)

    monkeypatch.setattr(QTimer, "start", start_and_note)
    yield
    assert not [timer.parent() for timer in timers if isValid(timer) and timer.isActive()]
    started = set(threading.enumerate()) - before
    for thread in started:
        thread.join(5)
    assert not [thread.name for thread in started if thread.is_alive()]


@pytest.fixture(autouse=True)
def gui(styled, qtbot, env, monkeypatch, bugs, no_leaks):
    """Jobs and counting run in place, unless a test uses `threads`. Nothing may be left running."""
    monkeypatch.setattr(jobs.Job, "serial", True)
    monkeypatch.setattr(TokenizerProcess, "__call__", lambda _, *question: count_here(*question))
    monkeypatch.setattr(Environment, "current", lambda: env)
    theme.apply("light")
    states = []
    gc.disable()
    yield states
    for state in states:
        state.close()
    jobs.activity().cancel_all()
    for widget in QApplication.topLevelWidgets():
        if widget.parent() is None:
            widget.close()
            widget.deleteLater()
    _settle()
    gc.collect(1)
    gc.enable()


@pytest.fixture
def threads(monkeypatch):
    """Jobs run on threads, as they do for users."""
    monkeypatch.setattr(jobs.Job, "serial", False)


@pytest.fixture
def settle():
    return _settle


@pytest.fixture
def open_state(gui, env):
    def open_state(path, env=env, count_method="quick", **options):
        gui.append(state := State(env, count_method))
        errors = []
        state.notifications.reported.connect(errors.append)
        state.source.open(str(path), env, Options(**options))
        _settle()
        assert not errors
        return state

    return open_state


@pytest.fixture
def show():
    shown = []

    def show(widget):
        shown.append(widget)
        widget.resize(1280, 720)
        widget.show()
        widget.activateWindow()
        _settle()
        return widget

    return show


@pytest.fixture
def open_window(gui, env, show):
    """The real window, as the command opens it."""

    def open_window(path, view=None, env=env, count_method="quick", **options):
        from inspector.gui.window import MainWindow

        path = None if path is None else str(path)
        launch = LaunchOptions(
            path=path, env=env, options=Options(**options), view=view, count_method=count_method
        )
        window = MainWindow(launch)
        gui.append(window.state)
        return show(window)

    return open_window


@pytest.fixture
def shown_text():
    def shown_text(widget):
        children = [child for child in widget.findChildren(QWidget) if child.isVisible()]
        return "\n".join(c.text() for c in children if isinstance(c, QLabel | QAbstractButton))

    return shown_text
