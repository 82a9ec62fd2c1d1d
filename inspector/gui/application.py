"""The Qt application's life, from start to a prompt exit."""

import gc
import logging
import os
import signal
import sys
import threading

from PySide6.QtCore import QMessageLogContext, QObject, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from inspector import __version__
from inspector.gui import text as wording
from inspector.gui import theme
from inspector.gui import ui_settings as remembered
from inspector.gui.jobs import activity, finish_writes, settle
from inspector.gui.launch_options import LaunchOptions
from inspector.gui.widgets.desktop import save_png
from inspector.gui.window import TITLE, MainWindow
from inspector.model.errors import AppError, InputError
from inspector.util.log import start_logging, unexpected
from inspector.util.resources import resource

_SCREENSHOT_SIZE = (1440, 900)
_SCREENSHOT_SECONDS = 600
_COLLECT_MS = 300
_FEW_BLOCKS = 200_000  # of memory; looking through their objects takes about 20 ms
_BUSY_BLOCKS = 30_000  # about 3 MB, which may pile up while jobs run
_EXIT_SECONDS = 0.5
_BAD_INPUT = 2


_LOG = logging.getLogger(__name__)


def run_application(launch: LaunchOptions) -> int:
    # Each Python callback of the GUI thread waits this long for a busy job to give way.
    sys.setswitchinterval(0.0002)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = _start_qt(quiet=launch.screenshot is not None)
    start_logging()
    _LOG.info("Started version %s on %s", __version__, app.platformName())
    sys.excepthook = lambda _type, error, _traceback: activity().crashed.emit(unexpected(error))
    threading.excepthook = _thread_failed
    app.setApplicationName(TITLE)
    app.setDesktopFileName("prompt-inspector")
    app.setWindowIcon(QIcon(str(resource("icons", "app.png"))))
    remembered.use_defaults(launch.screenshot is not None)
    theme.prepare()
    window = MainWindow(launch)
    theme.apply(launch.theme or remembered.scheme())
    _Collector(window)
    try:
        if launch.screenshot:
            _screenshot(window, launch.screenshot)
        else:
            window.show()
            window.state.fixing.recover()
            app.exec()
    finally:
        finish_writes()
        window.close()
        activity().cancel_all()
    if not settle(_EXIT_SECONDS):
        _LOG.warning("Quit with a job still running")
        os._exit(0)  # A job that cannot be interrupted must not keep the user waiting.
    return 0


def _thread_failed(failure: threading.ExceptHookArgs) -> None:
    if failure.exc_value:
        activity().crashed.emit(unexpected(failure.exc_value))


def _start_qt(quiet: bool) -> QApplication:
    """Qt aborts when it has no display or platform plug-in, so the advice is given from here."""
    said: list[str] = []

    def listen(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            if any("connect to display" in line or "wl_display" in line for line in said):
                advice = wording.no_display(os.environ.get("DISPLAY"))
            else:
                advice = wording.missing_libraries(" ".join(said[0].split()), sys.platform)
            print(f"prompt-inspector: {advice}", file=sys.stderr, flush=True)
            os._exit(_BAD_INPUT)

    qInstallMessageHandler(listen)
    app = QApplication(sys.argv[:1])
    # Without a display, Qt remarks on each thing that a window manager would have done.
    qInstallMessageHandler((lambda *_: None) if quiet else None)
    return app


def _screenshot(window: MainWindow, path: str) -> None:
    errors: list[AppError] = []
    window.state.notifications.reported.connect(errors.append)
    activity().failed.connect(errors.append)
    activity().crashed.connect(errors.append)
    window.resize(*_SCREENSHOT_SIZE)
    window.show()
    if not settle(_SCREENSHOT_SECONDS):
        errors.append(InputError("the window did not settle, so no picture was saved"))
    if errors:
        raise errors[0]
    save_png(window.grab().toImage(), path)


class _Collector(QObject):
    """Collects garbage on the GUI thread, during and after any work, so an idle window sleeps.

    Looking through all the objects of a long session would stall the window, so then only the new
    ones are looked at, until the memory in use has doubled.
    """

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._timer = QTimer(self, singleShot=True, interval=_COLLECT_MS)
        self._timer.timeout.connect(self._collect)
        activity().changed.connect(self._soon)
        gc.freeze()  # What exists by now lasts, and need not be looked through again.
        self._frozen = sys.getallocatedblocks()
        self._kept = 0  # the blocks in use after the last full collection
        self._limit: int | None = None  # of the blocks in use; None while there are few

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _collect(self) -> None:
        gc.collect(1)
        if busy := activity().busy:
            self._soon()
        blocks = sys.getallocatedblocks() - self._frozen
        # Work may never pause, as on a session that keeps growing, so it only postpones this.
        is_cheap = blocks < _FEW_BLOCKS and (not busy or blocks > self._kept + _BUSY_BLOCKS)
        if is_cheap or blocks > (self._limit or blocks):
            gc.collect()
            self._kept, self._limit = sys.getallocatedblocks() - self._frozen, None
        elif self._limit is None and not busy:
            self._limit = 2 * blocks
