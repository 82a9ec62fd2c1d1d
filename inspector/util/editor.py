"""The command that opens a file in a text editor."""

import os
import shlex
import shutil
import sys

from inspector.model.errors import InputError
from inspector.util.storage import MIB, read_bytes

_LARGEST_SEARCHED = 8 * MIB

_GOTO = ("--goto", "{file}:{line}")
_SUFFIX = ("{file}:{line}",)
_FLAG = ("--line", "{line}", "{file}")
_PLUS = ("+{line}", "{file}")
# In order of preference, each with how it is told the line.
_EDITORS = {
    "code": _GOTO,
    "cursor": _GOTO,
    "codium": _GOTO,
    "windsurf": _GOTO,
    "zed": _SUFFIX,
    "subl": _SUFFIX,
    "idea": _FLAG,
    "pycharm": _FLAG,
    "kate": _FLAG,
    "gnome-text-editor": _PLUS,
    "gedit": _PLUS,
    "gvim": _PLUS,
    "emacs": _PLUS,
    "mousepad": ("{file}",),
}
_SYSTEM_EDITORS = {"darwin": ["open", "-t"], "win32": ["notepad.exe"]}


def editor_command(path: str, line: int | None, chosen: str = "") -> list[str]:
    """The command that opens a file at a line.

    `chosen` is the user's own command, which may hold `{file}` and `{line}`. The system's "open" is
    never used: an import can name a script, which that would run.
    """
    if not os.path.isfile(path):
        raise InputError("there is no such file on this machine", path)
    program, *arguments = _words(chosen) or _installed()
    if not any("{file}" in word for word in arguments):
        arguments += _EDITORS.get(_name(program), ("{file}",))
    file, number = os.path.abspath(path), str(line or 1)
    return [
        os.path.expanduser(program),
        *(word.replace("{line}", number).replace("{file}", file) for word in arguments),
    ]


def _installed() -> list[str]:
    preferred = [_name(os.environ.get(name, "").partition(" ")[0]) for name in ("VISUAL", "EDITOR")]
    for name in (*preferred, *_EDITORS):
        if name in _EDITORS and (program := shutil.which(name)) and os.path.isabs(program):
            return [program]
    if sys.platform in _SYSTEM_EDITORS:
        return _SYSTEM_EDITORS[sys.platform]
    raise InputError("no text editor was found; name yours in Settings")


def _words(command: str) -> list[str]:
    try:
        return [word.strip('"') for word in shlex.split(command, posix=os.name == "posix")]
    except ValueError as error:
        raise InputError(f"the editor command in Settings cannot be read: {error}") from error


def _name(program: str) -> str:
    return os.path.splitext(os.path.basename(program))[0].lower()


def line_in_file(path: str, sent: str, offset: int) -> int | None:
    """The file's line for a place in what was sent of it, which may lack comments and more."""
    end = sent.find("\n", offset)
    *above, wanted = [line.strip() for line in sent[: end if end >= 0 else None].split("\n")]
    try:
        source = read_bytes(path, _LARGEST_SEARCHED).decode("utf-8-sig", "replace")
    except InputError:
        return None
    lines = [line.strip() for line in source.split("\n")]
    while not wanted and above:
        wanted = above.pop()
    same = [number for number, line in enumerate(lines, 1) if line == wanted]
    holding = (number for number, line in enumerate(lines, 1) if wanted in line)
    return same[min(above.count(wanted), len(same) - 1)] if same else next(holding, None)
