"""A text cut into rows that Qt can lay out, and the way back to the text's own offsets."""

import re
from array import array
from bisect import bisect_right

# Qt takes seconds to wrap one very long line.
_ROW = re.compile(r"([^\n]{0,2000})(\n?)")
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0\ufdd1]"
)
_CONTROL_PICTURES = 0x2400
_BATCH_ROWS = 600
_BATCH_CHARACTERS = 60_000


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _visible(found: re.Match[str]) -> str:
    """One character for one, so that offsets hold."""
    code = ord(found[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\ufffd"


class TextRows:
    """Rows are cut a batch at a time, so that a large text never holds up the window."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text = text
        self.starts = array("q")
        self.lines = array("q")  # the line that each row is part of
        self.done = False
        self.reached = 0
        self._line = first_line

    def take(self) -> str:
        """The next rows as they are shown, joined by line feeds."""
        rows: list[str] = []
        stop = self.reached + _BATCH_CHARACTERS
        while not self.done and len(rows) < _BATCH_ROWS and self.reached < stop:
            found = _ROW.match(self.text, self.reached)
            assert found
            self.starts.append(self.reached)
            self.lines.append(self._line)
            rows.append(found[1].removesuffix("\r") if found[2] else found[1])
            self.reached = found.end()
            self._line += bool(found[2])
            self.done = self.reached == len(self.text) and not found[2]
        return _HIDDEN.sub(_visible, "\n".join(rows))

    def begins_line(self, row: int) -> bool:
        return row == 0 or self.lines[row] != self.lines[row - 1]

    def span(self, row: int) -> tuple[int, int]:
        """The offsets of a row, with its line feed."""
        return self.starts[row], self.starts[row + 1] if row + 1 < len(
            self.starts
        ) else self.reached

    def row_at(self, offset: int) -> int:
        return max(bisect_right(self.starts, offset) - 1, 0)

    def column(self, row: int, offset: int) -> int:
        """Where an offset lies in a row, in Qt's UTF-16 units."""
        start, end = self.span(row)
        return utf16_length(_HIDDEN.sub(_visible, self.text[start : min(max(offset, start), end)]))

    def offset(self, row: int, column: int) -> int:
        start, end = self.span(row)
        units = _HIDDEN.sub(_visible, self.text[start:end]).encode("utf-16-le")[: column * 2]
        return start + len(units.decode("utf-16-le", "ignore"))
