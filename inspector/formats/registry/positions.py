"""The lines of a TOML file's tables and keys, which `tomllib` does not report."""

import re

from inspector.model.errors import InputError

MAX_NESTING = 64
MAX_WORD = 1000  # a bare key or a number; Python refuses to print a much longer one

KeyPath = tuple[str | int, ...]

# An unclosed string runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r'''"""(?>(?:[^"\\]++|\\.|"(?!""))*)(?:"{3,5})?'''
    r"""|'''(?>(?:[^']++|'(?!''))*)(?:'{3,5})?"""
    r"""|"(?>(?:[^"\\\n]++|\\.)*)"?|'[^'\n]*+'?"""
    r"|#[^\n]*|[\w-]+|[\[\]{}=.\n]",
    re.DOTALL,
)
_PUNCTUATION = frozenset("[]{}=.\n")


class Positions:
    """The line of each table and key in a TOML text.

    Also refuses nesting so deep that `tomllib` would take quadratic time or overflow.
    """

    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._lines: dict[KeyPath, int] = {}
        self._entries: dict[str, int] = {}
        self._table: KeyPath = ()
        statement: list[str] = []
        line, depth, dots, before = 1, 0, 0, ""
        for found in _TOKEN.finditer(text + "\n"):
            token = found[0]
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            dots = dots + (token == ".") if "." in (token, before) else 0
            if max(depth, dots) > MAX_NESTING:
                raise InputError(f"it nests deeper than the limit of {MAX_NESTING}", path, line)
            if len(token) > MAX_WORD and token[0] not in "\"'#":
                cause = f"a key or number is longer than the limit of {MAX_WORD} characters"
                raise InputError(cause, path, line)
            if token == "\n" and not depth:
                if statement[:1] == ["["]:
                    self._open_table(statement, line)
                statement = []
            elif statement[-1:] != ["="] and not token.startswith("#"):
                statement.append(token)
                if token == "=":
                    self._note((*self._table, *_names(statement)), line)
            line += token.count("\n")
            before = token

    def _open_table(self, header: list[str], line: int) -> None:
        if not (names := _names(header)):
            return
        first, *rest = names
        if header[:2] == ["[", "["] and not rest:
            self._entries[first] = self._entries.get(first, -1) + 1
        entry = (self._entries[first],) if first in self._entries else ()
        self._table = (first, *entry, *rest)
        self._note(self._table, line)

    def _note(self, keys: KeyPath, line: int) -> None:
        for length in range(1, min(len(keys), MAX_NESTING) + 1):
            self._lines.setdefault(keys[:length], line)

    def line(self, keys: KeyPath) -> int | None:
        """The line of that key or, inside an inline table, of the nearest key around it."""
        while keys and keys not in self._lines:
            keys = keys[:-1]
        return self._lines.get(keys)

    def first_holding(self, piece: str, line: int) -> int:
        """The first line from this one on that holds the piece, or else this one."""
        rest = self._text.split("\n", line - 1)[-1]
        return line + rest.count("\n", 0, max(rest.find(piece), 0))


def _names(tokens: list[str]) -> list[str]:
    return [token.strip("\"'") for token in tokens[: 2 * MAX_NESTING] if token not in _PUNCTUATION]
