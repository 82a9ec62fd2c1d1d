"""An instruction file as paragraphs, list items and table cells, each with what stands above it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block"])
_SENTENCE_END = re.compile(
    r"`[^`]*`|\"[^\"]*\"|“[^”]*”|\b(?:e\.g|i\.e)\.|(?P<end>[.!?][*_]*\s+|\n(?=[A-Z❌✅*]))"
)


class Block(NamedTuple):
    """A run of text, with its line breaks."""

    line: int
    text: str
    headings: tuple[str, ...]  # outermost first, then the lines that lead into its lists
    label: str = ""  # what it is listed under: a heading, a lead-in or a column's title
    beside: str = ""  # the other cells of its row
    is_code: bool = False
    is_quoted: bool = False

    def sentences(self) -> Iterator[tuple[int, int, str]]:
        """Each sentence on one line, with the numbers of its first and last lines."""
        start = 0
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text) if found["end"]]
        for end in (*ends, len(self.text)):
            if sentence := " ".join(self.text[start:end].split()):
                first = self.line + self.text.count("\n", 0, start)
                yield first, first + self.text[start:end].rstrip().count("\n"), sentence
            start = end


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    headings: dict[str, str] = {}
    leads: list[str] = []
    titles: list[str] = []
    cells: list[str] = []
    last, quotes = "", 0
    tokens = _MARKDOWN.parse(text.removeprefix("\ufeff"))
    for before, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        line, above = token.map[0] + 1 if token.map else 0, (*headings.values(), *leads)
        if token.type.startswith("blockquote"):
            quotes += token.nesting
        elif token.type.endswith("list_open"):
            is_lead = leads or last.rstrip("*_ ").endswith(":") or last.startswith("**")
            leads.append(last if is_lead else "")
        elif token.type.endswith("list_close"):
            leads.pop()
            last = ""
        elif token.type in ("fence", "code_block"):
            found.append(Block(line, token.content, above, is_code=True))
        elif token.type == "table_open":
            titles = []
        elif token.type == "tr_open":
            cells, row_line = [], line
        elif token.type == "tr_close":
            for title, cell in zip(titles, cells, strict=False):
                beside = " | ".join(other for other in cells if other != cell)
                found.append(Block(row_line, cell, above, title, beside))
        elif token.type != "inline":
            continue
        elif before.type == "heading_open":
            headings = {tag: one for tag, one in headings.items() if tag < before.tag}
            headings[before.tag], last = token.content, ""
        elif before.tag in ("th", "td"):
            (titles if before.tag == "th" else cells).append(token.content)
        else:
            label = leads[-1] or next(reversed(headings.values()), "") if leads else ""
            # "> **Warning:** …" is the author's own voice, unlike other quotations.
            is_quoted = bool(quotes) and not re.match(r"\*\*|\[!|⚠|[A-Z]{4}", token.content)
            # A paragraph such as "In production:" also governs the one after it.
            lead = (last,) if not leads and last.endswith(":") else ()
            found.append(Block(line, token.content, above + lead, label, is_quoted=is_quoted))
            last = token.content
    return found
