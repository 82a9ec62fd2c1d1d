"""The texts that checks on wording read, wherever they come from."""

from msgspec import Struct


class Passage(Struct, frozen=True):
    name: str
    text: str
    file: str | None = None
    line: int | None = 1  # of the text's first line in that file
    verbatim: bool = True  # False: the file's lines are not the text's, as in a TOML string

    def line_at(self, offset: int) -> int | None:
        if self.line is None or not self.verbatim:
            return self.line
        return self.line + self.text.count("\n", 0, offset)
