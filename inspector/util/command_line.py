"""Split a POSIX shell command line into the commands that it runs, without running anything.

Where the syntax is beyond this reader, it stops, so text is never taken for a command.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

Words = tuple[str, ...]

_BLANK = re.compile(r"(?>(?:[ \t\r]|\\\r?\n)*)(?:#[^\n]*)?")
_REDIRECTION = re.compile(r"(\d*|&)(<<<|<<-?|>>|>\||[<>]&?)(?!\()[ \t]*")
_PLAIN = re.compile(r"""[^\s;&|()<>'"\\$`]+|\$\{[^}]*\}|\$(?![('])|`[^`]*`""")
_IN_QUOTES = re.compile(r"""[^"\\$]+|\$(?!\()|\\(?![$`"\\])""")
_SINGLE_QUOTED = re.compile(r"'([^']*)'|\$'((?:\\.|[^'\\])*)'", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+=")
_KEYWORDS = ("if", "then", "elif", "else", "do", "while", "until", "!", "{")
# The programs that run the rest of their line, each with its options that take a value.
_WRAPPERS = {
    "env": ("-u",),
    "sudo": ("-u", "-g"),
    "time": (),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a"),
}
_SHELLS = ("bash", "sh", "zsh")
_DEEPEST = 20
_GIT_BASH_DRIVE = re.compile(r"/([A-Za-z])(?:/|\Z)")


class Command(NamedTuple):
    """One program with its arguments."""

    words: Words
    cwd: str | None  # None if it depends on a variable
    outputs: Words = ()  # the files that its output is redirected to
    in_script: bool = False  # it stands in the argument of `bash -c`

    def path(self, word: str) -> str | None:
        """The absolute path that one of its words names, if that can be known."""
        if os.sep == "\\" and (drive := _GIT_BASH_DRIVE.match(word)):
            word = f"{drive[1].upper()}:/{word[drive.end() :]}"
        if re.search(r"^~|[$`]", word) or not (self.cwd or os.path.isabs(word)):
            return None
        return os.path.normpath(os.path.join(self.cwd or "", word))


class _Unreadable(Exception):
    pass


@lru_cache(maxsize=32768)
def commands(line: str, cwd: str | None = None) -> tuple[Command, ...]:
    """The commands in order. `sudo npm ci` gives both itself and `npm ci`."""
    reader = _Reader(line)
    with suppress(_Unreadable):
        reader.block(cwd, 0)
    return tuple(inner for command in reader.found for inner in _unwrapped(command))


def _unwrapped(command: Command) -> Iterator[Command]:
    words = command.words
    for _ in range(_DEEPEST):
        while words and (words[0] in _KEYWORDS or _ASSIGNMENT.match(words[0])):
            words = words[1:]
        if not words:
            return
        yield command._replace(words=words)
        program, words = words[0], words[1:]
        if program in _SHELLS and words[1:] and re.fullmatch(r"-[a-z]*c", words[0]):
            yield from (one._replace(in_script=True) for one in commands(words[1], command.cwd))
        if program not in _WRAPPERS:
            return
        while words and words[0].startswith("-"):
            words = words[2 if words[0] in _WRAPPERS[program] else 1 :]
        words = words[program == "timeout" :]


class _Reader:
    def __init__(self, text: str) -> None:
        self.found: list[Command] = []
        self._text, self._at = text, 0
        self._heredocs: list[str] = []

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def block(self, cwd: str | None, depth: int) -> None:
        """Read up to the closing bracket, or to the end."""
        if depth > _DEEPEST:
            raise _Unreadable
        words: list[str] = []
        outputs: list[str] = []
        while True:
            self._take(_BLANK)
            mark = self._text[self._at : self._at + 1]
            if redirection := self._take(_REDIRECTION):
                target = self._word(cwd, depth)
                if redirection[2] in ("<<", "<<-"):
                    self._heredocs.append(target)
                elif redirection[2] in (">", ">>", ">|"):
                    outputs.append(target)
            elif mark in ("", "\n", ";", "&", "|", ")"):
                cwd = self._finish(Command(tuple(words), cwd, tuple(outputs)))
                words, outputs = [], []
                self._at += 1
                if mark in ("", ")"):
                    return
                if mark == "\n":
                    self._skip_heredocs()
            elif mark in "(<>":
                if mark == "(" and not set(words) <= {*_KEYWORDS, "time"}:
                    raise _Unreadable  # a function or an array
                self._at += 1 if mark == "(" else 2
                self.block(cwd, depth + 1)
            else:
                words.append(self._word(cwd, depth))
                if words[-1] in ("case", "function") and set(words[:-1]) <= set(_KEYWORDS):
                    raise _Unreadable

    def _finish(self, command: Command) -> str | None:
        """Record a command, and return the working directory after it."""
        if command.words:
            self.found.append(command)
        match [word for word in command.words if word not in _KEYWORDS]:
            case ["cd" | "pushd", folder] if folder != "-":
                return command.path(folder)
            case ["cd" | "pushd" | "popd", *_]:
                return None
        return command.cwd

    def _skip_heredocs(self) -> None:
        while self._heredocs:
            end = re.compile(rf"^\t*{re.escape(self._heredocs.pop(0))}\r?$", re.MULTILINE)
            if not (found := end.search(self._text, self._at)):
                raise _Unreadable
            self._at = found.end()

    def _word(self, cwd: str | None, depth: int) -> str:
        pieces, quoted, start = [], False, self._at
        while True:
            ahead = self._text[self._at : self._at + 2]
            if plain := self._take(_IN_QUOTES if quoted else _PLAIN):
                pieces.append(plain[0])
            elif ahead == "$(":
                self._at += 2
                self.block(cwd, depth + 1)
                pieces.append("$(…)")
            elif ahead.startswith("\\"):
                self._at += 2
                pieces.append(ahead[1:].strip("\n"))
            elif ahead.startswith('"'):
                self._at += 1
                quoted = not quoted
            elif not quoted and (literal := self._take(_SINGLE_QUOTED)):
                pieces.append(literal[1] or literal[2] or "")
            elif quoted or self._at == start or ahead.startswith(("'", "`", "$")):
                raise _Unreadable
            else:
                return "".join(pieces)
