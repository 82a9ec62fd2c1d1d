"""The `paths:` of a rule, read as forgivingly as the client reads them, and no more so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from yaml import Node

FRONT_MATTER = re.compile(r"\ufeff?---\s*\n(.*?)---\s*\n?", re.DOTALL)

_SCOPING_KEY = re.compile(r"""^\W{0,9}(paths?|globs?|applyTo)["']?[ \t]*:(.*)""", re.I | re.M)
_PLAIN_PAIR = re.compile(r"^([a-zA-Z_-]+):[ \t]+([^\r\n]+)(\r?)$", re.MULTILINE)
_FIELD = re.compile(r"""\s*["']?[\w-]+["']?\s*:""")
_YAML_LINE = re.compile(rf"{_FIELD.pattern}|[\s#\]}}-]")
_INDICATOR = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_UNREPAIRED_WITH_CRLF = re.compile(r"""^[&|>!"']|^\[.*[^\]]$| #""")
_BRACES = re.compile(r"([^{]*)\{([^}]+)\}(.*)")
# By YAML 1.2, in which dates and words like `on` are strings.
_NO_STRING = re.compile(
    r"|~|null|Null|NULL|true|True|TRUE|false|False|FALSE|0o[0-7]+|0x[0-9a-fA-F]+"
    r"|[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?"
)
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_MOST_PATTERNS = 1000
_LONGEST_PATTERN = 4096
_DEEPEST_YAML = 100


class Scoping(Struct, frozen=True):
    """The `paths:` patterns of a rule, or why it has none."""

    patterns: tuple[str, ...] = ()  # none: the rule is always on
    # Why a rule that looks scoped is always on.
    fault: Literal["yaml", "key", "value", "place", "breaks"] | None = None
    key: str = "paths"
    line: int = 1  # of the key
    written: tuple[tuple[str, ...], ...] = ()  # `patterns`, by the one whose braces gave them


def front_matter(source: str) -> re.Match[str] | None:
    # Without a closing mark the expression would try each blank line in turn.
    return FRONT_MATTER.match(source) if source.find("---", 4) >= 0 else None


def scoping(source: str) -> Scoping:
    found = front_matter(source)
    if not found:
        return _misplaced(source[:1000])
    keys = list(_SCOPING_KEY.finditer(found[1]))
    if not keys and "paths" not in found[1]:
        return Scoping()
    key = next((key for key in keys if key[1] == "paths"), keys[0] if keys else None)
    name, line = "paths", 1
    if key:
        name, line = key[1], source.count("\n", 0, found.start(1) + key.start(1)) + 1

    fields = forgiven_fields(found[1])
    if fields is None:
        return Scoping((), "yaml" if key else None, name, line)
    if "paths" not in fields:
        always = "alwaysApply" in fields and fields["alwaysApply"].value == "true"
        meant = (
            name in fields
            and not always
            and not _selects_all(_flat(_patterns(_strings(fields[name]))))
        )
        return Scoping((), "key" if meant else None, name, line)
    return _scoped(_patterns(_strings(fields["paths"])), line)


def _scoped(written: tuple[tuple[str, ...], ...], line: int) -> Scoping:
    patterns = _flat(written)
    if _selects_all(patterns):
        return Scoping((), None if patterns else "value", line=line)
    return Scoping(patterns, line=line, written=written)


def swallowed(source: str, path: str) -> tuple[Literal["text", "early"], int] | None:
    """How front matter takes more than its author meant, and the last line that it takes."""
    if not (found := front_matter(source)):
        return None
    last_line = source.count("\n", 0, found.end(1)) + 1
    lines = [line for line in found[1].splitlines() if line.strip()]
    is_fields = any(map(_FIELD.match, lines)) and all(map(_YAML_LINE.match, lines))
    if lines and (not is_fields or path.endswith((".yaml", ".yml"))):
        return "text", last_line
    return ("early", last_line) if found[1].rpartition("\n")[2].strip() else None


def text_fields(source: str) -> dict[str, str]:
    """The front matter's top-level scalars."""
    found = front_matter(source)
    fields = (forgiven_fields(found[1]) if found else None) or {}
    return {key: node.value for key, node in fields.items() if isinstance(node.value, str)}


def forgiven_fields(text: str) -> dict[str, Node] | None:
    """The top-level fields, after the repairs that Claude Code tries. None for broken YAML."""
    fields = strict_fields(text)
    return strict_fields(_repaired(text)) if fields is None else fields


