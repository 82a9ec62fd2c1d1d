"""Taking typed values from a TOML table, with errors that name the key and its line."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from typing import Any, TypeVar, get_args

from inspector.formats.registry.positions import KeyPath, Positions
from inspector.formats.registry.template import as_value, unknown
from inspector.model.errors import InputError

T = TypeVar("T")

_TYPE_NAMES = {str: "text in quotes", bool: "true or false", int: "a whole number", dict: "a table"}
_SYNTAX_ERROR = re.compile(r"(.*?)(?: \(at (?:line (\d+), column \d+|end of document)\))?", re.S)
# What pasting and other editors leave in a line.
_HINTS = (
    (r"\r", "save it with LF or CRLF line ends"),
    (r"^```", "remove the Markdown fence"),
    (r"^[^\"'#]*[“”‘’]", "use straight quotes"),
    (r"^[^\"'#]*[\xa0\u3000]", "this line contains a no-break or wide space"),
)


class _Decimal(float):
    """Keeps its spelling, since `python = 3.10` does not mean 3.1."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return self._written


class Table:
    """A TOML table from which typed values are taken."""

    def __init__(
        self, values: dict[str, Any], path: str, positions: Positions, keys: KeyPath = ()
    ) -> None:
        self.values = values
        self._path = path
        self._positions = positions
        self._keys = keys

    @classmethod
    def parse(cls, text: str, path: str) -> Table:
        positions = Positions(text, path)
        try:
            return cls(tomllib.loads(text, parse_float=_Decimal), path, positions)
        except ValueError as error:
            found = _SYNTAX_ERROR.fullmatch(str(error))
            assert found  # Every part of the pattern is optional.
            line = int(found[2]) if found[2] else text.rstrip().count("\n") + 1
            written = "".join(text.split("\n")[line - 1 : line])
            hint = next((f"; {hint}" for mark, hint in _HINTS if re.search(mark, written)), "")
            if "Unescaped '\\'" in found[1]:
                hint = "; double the backslash, or put the text in single quotes"
            raise InputError(f"it is not valid TOML: {found[1]}{hint}", path, line) from error

    def line(self, *keys: str) -> int | None:
        return self._positions.line((*self._keys, *keys))

    def error(self, cause: str, *keys: str, at: str = "") -> InputError:
        """An error that names a key and its line.

        `at` is the part of the key's value that is at fault.
        """
        line = self.line(*keys)
        return InputError(cause, self._path, line and self._positions.first_holding(at, line))

    def only(self, known: Collection[str], what: str = "key") -> None:
        for key in self.values:
            if key not in known:
                raise self.error(unknown(what, key, known), key)

    def get(self, key: str, kind: type[T]) -> T | None:
        value: T | None = self.values.get(key)
        if value is not None and type(value) is not kind:
            raise self.error(f"{key} must be {_TYPE_NAMES[kind]}", key)
        return value

    def flag(self, key: str) -> bool:
        return bool(self.get(key, bool))

    def choice(self, key: str, literal: Any) -> Any:
        """One of the values of a `Literal` type, or None."""
        value = self.get(key, str)
        if value is not None and value not in get_args(literal):
            raise self.error(unknown(f"{key} value", value, get_args(literal)), key)
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """A single text stands for a list of one."""
        values = _as_list(self.values.get(key, []))
        if not all(isinstance(value, str) and value.strip() for value in values):
            raise self.error(f"{key} must be text that is not blank, or a list of such", key)
        return tuple(values)

    def scalar(self, key: str) -> str:
        return self._spelled(key, self.values[key])

    def scalars(self, key: str) -> tuple[str, ...]:
        return tuple(self._spelled(key, value) for value in _as_list(self.values[key]))

    def _spelled(self, key: str, value: object) -> str:
        if isinstance(value, list | dict):
            raise self.error(f"{key} must be text, a number, true or false", key)
        return as_value(value)

    def table(self, key: str) -> Table:
        return self._inner(self.get(key, dict) or {}, key)

    def tables(self, key: str) -> list[Table]:
        entries = self.values.get(key, [])
        if not isinstance(entries, list) or not all(isinstance(one, dict) for one in entries):
            raise self.error(f"start each {key} with [[{key}]], in double brackets", key)
        return [self._inner(entry, key, index) for index, entry in enumerate(entries)]

    def _inner(self, values: dict[str, Any], *keys: str | int) -> Table:
        return Table(values, self._path, self._positions, (*self._keys, *keys))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
