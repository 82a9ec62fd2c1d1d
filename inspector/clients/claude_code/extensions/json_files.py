"""JSON files, read so that what a broken one was meant to say can still be reported."""

import json
import re
from typing import Any

from msgspec import Struct

from inspector.clients.claude_code.settings import parse_json_object
from inspector.model.blocks import Json, as_list
from inspector.model.errors import InputError

# A string, which is kept, or else a comment or a comma before a closing bracket.
_NOT_STRICT = re.compile(r'("(?:\\.|[^"\\])*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.S)


class JsonFile(Struct, frozen=True):
    """A JSON file's text and object, with the error if Claude Code cannot parse it."""

    path: str | None
    text: str = ""
    data: Json = {}
    error: InputError | None = None

    @classmethod
    def parse(cls, path: str | None, text: str) -> "JsonFile":
        try:
            return cls(path, text, parse_json_object(text, path or ""))
        except InputError as error:
            try:
                # The second pass finds a comma that stood before a comment.
                strict = _NOT_STRICT.sub(r"\1", _NOT_STRICT.sub(r"\1", text))
                return cls(path, text, parse_json_object(strict, ""), error)
            except InputError:
                return cls(path, text, {}, error)

    def line_of(self, *values: str | None) -> int | None:
        """The line of the last of these strings that is found, each after the one before."""
        at = -1
        for value in filter(None, values):
            at = max(at, self.text.find(json.dumps(value, ensure_ascii=False), at + 1))
        return self.text.count("\n", 0, at) + 1 if at >= 0 else None


def strings(value: Any) -> list[str]:
    """The value if it is a string, or the strings in it if it is a list."""
    return [item for item in (value, *as_list(value)) if isinstance(item, str)]
