"""Start the window, or say why it cannot start."""

import gc
import os
import sys
from importlib.util import find_spec

from msgspec.structs import replace

from inspector.gui import text as wording
from inspector.gui.launch_options import LaunchOptions
from inspector.model.errors import InputError

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def run(launch: LaunchOptions) -> int:
    if find_spec("PySide6") is None:
        raise InputError(wording.no_qt())
    if launch.screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if sys.platform == "win32":
            # Without a screen, Qt finds no fonts there by itself.
            fonts = os.path.join(os.environ["SYSTEMROOT"], "Fonts")
            os.environ.setdefault("QT_QPA_FONTDIR", fonts)
    elif sys.platform == "linux" and not any(map(os.environ.get, _DISPLAYS)):
        raise InputError(wording.no_display())
    # On a job's thread the collector would free Qt objects, which crashes. The application
    # collects on the GUI thread instead.
    gc.disable()
    try:
        from inspector.gui.application import run_application
    except ImportError as error:
        raise InputError(wording.missing_libraries(str(error), sys.platform)) from error
    return run_application(replace(launch, path=launch.path or current_project(launch.env.home)))


def current_project(home: str) -> str | None:
    """A dock or a file manager starts an app in one of these folders, and none is a project."""
    try:
        here = os.getcwd()
    except OSError:
        return None
    system = os.path.join(os.environ.get("SYSTEMROOT", os.sep), "System32")
    places = (home, os.path.abspath(os.sep), os.path.dirname(sys.executable), system)
    return None if os.path.realpath(here) in map(os.path.realpath, places) else here
