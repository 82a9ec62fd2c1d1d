"""Commands for the user to copy, in the shell of the system that their paths belong to.

They hold absolute paths, so they work from any folder, and they never overwrite a file.
"""

import ntpath
import os
import posixpath
import re
import shlex

from inspector.model.fixes import AllowReading, Append, Copy, Edit, Fix, MakeExecutable, Move
from inspector.util.formatting import escape_controls

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_POWERSHELL_QUOTE = re.compile("['‘’‚‛]")


def is_windows_path(path: str) -> bool:
    return bool(_WINDOWS_PATH.match(path))


def shell_command(posix: str, powershell: str, path: str, *more: str) -> str | None:
    """One of two templates, filled in with the quoted words.

    None for a word with a control character, which could not be shown as it runs.
    """
    words = (path, *more)
    if any(escape_controls(word) != word or "\n" in word or "\t" in word for word in words):
        return None
    if is_windows_path(path):
        return powershell.format(*map(_powershell_word, words))
    return posix.format(*map(shlex.quote, words))


def shell_word(word: str) -> str:
    """A word in quotes, if it needs them, for the shell of this system."""
    return _powershell_word(word) if os.name == "nt" else shlex.quote(word)


def _powershell_word(word: str) -> str:
    return "'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'"


def fix_command(fix: Fix) -> str | None:
    """The commands that make a fix's edits, one on each line. None if an edit has no command."""
    commands = [_edit_command(edit) for edit in fix.edits]
    return "\n".join(filter(None, commands)) if all(commands) else None


def _edit_command(edit: Edit) -> str | None:
    if isinstance(edit, AllowReading):
        return shell_command("chmod u+rX {0}", "icacls {0} /reset", edit.path)
    if isinstance(edit, Append):
        windows = "Add-Content -Encoding utf8 -LiteralPath {0} -Value '', {1}"
        return shell_command(r"printf '\n\n%s\n' {1} >> {0}", windows, edit.path, edit.line)
    if isinstance(edit, MakeExecutable) and not is_windows_path(edit.path):
        return shell_command("chmod u+x {0}", "", edit.path)
    if not isinstance(edit, Move | Copy):
        return None
    folder_of = (ntpath if is_windows_path(edit.path) else posixpath).dirname
    words = edit.path, edit.target, folder_of(edit.target)
    if isinstance(edit, Copy):
        windows = "$null = mkdir -Force {2}; [IO.File]::Copy({0}, {1})"
        return shell_command("mkdir -p {2} && cp -n {0} {1}", windows, *words)
    if folder_of(edit.path) == folder_of(edit.target):
        return shell_command("mv -n {0} {1}", "Move-Item -LiteralPath {0} {1}", *words)
    windows = "$null = mkdir -Force {2}; Move-Item -LiteralPath {0} {1}"
    return shell_command("mkdir -p {2} && mv -n {0} {1}", windows, *words)
