"""Lets the same tests run on Linux, macOS and Windows."""

import ctypes
import importlib
import ntpath
import os
import pkgutil
import re
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import types
from functools import cache
from pathlib import Path

import platformdirs
import pytest

from inspector import clients

needs_windows = pytest.mark.skipif(os.name != "nt", reason="it needs the paths of Windows")


def not_under_wine(reason):
    is_wine = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")
    return pytest.mark.skipif(is_wine, reason=f"under Wine, {reason}")


def process_exists(pid):
    """Whether a process has this id. On Windows, signal 0 would be Ctrl+C."""
    if os.name != "nt":
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return False
        return True
    import _winapi

    try:
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    except OSError:
        return False
    try:
        return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
    finally:
        _winapi.CloseHandle(handle)


# Undone after each test, by the `portable` fixture.
patches = pytest.MonkeyPatch()

_PATH_LOGIC = (
    "inspector.clients",
    "inspector.features",
    "inspector.util.file",
    "inspector.util.git_checkout",
)


# The constants that `os.path.join` made when their module was imported.
_JOINED_PATH = re.compile(r"[\w.-]*(?:\\[\w.-]{2,})+\\?" if os.sep == "\\" else r"\.claude.*/.*")


@cache
def _import_clients():
    """A module that is imported later would miss the change, or keep it for good."""
    for module in pkgutil.walk_packages(clients.__path__, f"{clients.__name__}."):
        importlib.import_module(module.name)


def use_paths(paths):
    """For the rest of the test, the loaders work with `posixpath` or `ntpath` on any system."""
    if paths is os.path:
        return
    _import_clients()
    other_os = types.SimpleNamespace(**vars(os) | {"path": paths, "sep": paths.sep})

    def converted(value):
        if type(value) is tuple:
            return tuple(map(converted, value))
        is_path = isinstance(value, str) and _JOINED_PATH.fullmatch(value)
        return value.replace(os.sep, paths.sep) if is_path else value

    for name, module in list(sys.modules.items()):
        for key, value in list(vars(module).items()) if name.startswith(_PATH_LOGIC) else ():
            if value is os:
                patches.setattr(module, key, other_os)
            elif key.isupper() and converted(value) != value:
                patches.setattr(module, key, converted(value))


def adapt_to_this_system():
    """A test is skipped when it reaches for something that this system lacks."""
    if not _has_git():
        patches.setattr(subprocess, "run", _run_without_git)
    if os.path is not ntpath:
        return
    patches.setattr(os, "mkfifo", _skip("Windows has no FIFOs"), raising=False)
    if not _can_link():
        patches.setattr(os, "symlink", _skip("symbolic links cannot be made here"))
    patches.setattr(subprocess.Popen, "send_signal", _send_signal)
    patches.setattr(signal, "SIGKILL", signal.SIGTERM, raising=False)
    patches.setattr(Path, "open", _open)
    patches.setattr(Path, "chmod", _chmod)
    # Tests move the cache with this variable, which platformdirs ignores on Windows.
    patches.setattr(
        platformdirs, "user_cache_path", lambda app, **_: Path(os.environ["XDG_CACHE_HOME"], app)
    )
    # The files that tests write are the same on every system, unless a test asks otherwise.
    patches.setattr(Path, "read_text", _read_text)
    patches.setattr(Path, "write_text", _write_text)


def _send_signal(process, number, send=subprocess.Popen.send_signal):
    send(process, signal.SIGTERM)
    pytest.skip("Windows has no signals that a process can catch")


def _chmod(path, mode, chmod=Path.chmod):
    if not mode & stat.S_IRUSR:
        pytest.skip("a mode cannot make a file unreadable on Windows")
    chmod(path, mode)


def _open(path, *arguments, open_path=Path.open, **options):
    if re.search(r'[\0-\x1f<>"|?*]', str(path)):
        pytest.skip("Windows allows no such character in a file's name")
    return open_path(path, *arguments, **options)


def _read_text(path, encoding="utf-8", errors=None):
    with path.open(encoding=encoding, errors=errors) as file:
        return file.read()


def _write_text(path, text, encoding="utf-8", errors=None, newline=""):
    with path.open("w", encoding=encoding, errors=errors, newline=newline) as file:
        return file.write(text)


def _skip(reason):
    return lambda *arguments, **options: pytest.skip(reason)


def _run_without_git(command, *arguments, run=subprocess.run, **options):
    if command[0] == "git" and "tests" in Path(sys._getframe(1).f_code.co_filename).parts:
        pytest.skip("git is not installed")
    return run(command, *arguments, **options)


@cache
def _has_git():
    return bool(shutil.which("git"))


@cache
def _can_link():
    """Windows wants a privilege for links, and Wine reports success but makes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            os.symlink("target", link := os.path.join(folder, "link"))
        except OSError:
            return False
        return os.path.islink(link)
