"""Markdown in which users' text stays text: no markup, link, image, mention or HTML."""

import re
from collections.abc import Collection, Iterable, Sequence

from inspector.util.formatting import escape_controls, one_line

# Forges link a mention, an issue number or an address even if it is escaped, but not in code.
_LINKED = re.compile(r"(\S*(?:@\w|#\d|://|www\.)\S*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>~&$]|^[#+=-]|#$|(?<=\d)[.)](?= |$)")


def text(words: str) -> str:
    """One line of prose, fit for a paragraph, a heading, a list item or a table's cell."""
    pieces = _LINKED.split(one_line(words))
    return "".join(
        code(piece) if index % 2 else _MARKUP.sub(r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )


def code(words: str) -> str:
    """A path, name or command within a line."""
    line = escape_controls(words).replace("\n", "\\n")
    ticks = _ticks(line, 1)
    gap = " " if line.strip(" ") and (line[0] in "` " or line[-1] in "` ") else ""
    return f"{ticks}{gap}{line}{gap}{ticks}" if line else ""


def block(lines: str, language: str = "") -> str:
    """A fenced block that nothing inside it can close."""
    fence = _ticks(lines, 3)
    body = escape_controls(lines.replace("\r\n", "\n")).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> str:
    """Cells are Markdown already: pass users' text through `text` or `code`."""
    rule = ["--:" if column in right else "---" for column in range(len(header))]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in (header, rule, *rows)
    )


def document(*paragraphs: str | None) -> str:
    """Paragraphs joined into a document. Empty paragraphs are left out."""
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _ticks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])
