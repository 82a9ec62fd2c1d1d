r"""`{{name}}` in a registry's text. `\{{` is a literal `{{`."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

NAME = re.compile(r"[\w.-]+")
_MARK = re.compile(
    r"(?P<literal>\\\{\{)|\{\{(?!\{)(?:[ \t]*(?P<name>" + NAME.pattern + r")[ \t]*\}\})?"
)
SWITCH = ("true", "false")
_LONGEST_NAME_SHOWN = 60


def unknown(what: str, name: str, known: Collection[str]) -> str:
    """The sentence for a name that is none of the known ones, with the nearest of them."""
    import difflib

    name = name[:_LONGEST_NAME_SHOWN]
    by_lower_case = {choice.lower(): choice for choice in known}
    if nearest := difflib.get_close_matches(name.lower(), by_lower_case, 1):
        return f'unknown {what} "{name}"; did you mean "{by_lower_case[nearest[0]]}"?'
    choices = ", ".join(list(known)[:25])
    return f'unknown {what} "{name}"; ' + (f"use one of {choices}" if known else "none is declared")


class TemplateError(NamedTuple):
    """A mistake in a text's `{{variables}}`."""

    cause: str
    mark: str  # as it is written
    lines_before: int


def first_fault(text: str, variables: Collection[str]) -> TemplateError | None:
    """Why the text cannot be filled in."""
    for mark in _MARK.finditer(text):
        if mark["literal"] or mark["name"] in variables:
            continue
        lines_before = text.count("\n", 0, mark.start())
        if mark["name"]:
            return TemplateError(
                unknown("variable", mark["name"], variables), mark[0], lines_before
            )
        cause = r"{{ starts no {{variable}}; write \{{ for a literal one"
        return TemplateError(cause, text[mark.start() : mark.end() + 3], lines_before)
    return None


def names_in(text: str) -> list[str]:
    return [mark["name"] for mark in _MARK.finditer(text) if mark["name"]]


def filled(text: str, values: Mapping[str, str]) -> str:
    """The text with its variables filled in, for a text without faults.

    Values are data: braces in them stay as they are.
    """
    return _MARK.sub(lambda mark: "{{" if mark["literal"] else values[mark["name"]], text)


def as_value(value: object) -> str:
    """Variables are text, spelled as TOML and `--set` spell them."""
    return str(value).lower() if isinstance(value, bool) else str(value)
