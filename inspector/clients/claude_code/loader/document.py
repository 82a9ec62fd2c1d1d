"""From a file's content to the text that is sent, and back to the ranges that were lost."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from inspector.clients.claude_code.loader.front_matter import Scoping, front_matter, scoping
from inspector.clients.claude_code.loader.markdown import (
    LINE_BREAK,
    SPACES,
    AtSignText,
    has_at_sign,
    parse_markup,
    without,
)
from inspector.clients.claude_code.names_and_limits import MEMORY_LENGTH, MEMORY_LINES
from inspector.model.load_result import GARBLED_LINES, Dropped, MarkedSource

LossReason = Literal["in-frontmatter", "in-comment", "memory-cut", "file-cut", "garbled"]


def trim(text: str) -> str:
    return text.strip(SPACES)


def cut(text: str, limit: int) -> str:
    """The text, cut at the last line break within `limit` UTF-16 units, or at the limit if there is
    none.
    """
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * limit:
        return text
    head = units[: 2 * limit].decode("utf-16-le", "ignore")
    last_break = text.rfind("\n", 0, len(head) + 1)
    return text[:last_break] if last_break > 0 else head


def cut_memory(text: str) -> str:
    return cut("\n".join(text.split("\n", MEMORY_LINES)[:MEMORY_LINES]), MEMORY_LENGTH)


class Document:
    """One file's text: what is sent of it, what it imports and what is lost."""

    def __init__(self, source: str, garbled: bool = False, intended: str | None = None) -> None:
        self.source = source
        self._garbled = garbled
        self._intended = intended
        found = front_matter(source)
        self._body = found.end() if found else 0
        body = source[self._body :]
        markup = parse_markup(body, source.count("\n", 0, self._body) + 1)
        self._comments = markup.comments
        self.imports = markup.imports
        self.passages = markup.passages
        if has_at_sign(head := source[: self._body]):
            self.passages.append(AtSignText("import-in-comment", head, 1))
        # Untrimmed and uncut.
        self.text = LINE_BREAK.sub("\n", without(body, self._comments)) if self._comments else body

    @classmethod
    def decode(cls, content: bytes) -> "Document":
        """Decode a file, always as UTF-8, like the client."""
        source = content.decode(errors="replace")
        garbled = "\0" in source or source.count("\ufffd") > content.count("\ufffd".encode())
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return cls(source, garbled, content.decode("utf-16", "replace") if wide else None)

    @cached_property
    def scoping(self) -> Scoping:
        return scoping(self.source)

    def marked(
        self, path: str, kept: int | None = None, loss: LossReason = "file-cut"
    ) -> MarkedSource:
        """The source with its lost ranges.

        `kept` is the offset in `text` at which the client cuts it.
        """
        ranges: list[tuple[int, int, LossReason]] = []
        if self._body:
            ranges.append((0, self._body, "in-frontmatter"))
        ranges += ((self._body + a, self._body + b, "in-comment") for a, b in self._comments)
        if kept is not None and trim(self.text[kept:]):
            kept += self.text.startswith("\n", kept)
            ranges.append((self._source_offset(kept), len(self.source), loss))
        if self._garbled:
            ranges += ((*run.span(), "garbled") for run in GARBLED_LINES.finditer(self.source))
        return MarkedSource(path, self.source, tuple(self._numbered(ranges)), self._intended)

    def _source_offset(self, offset: int) -> int:
        """Where an offset in `text` lies in `source`."""
        if not self._comments:
            return self._body + offset
        body = self.source[self._body :]
        kept = without(body, self._comments)
        for line_break in re.finditer("\r\n", kept):
            if line_break.start() >= offset:
                break
            offset += 1
        for start, end in self._comments:
            if start > offset:
                break
            offset += end - start
        return self._body + offset

    def _numbered(self, ranges: list[tuple[int, int, LossReason]]) -> Iterator[Dropped]:
        counted, line = 0, 1
        for start, end, loss in sorted(ranges):
            line += self.source.count("\n", counted, start)
            counted = start
            yield Dropped(
                loss, start, end, line, line + self.source[start:end].rstrip().count("\n")
            )
