"""The texts that checks on wording read, wherever they come from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

ITEM = re.compile(r"[ \t>]*(?:[-*+•]|\d{1,3}[.)])[ \t]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z*_])|(?<=[。！？])(?!$)")


class Passage(Struct, frozen=True):
    """A text to check, with the file and line that it comes from."""

    name: str
    text: str
    file: str | None = None
    line: int | None = 1  # of the text's first line in that file
    verbatim: bool = True  # False: the file's lines are not the text's, as in a TOML string

    def line_after(self, lines: int) -> int | None:
        """The file's line that lies this many below the text's first."""
        return self.line + lines if self.line and self.verbatim else self.line

    def place(self, line: int | None) -> str:
        return f"{self.name}, line {line}" if line and self.verbatim else self.name


class Statement(NamedTuple):
    """A paragraph or list item, unwrapped."""

    lines_before: int
    text: str
    heading: str  # the last one above it, or the last paragraph that ends in a colon
    line_count: int

    def sentences(self) -> list[str]:
        return _SENTENCE_END.split(self.text)


def statements(text: str) -> Iterator[Statement]:
    """The prose of a Markdown text: no code, table, heading or line of markup."""
    lines: list[str] = []
    start, fenced, heading = 0, False, ""
    for index, line in enumerate([*text.split("\n"), ""]):
        line = line.strip()
        item, fence = ITEM.match(line), line.startswith(("```", "~~~"))
        if lines and (item or fence or not line or line[0] in "#|<"):
            unwrapped, lines = " ".join(lines).replace("**", ""), []
            yield Statement(start, unwrapped, heading, index - start)
            if unwrapped.endswith(":"):
                heading = unwrapped
        fenced ^= fence
        if fenced or fence or not line or line[0] in "|<":
            continue
        if line[0] == "#":
            heading = line
        else:
            start = start if lines else index
            lines.append(line[item.end() :] if item else line)
