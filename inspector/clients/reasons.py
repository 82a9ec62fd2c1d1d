"""A cause with its remedy, and the commands that remedies offer for copying."""

import ntpath
import posixpath
import re
import shlex

from msgspec import Struct

from inspector.model.load_result import LoadResult
from inspector.util.formatting import escape_controls, short_path

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_POWERSHELL_QUOTE = re.compile("['‘’‚‛]")
_MARKUP = re.compile(r"[*`<\[]|(?<![^\W_])_|_(?![^\W_])")


class Advice(Struct, frozen=True):
    explanation: str
    remedy: str = ""  # empty where none is needed
    snippet: str | None = None  # a command to run, or a line to paste

    @property
    def fix(self) -> str:
        return f"{self.remedy.removesuffix('.')}: {self.snippet}" if self.snippet else self.remedy


class PathFormatter:
    """Names files as seen from a start folder, and writes commands for its system's shell.

    Commands hold absolute paths, so they work from any folder, and never overwrite a file.
    There is none for a name with a control character, which could not be shown as it runs.
    """

    def __init__(self, load_result: LoadResult) -> None:
        self.load_result = load_result
        self.cwd = load_result.cwd
        self._windows = bool(_WINDOWS_PATH.match(load_result.cwd))
        self.paths = ntpath if self._windows else posixpath

    def name(self, path: str | None) -> str:
        if path == self.cwd:
            return "the start folder"
        return short_path(path or "", self.load_result.home, self.cwd)

    def is_below(self, path: str) -> bool:
        return path.startswith(self.paths.join(self.cwd, ""))

    def import_line(self, path: str, importer: str) -> str:
        """The line that imports a file."""
        folder = self.paths.dirname(importer)
        same_drive = self.paths.splitdrive(path)[0] == self.paths.splitdrive(folder)[0]
        relative = self.paths.relpath(path, folder) if same_drive else path
        return as_import(relative.replace(self.paths.sep, "/"))

    def append(self, line: str, file: str) -> str | None:
        windows = "Add-Content -Encoding utf8 -LiteralPath {1} -Value '', {0}"
        return self._command(r"printf '\n\n%s\n' {0} >> {1}", windows, line, file)

    def move(self, path: str, target: str) -> str | None:
        folder = self.paths.dirname(target)
        if folder == self.paths.dirname(path):
            return self._command("mv -n {0} {1}", "Move-Item -LiteralPath {0} {1}", path, target)
        windows = "$null = mkdir -Force {2}; Move-Item -LiteralPath {0} {1}"
        return self._command("mkdir -p {2} && mv -n {0} {1}", windows, path, target, folder)

    def copy(self, path: str, target: str) -> str | None:
        windows = "$null = mkdir -Force {2}; [IO.File]::Copy({0}, {1})"
        folder = self.paths.dirname(target)
        return self._command("mkdir -p {2} && cp -n {0} {1}", windows, path, target, folder)

    def allow_reading(self, path: str) -> str | None:
        return self._command("chmod u+rX {0}", "icacls {0} /reset", path)

    def unset(self, variable: str) -> str:
        return f"Remove-Item Env:{variable}" if self._windows else f"unset {variable}"

    def start_in(self, folder: str) -> str | None:
        return self._command("cd {0} && claude", "Set-Location -LiteralPath {0}; claude", folder)

    def start_with_folder(self, folder: str, switch: str) -> str | None:
        start = "claude --add-dir {0}"
        return self._command(f"{switch}=1 {start}", f"$env:{switch} = '1'; {start}", folder)

    def _command(self, posix: str, powershell: str, *words: str) -> str | None:
        if any(escape_controls(word) != word or "\n" in word or "\t" in word for word in words):
            return None
        if self._windows:
            doubled = (_POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) for word in words)
            return powershell.format(*(f"'{word}'" for word in doubled))
        return posix.format(*map(shlex.quote, words))


def as_import(path: str) -> str:
    """Written so that the client parses it. Markup is harmless in a list item."""
    lead = "" if re.match(r"[A-Za-z0-9._/-]|~/", path) else "./"
    escaped = path.replace(" ", "\\ ")
    return f"{'- ' if _MARKUP.search(path) else ''}@{lead}{escaped}"


def line_range(first: int, last: int) -> str:
    return f"line {first:,}" if first == last else f"lines {first:,}–{last:,}"
