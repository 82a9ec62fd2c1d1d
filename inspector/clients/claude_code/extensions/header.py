"""The front matter of a skill, command, subagent or output style, and how to repair it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from inspector.clients.claude_code.extensions.json_files import strings
from inspector.clients.claude_code.loader.front_matter import (
    forgiven_fields,
    front_matter,
    strict_fields,
)
from inspector.clients.claude_code.settings import is_off, is_on
from inspector.model.extensions import Cause
from inspector.model.fixes import ConvertToUtf8, Edit, ReplaceText

if TYPE_CHECKING:
    from yaml import Node

_OPENING = re.compile(r"^\ufeff?[ \t]*---[ \t]*\n(?=[\w-]+:)", re.MULTILINE)
_KEY = re.compile(r"(?!user:|assistant:)[a-z][\w-]*:")
_DESCRIPTION = re.compile(r"^description:[ \t]*(.*)", re.MULTILINE)
_LIST_ITEM = re.compile(r"(\s*-\s+)(.+)")
# A key with its value, which may go on over further lines, or else an inline or a fenced command.
_GRANTS = re.compile(
    r"""(?:^|(?<=[{,]))[ \t]*+["']?(?:hooks|allowed-tools|permissionMode|mcpServers)["']?[ \t]*:"""
    r".*(?:\n(?:[ \t]|- ).*)*|!`[^`\n]+`|```![^`]*",
    re.MULTILINE,
)
_NAME = re.compile(r"[^\s,(]+(?:\([^()]*\))?")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_MOST_VALUES = 5000  # aliases can make a short text stand for billions
_DEEPEST_VALUE = 8
_MOST_ENTRIES = 100


class Header(Struct, frozen=True):
    """A file's front matter as Claude Code reads it, and the text that follows."""

    source: str = ""
    body: str = ""
    fields: dict[str, Any] = {}
    fault: Cause | None = None  # why every field is lost
    early_end: Cause | None = None  # why the description is shorter than it was written

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return "" if value is None or isinstance(value, list | dict) else str(value).strip()

    def is_collection(self, key: str) -> bool:
        return isinstance(self.fields.get(key), list | dict)

    def is_on(self, key: str) -> bool:
        return is_on(self.text(key))

    def is_off(self, key: str) -> bool:
        return is_off(self.text(key))

    def names(self, key: str) -> list[str]:
        """The items of a list, or of a text with commas or spaces outside parentheses."""
        return _NAME.findall(" ".join(strings(self.fields.get(key))))

    @property
    def grants(self) -> str | None:
        """The fields and commands by which the file runs or allows something, or is meant to."""
        source = self.source.replace("\0", "")  # which makes UTF-16 legible
        found = dict.fromkeys(" ".join(one.split()) for one in _GRANTS.findall(source))
        return "; ".join(found) or None


def read_header(path: str, content: bytes) -> Header:
    written = content.decode(errors="replace")
    source = written.replace("\r\n", "\n")
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return Header(source, source, fault=_fault("encoding", 1, ConvertToUtf8(path)))
    if not (found := front_matter(written)):
        return Header(source, source, fault=_misplaced(path, source))
    body, head = written[found.end() :], found[1].replace("\r\n", "\n")
    fields = _fields(found[1])
    if fields is None:
        is_blank = all(line.lstrip()[:1] in ("", "#") for line in head.split("\n"))
        line = written.count("\n", 0, found.start(1)) + 1
        return Header(source, body, fault=None if is_blank else _broken(path, head, line))
    return Header(source, body, fields, None, _early_end(path, source, head, fields))


@lru_cache(maxsize=2048)  # Each edit, and each proof of a fix, reads every skill again.
def _fields(head: str) -> dict[str, Any] | None:
    nodes, budget = forgiven_fields(head), count()
    return None if nodes is None else {key: _plain(node, budget, 0) for key, node in nodes.items()}


def _plain(node: Node, budget: Iterator[int], depth: int) -> Any:
    if isinstance(node.value, str):
        if getattr(node, "style", None):
            return node.value
        if node.value in ("", "~", "null"):
            return None
        return float(node.value) if depth and _NUMBER.fullmatch(node.value) else node.value
    if depth > _DEEPEST_VALUE:
        return None
    items = [item for item in node.value[:_MOST_VALUES] if next(budget) < _MOST_VALUES]
    if node.tag.endswith(":map") or any(isinstance(item, tuple) for item in items):
        pairs = ((key.value, value) for key, value in items if isinstance(key.value, str))
        return {key: _plain(value, budget, depth + 1) for key, value in pairs}
    return [_plain(item, budget, depth + 1) for item in items]


def _fault(variant: str, line: int, *edits: Edit) -> Cause:
    return Cause("bad-frontmatter", variant, line=line, edits=edits)


def _misplaced(path: str, source: str) -> Cause | None:
    """The fault of front matter that is not first in its file, or is never closed."""
    opening = _OPENING.search(source[:1000])
    if not opening or "```" in source[: opening.start()]:
        return None
    before = source[: source.index("---", opening.start())].removeprefix("\ufeff")
    if not before:
        return _fault("unclosed", 1)
    line = before.count("\n") + 1
    if not before.strip():
        return _fault("blank", line, ReplaceText(path, f"{before}---", "---"))
    return _fault("late", line) if source.startswith(("name:", "desc"), opening.end()) else None


def _broken(path: str, head: str, line: int) -> Cause:
    if head.rpartition("\n")[2].strip():
        return _fault("dashes", line + head.count("\n"))
    entries = _entries(head)[:_MOST_ENTRIES]
    # Claude Code's repair breaks a value such as `description: >`. Beside one, nothing is forgiven.
    forgiven = "\n".join(entry for _, entry in entries if forgiven_fields(entry) is not None)
    read = strict_fields if forgiven and forgiven_fields(forgiven) is None else forgiven_fields
    broken = [
        (line + offset, entry)
        for offset, entry in entries
        if _KEY.match(entry) and read(entry) is None
    ]
    if not broken:
        return _fault("", line)
    # From the end, since a repair may add a line.
    edits = tuple(ReplaceText(path, entry, _quoted(entry), at) for at, entry in reversed(broken))
    at, entry = broken[0]
    return Cause("bad-frontmatter", "value", entry.partition(":")[0], line=at, edits=edits)


def _entries(head: str) -> list[tuple[int, str]]:
    """Each top-level key with its value as the author meant it, and the offset of its line."""
    entries: list[tuple[int, list[str]]] = []
    in_example = False
    for offset, line in enumerate(head.split("\n")):
        if not entries or (_KEY.match(line) and not in_example):
            entries.append((offset, []))
        entries[-1][1].append(line)
        if "example>" in line:
            in_example = line.rfind("<example>") > line.rfind("</example>")
    return [(offset, "\n".join(lines).rstrip()) for offset, lines in entries]


def _quoted(entry: str) -> str:
    key, _, value = entry.partition(":")
    first, *rest = value.split("\n")
    items = [found for line in rest if (found := _LIST_ITEM.fullmatch(line))]
    if rest and len(items) == len(rest) and not first.strip():
        return "\n".join([f"{key}:", *(item[1] + _string(item[2]) for item in items)])
    if not rest:
        return f"{key}: {_string(first)}"
    lines = rest if first.strip() in ("", "|", "|-", ">", ">-") else [first, *rest]
    return "\n".join([f"{key}: |-", *(f"  {line.strip()}".rstrip() for line in lines)])


def _string(value: str) -> str:
    """A one-line value in quotes, without those that its author began it with."""
    value = value.strip()
    mark = value[:1]
    if mark in ("'", '"') and (value.endswith(mark) or value.count(mark) == 1):
        value = value[1:].removesuffix(mark)
    return json.dumps(value, ensure_ascii=False)


def _early_end(path: str, source: str, head: str, fields: dict[str, Any]) -> Cause | None:
    found, read = _DESCRIPTION.search(source), fields.get("description")
    if not found or not isinstance(read, str) or found[1].startswith(tuple("\"'|>")):
        return None
    written, line = found[1].strip(), source.count("\n", 0, found.start()) + 1
    if written in read:
        return None
    if "---" in written and not head.endswith("\n"):
        edit = ReplaceText(path, written, re.sub("-{3,}", "—", written), line)
        return Cause("description-stops-early", "dashes", line=line, edits=(edit,))
    if " #" not in written:
        return None
    variant = "comment" if written[written.index(" #") :].startswith(" # ") else ""
    edit = ReplaceText(path, written, _string(written), line)
    return Cause("description-stops-early", variant, line=line, edits=(edit,))
