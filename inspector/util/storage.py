"""Reading users' files within limits, writing our own safely, and where ours live."""

import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from inspector.model.errors import InputError

MIB = 1024 * 1024
_APP = "prompt-inspector"
_COARSEST_CLOCK = 2_000_000_000  # nanoseconds; FAT keeps times to two seconds


def config_folder() -> Path:
    import platformdirs

    return platformdirs.user_config_path(_APP, appauthor=False)


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path(_APP, appauthor=False)


def state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path(_APP, appauthor=False)


def open_file(path: str | Path, buffering: int = -1) -> BinaryIO:
    """Open a regular file for reading. A FIFO or device is refused, as it could block."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError("it is not a regular file", path)
        return open(path, "rb", buffering=buffering)
    except OSError as error:
        raise InputError.from_os(error, path) from error


def read_bytes(path: str | Path, limit: int) -> bytes:
    with open_file(path) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise InputError(f"it is larger than the limit of {limit // MIB} MiB", path)
        return file.read()


def read_text(path: str | Path, limit: int) -> str:
    """A UTF-8 file that a user saved, with or without a BOM, its line ends made LF."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("it is not UTF-8 text; save it as UTF-8", path, line) from error


def write_atomically(path: str | Path, chunks: Iterable[bytes]) -> None:
    """Replace the file whole or leave it as it was. Only its owner can read the new one.

    The content is first gathered in a file that has no name, which the system removes however the
    program ends. A named draft exists only for as long as it takes to copy that.
    """
    import shutil
    import tempfile

    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise InputError("it is not a regular file", path)
        with tempfile.TemporaryFile(dir=target.parent, prefix=".") as content:
            content.writelines(chunks)
            content.seek(0)
            handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".", suffix=".part")
            try:
                with open(handle, "wb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(handle)
                os.replace(draft, target)
            finally:
                Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"it could not be written: {error.strerror or error}", path) from error


Stamp = tuple[int, int, int, int] | None  # time of writing, size, time of any change, inode


def stamp(path: str) -> Stamp:
    """Changes when the file does; None if there is none."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ctime_ns, status.st_ino


def changed_since(path: str, nanoseconds: int) -> bool:
    """Whether the file exists and may have changed since this time."""
    found = stamp(path)
    return found is not None and max(found[0], found[2]) > nanoseconds - _COARSEST_CLOCK


def settled_stamp(path: str) -> Stamp:
    """The stamp, or None if the file changed so lately that another change might not alter it."""
    found = stamp(path)
    return None if changed_since(path, time.time_ns()) else found


def request_files(folder: str) -> list[str]:
    """The names of a folder's JSON files, apart from hidden ones and `*.response.json`."""
    try:
        names = [name for name in os.listdir(folder) if not name.startswith(".")]
    except OSError as error:
        raise InputError.from_os(error, folder) from error
    bodies = (name for name in names if name.lower().endswith(".json"))
    return [name for name in bodies if not name.lower().endswith(".response.json")]
