"""Where a Markdown text has comments that the client removes, and imports that it follows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

# White space as JavaScript has it, which is not quite Python's.
SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
LINE_BREAK = re.compile(r"\r\n?|\n")

_IMPORT = re.compile(rf"(?<![^{SPACES}])@((?:[^{SPACES}\\]|\\ )+)(?=([^{SPACES}]{{0,255}}))")
_PATH_START = re.compile(r"~/|/.|[A-Za-z0-9._-]")
_PUNCTUATION = ".,:;!?)]}"
# The inline parser is quadratic in places, so a longer paragraph is parsed piece by piece.
_PIECE = re.compile(r".{1,8000}\Z|.{1,8000}\n|.{1,8000}\s|.{1,8000}", re.DOTALL)


class Import(Struct, frozen=True):
    """An `@path` that Claude Code follows."""

    written: str  # what follows the `@`
    path: str
    line: int
    incidental: bool = False  # found only because a list item is also scanned raw
    cut_off: str = ""  # the rest of the word, from the backslash at which the path ends


class AtSignText(Struct, frozen=True):
    """Text that holds an `@`, and the reason code for a path there that is not imported."""

    reason: str
    text: str
    line: int


class Markup(Struct):
    """The comments, imports and other `@` signs of a Markdown text."""

    comments: list[tuple[int, int]] = []  # the ranges that the client removes
    imports: list[Import] = []
    passages: list[AtSignText] = []


def has_at_sign(text: str) -> bool:
    return "@" in text or "＠" in text


def parse_markup(body: str, first_line: int) -> Markup:
    markup = Markup()
    if not has_at_sign(body) and "<!--" not in body:
        return markup
    references: dict[str, object] = {}
    tokens = _parser().parse(body, references)
    starts = [0, *(found.end() for found in LINE_BREAK.finditer(body)), len(body)]
    containers = [""]
    for token in tokens:
        if token.nesting > 0:
            containers.append(token.type)
        elif token.nesting < 0:
            containers.pop()
        if not token.map:
            continue
        line = first_line + token.map[0]
        if token.type == "html_block":
            _html(token, line, markup)
            if not token.level:
                markup.comments += _removed(body, starts[token.map[0]], starts[token.map[1]])
        elif not has_at_sign(token.content):
            continue
        elif token.type == "inline":
            in_item = containers[-2:] == ["list_item_open", "paragraph_open"]
            for piece in _PIECE.findall(token.content):
                if has_at_sign(piece):
                    _inline(piece, line, in_item, references, markup)
                line += piece.count("\n")
        else:
            line += token.type == "fence"
            markup.passages.append(AtSignText("import-in-code", token.content, line))
    return markup


@cache
def _parser() -> MarkdownIt:
    """Parses blocks only: `_inline` takes the few paragraphs that need more."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 60}).disable(["inline", "text_join", "entity"])
    parser.block.ruler.at(
        "html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]}
    )
    return parser


def _html_block(state: StateBlock, first: int, last: int, interrupting: bool) -> bool:
    """Unlike in CommonMark, indented HTML does not end a paragraph outside a list or quote."""
    from markdown_it.rules_block import html_block

    plain = state.listIndent < 0 and state.parentType != "blockquote"
    if interrupting and plain and state.sCount[first]:
        return False
    return html_block(state, first, last, interrupting)


def _comments(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := text.find("<!--", end)) >= 0 and (close := text.find("-->", start + 4)) >= 0:
        end = close + 3
        yield start, end


def without(text: str, ranges: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for pair in ranges for edge in pair), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _is_comment_block(text: str) -> bool:
    return text.lstrip(SPACES).startswith("<!--") and "-->" in text


def _removed(body: str, start: int, end: int) -> list[tuple[int, int]]:
    block = body[start:end]
    if not _is_comment_block(block):
        return []
    comments = list(_comments(block))
    if without(block, comments).strip(SPACES):
        return [(start + first, start + last) for first, last in comments]
    while body[end : end + 1] in ("\r", "\n"):
        end += 1
    return [(start, end)]


def _html(token: Token, line: int, markup: Markup) -> None:
    text = token.content
    if not has_at_sign(text):
        return
    comments = list(_comments(text))
    counted, comment_line = 0, line
    for start, end in comments:
        comment_line += text.count("\n", counted, start)
        counted = start
        markup.passages.append(AtSignText("import-in-comment", text[start:end], comment_line))
    if _is_comment_block(text):
        # What is left stands on the block's last line.
        last_line, rest = line + text.rstrip().count("\n"), without(text, comments)
        markup.imports += (
            Import(written, path, last_line, cut_off=cut_off)
            for written, path, cut_off in _imports(rest)
        )
        markup.passages.append(AtSignText("import-syntax", rest, last_line))
    elif text.lstrip().startswith("<!--"):
        markup.passages.append(AtSignText("import-in-comment", text, line))
    else:
        markup.passages.append(AtSignText("import-in-html", text, line))


def _inline(
    text: str, line: int, in_item: bool, references: dict[str, object], markup: Markup
) -> None:
    def line_of(part: str) -> int:
        return line + text.count("\n", 0, max(text.find(part), 0))

    text = text.replace("\ufeff", " ")  # It is white space to the client's parser.
    runs = [""]
    for token in _parser().inline.parse(text, _parser(), references, []):
        # A backslash that escapes nothing, as in `my\ notes.md`, does not end a run.
        if token.type == "text" or (token.type == "text_special" and token.content == token.markup):
            runs[-1] += token.content
            continue
        runs.append("")
        if has_at_sign(token.content) and token.type == "code_inline":
            markup.passages.append(
                AtSignText("import-in-code", token.content, line_of(token.content))
            )
        elif has_at_sign(token.content) and token.content.startswith("<!--"):
            passage = AtSignText("import-in-comment", token.content, line_of(token.content))
            markup.passages.append(passage)
    parsed = dict.fromkeys(found for run in runs for found in _imports(run))
    for found in dict.fromkeys(_imports(text) if in_item else ()) | parsed:
        written, path, cut_off = found
        # An earlier import may begin with the same letters.
        at = re.search(f"@{re.escape(written + cut_off)}(?![\\w/.-])", text)
        own_line = line + text.count("\n", 0, at.start()) if at else line_of(f"@{written}")
        markup.imports.append(Import(written, path, own_line, found not in parsed, cut_off))
    markup.passages.append(AtSignText("import-syntax", text, line))


def _imports(run: str) -> Iterator[tuple[str, str, str]]:
    """Each import as written, the path that the client makes of it, and what it cuts off."""
    for written, cut_off in _IMPORT.findall(run):
        path = written.partition("#")[0].replace("\\ ", " ")
        if (bare := path.rstrip(_PUNCTUATION)).lower().endswith(".md"):
            path = bare
        if _PATH_START.match(path):
            yield written, path, cut_off
