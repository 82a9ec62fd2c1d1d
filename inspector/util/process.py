"""Run a program within a time limit, and leave nothing of it running."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from inspector.model.errors import InputError
from inspector.model.timeline import Progress
from inspector.util.filesystem import is_inside

_POLL = 0.05
_GRACE = 0.3  # seconds; less than the window waits for its jobs when it quits
_OUTPUT_KEPT = 4096


class Ending(NamedTuple):
    """How a program ended, and what it printed."""

    status: int | None  # None: its time ran out
    output: str  # the last of what it printed


def find_program(name: str, outside: str | None = None) -> str | None:
    """A program on the PATH, but none in the current folder or in the folder `outside`.

    On Windows, `shutil.which` and a bare name both try the current folder first.
    """
    endings = (".exe", ".cmd") if sys.platform == "win32" else ("",)
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if outside and is_inside(os.path.realpath(folder), os.path.realpath(outside)):
            continue
        for path in (os.path.join(folder, name + ending) for ending in endings):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def run(
    command: Sequence[str], cwd: str, env: Mapping[str, str], timeout: float, progress: Progress
) -> Ending:
    """Run a program.

    `progress` gets the seconds passed and allowed; if it raises, the program is ended.
    """
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise InputError(f"it could not be started: {error.strerror}", command[0]) from error
        try:
            status = _wait(process, timeout, progress)
        finally:
            _end(process)
        output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_KEPT, 0))
        return Ending(status, output.read().decode(errors="replace"))


def _wait(process: subprocess.Popen[bytes], timeout: float, progress: Progress) -> int | None:
    start = time.monotonic()
    while (passed := time.monotonic() - start) < timeout:
        progress(int(passed), int(timeout))
        with suppress(subprocess.TimeoutExpired):
            return process.wait(_POLL)
    return None


def _end(process: subprocess.Popen[bytes]) -> None:
    """With its children, such as MCP servers, even if it has gone itself."""
    if sys.platform == "win32":
        if process.poll() is None:
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        # It is asked first, so that it can end the children that have left its group.
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