def _selects_all(patterns: tuple[str, ...]) -> bool:
    return set(patterns) <= {"**", "**/**"}


def _misplaced(head: str) -> Scoping:
    """Front matter that is unclosed, has something before it, or has no line feeds."""
    if re.match(r"\ufeff?---\r(?!\n)", head) and "\rpaths:" in head:
        return Scoping((), "breaks")
    opening = re.search(r"^\ufeff? *---\s*\n(?:[\w-]+:.*\n){0,5}?(?=paths:)", head, re.MULTILINE)
    if not opening or "```" in head[: opening.start()]:
        return Scoping()
    return Scoping((), "place", "paths", head.count("\n", 0, opening.end()) + 1)


def strict_fields(text: str) -> dict[str, Node] | None:
    """The top-level fields as written, or None for broken YAML.

    Only nodes are built, so no tag or alias can cost anything.
    """
    import yaml

    text = _UNPRINTABLE.sub("?", text).replace("-\t", "- ").replace(":\t", ": ")
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        # libyaml's composer recurses without a limit, so the depth is measured first.
        depth = 0
        for event in yaml.parse(text, loader) if len(text) > _DEEPEST_YAML else ():
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                return None
        root = yaml.compose(text, loader)
    except (yaml.YAMLError, ValueError):
        return None
    if not isinstance(root, yaml.MappingNode):
        return None
    fields = {key.value: value for key, value in root.value if isinstance(key.value, str)}
    lines = text.split("\n")
    for value in fields.values():
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if any(item.tag.startswith("!*") for item in items):
            return None  # An unquoted `!**/x` is a tag to PyYAML, and an error to the client.
        # PyYAML lets a quoted text go on in the first column; YAML and the client do not.
        continued = lines[value.start_mark.line + 1 : value.end_mark.line + 1]
        if getattr(value, "style", None) in ("'", '"') and any(at[:1].strip() for at in continued):
            return None
    return fields


def _repaired(text: str) -> str:
    def quoted(pair: re.Match[str]) -> str:
        key, value, carriage_return = pair.groups()
        if carriage_return and _UNREPAIRED_WITH_CRLF.search(value):
            return pair[0]
        if not _INDICATOR.search(value) or (value[0] in "\"'" and value[0] == value[-1]):
            return pair[0]
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        return f'{key}: "{escaped}"'

    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), _PLAIN_PAIR.sub(quoted, text))


def _flat(groups: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    return tuple(pattern for group in groups for pattern in group)


def _patterns(texts: Iterable[str]) -> tuple[tuple[str, ...], ...]:
    groups = (
        tuple(pattern for pattern in _expanded(part) if pattern.removesuffix("/**"))
        for text in dict.fromkeys(texts)
        for part in _parts(text)
    )
    return tuple(filter(None, groups))


def _strings(root: Node) -> Iterator[str]:
    """Of a scalar, or of lists within lists. An alias is followed once."""
    pending, seen = [root], set()
    while pending:
        if id(node := pending.pop()) in seen:
            continue
        seen.add(id(node))
        if node.tag.endswith(":seq") and isinstance(node.value, list):
            pending += (item for item in reversed(node.value) if not isinstance(item, tuple))
        elif isinstance(node.value, str) and (
            getattr(node, "style", None) or not _NO_STRING.fullmatch(node.value)
        ):
            yield node.value


def _parts(text: str) -> list[str]:
    """Split at the commas outside braces."""
    parts, start, depth = [], 0, 0
    for mark in re.finditer("[{},]", text):
        depth += {"{": 1, "}": -1, ",": 0}[mark[0]]
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*parts, text[start:])]


def _expanded(pattern: str) -> list[str]:
    """With its braces expanded, unless that would give too many patterns."""
    done: list[str] = []
    pending = [pattern]
    for _ in range(2 * _MOST_PATTERNS):
        if not pending:
            return done
        if braces := _BRACES.fullmatch(current := pending.pop()):
            before, choices, after = braces.groups()
            if (
                len(pending) + choices.count(",") > _MOST_PATTERNS
                or len(current) > _LONGEST_PATTERN
            ):
                break
            pending += [before + choice.strip() + after for choice in choices.split(",")[::-1]]
        else:
            done.append(current)
    return [pattern]
