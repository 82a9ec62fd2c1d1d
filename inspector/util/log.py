"""The app's log, for bug reports. It holds places in our code, and never any prompt text."""

import logging
import platform
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

from inspector import __version__
from inspector.model.errors import UnexpectedError

_LOG = logging.getLogger("inspector")
_LARGEST_FILE = 256 * 1024


def log_file() -> Path:
    return user_log_path("prompt-inspector", appauthor=False) / "prompt-inspector.log"


def start_logging() -> None:
    """Send the app's records to a rotating file. Without a place to write, nothing is logged."""
    handler: logging.Handler
    try:
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), "a", _LARGEST_FILE, 2, "utf-8")
    except OSError:
        handler = logging.NullHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    for old in _LOG.handlers:
        old.close()
    _LOG.handlers, _LOG.propagate = [handler], False
    _LOG.setLevel(logging.INFO)


def unexpected(error: BaseException) -> UnexpectedError:
    """Log a bug, and return what to show of it.

    The exception's message is left out, since it may quote the user's text.
    """
    name = type(error).__name__
    versions = f"Prompt Inspector {__version__}, Python {platform.python_version()}, {sys.platform}"
    frames = traceback.extract_tb(error.__traceback__)
    places = (f"  {_from_package(one.filename)}:{one.lineno} in {one.name}" for one in frames)
    details = "\n".join((versions, f"{name}, innermost call last:", *places))
    _LOG.error("%s", details)
    return UnexpectedError(f"Prompt Inspector ran into an internal error ({name})", details)


def _from_package(path: str) -> str:
    """The end of a source file's path, without the folders that name the user."""
    return "/".join(Path(path).parts[-3:])
