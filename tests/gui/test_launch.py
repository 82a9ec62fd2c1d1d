"""The command, in a process of its own."""

import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from inspector.gui.launch import current_project

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")

QUIT_IN_MID_LOAD = """
import time
from inspector.sources.open_source import OpenSource

def stuck(self, progress):
    from PySide6.QtCore import QCoreApplication, QMetaObject, Qt
    QMetaObject.invokeMethod(QCoreApplication.instance(), "quit", Qt.QueuedConnection)
    time.sleep(600)

OpenSource.read = stuck
"""
NO_LIBRARY = """
class Refuse:
    def find_spec(self, name, *_):
        if name == "PySide6.QtGui":
            raise ImportError("libEGL.so.1: cannot open shared object file")

sys.meta_path.insert(0, Refuse())
"""


def start(*arguments, first="", **variables):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in unset} | variables
    script = f"import sys\n{first}\nfrom inspector.__main__ import main\nsys.exit(main())"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def refusal(done):
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    return done.stderr


def test_a_screenshot_needs_no_display(tmp_path):
    done = start(
        "--demo", "--count", "quick", "--theme", "dark", "--screenshot", tmp_path / "a.png"
    )
    assert (done.returncode, done.stderr) == (0, "")
    image = QImage(str(tmp_path / "a.png"))
    assert (image.width(), image.height()) == (1440, 900)
    assert image.pixelColor(2, 2).lightness() < 60


def test_a_screenshot_of_bad_input_is_refused(tmp_path):
    (empty := tmp_path / "empty.json").touch()
    assert "it is empty" in refusal(start(empty, "--screenshot", tmp_path / "a.png"))
    assert not (tmp_path / "a.png").exists()


@linux
def test_without_a_display_it_points_to_the_commands(project):
    assert "prompt-inspector layers" in refusal(start(project))


@linux
@pytest.mark.parametrize(
    ("first", "plugin"), [(NO_LIBRARY, "offscreen"), ("", "absent")], ids=["library", "plug-in"]
)
def test_without_qts_libraries_it_says_what_to_install(project, first, plugin):
    said = refusal(start(project, first=first, QT_QPA_PLATFORM=plugin))
    assert "apt install libegl1" in said
    assert "prompt-inspector layers" in said


def test_without_qt_it_says_how_to_get_the_window(project):
    said = refusal(start(project, first="sys.modules['PySide6'] = None"))
    assert "pip install PySide6-Essentials" in said
    assert "--screenshot" not in said


def test_quitting_does_not_wait_for_a_load(project):
    done = start(project, first=QUIT_IN_MID_LOAD, QT_QPA_PLATFORM="offscreen")
    assert done.returncode == 0
    assert "Traceback" not in done.stderr


def test_the_folder_that_a_dock_starts_in_is_no_project(home, project, monkeypatch):
    for folder, expected in ((home, None), (os.sep, None), (project, str(project))):
        monkeypatch.chdir(folder)
        assert current_project(str(home)) == expected
