"""Reading and validating a section registry. No file that it names is opened here."""

import json
import os
import re
from collections.abc import Callable, Collection

from inspector.formats.registry.tables import Table
from inspector.formats.registry.template import NAME, first_fault, unknown
from inspector.formats.registry.types import (
    DEFAULT_MAX_TOKENS,
    Caching,
    Condition,
    MatchTier,
    Registry,
    Section,
    SectionPlace,
    TextProvider,
    Tool,
    Ttl,
    Variables,
)
from inspector.model.blocks import Json
from inspector.model.parts import ChangeRate, LayerKind
from inspector.util.storage import MIB, read_text

MAX_BYTES = 4 * MIB
MAX_ENTRIES = {"tool": 1000, "section": 1000, "turn": 200}
MAX_VARIABLES = 500

_SWITCHES = ("cache_messages", "dynamic_to_user")
_SETTINGS = ("model", "max_tokens", *_SWITCHES)
TOP_KEYS = ("format", *_SETTINGS, "variables", "tool", "section", "turn")
TOOL_KEYS = tuple(key for key in Tool.__struct_fields__ if key != "line")
SECTION_KEYS = tuple(key for key in Section.__struct_fields__ if key != "line")
_SOURCES = ("text", "file", "provider")


def load_registry(
    path: str, *, allow_outside: bool = False, read: Callable[[str, int], str] = read_text
) -> Registry:
    """Read and validate a registry.

    `allow_outside` lets the files that it names lie outside its folder, once they are read.
    """
    path = os.path.abspath(path)
    top = Table.parse(read(path, MAX_BYTES), path)
    if (number := top.get("format", int)) not in (None, 1):
        cause = f"it has format {number}, and this release reads format 1; upgrade Prompt Inspector"
        raise top.error(cause, "format")
    top.only(TOP_KEYS)
    variables = _declared(top.table("variables"))
    entries = _entries(top, "section", SECTION_KEYS)
    sections = tuple(_section(entry, variables) for entry in entries)
    _check_conflicts(entries, sections)
    max_tokens = top.get("max_tokens", int)
    if max_tokens is not None and max_tokens < 1:
        raise top.error("max_tokens must be at least 1", "max_tokens")
    return Registry(
        path=path,
        allow_outside=allow_outside,
        model=top.get("model", str),
        max_tokens=max_tokens or DEFAULT_MAX_TOKENS,
        variables=variables,
        tools=tuple(_tool(entry, variables) for entry in _entries(top, "tool", TOOL_KEYS)),
        sections=sections,
        turns=tuple(_turn(entry, variables) for entry in _entries(top, "turn", ("set",))),
        cache_messages=_caching(top, "cache_messages"),
        dynamic_to_user=top.flag("dynamic_to_user"),
    )


def _entries(top: Table, key: str, known: Collection[str]) -> list[Table]:
    entries = top.tables(key)
    if len(entries) > (limit := MAX_ENTRIES[key]):
        raise entries[limit].error(f"more [[{key}]] entries than the limit of {limit}")
    for entry in entries:
        _refuse_misplaced(entry, _SETTINGS)
        entry.only(known)
    return entries


def _refuse_misplaced(table: Table, settings: Collection[str]) -> None:
    """TOML files a key under the last header above it, whatever its author meant."""
    for key in settings:
        if key in table.values:
            raise table.error(f"{key} is a top-level key; move it above the first [header]", key)


def _declared(table: Table) -> Variables:
    _refuse_misplaced(table, _SWITCHES)
    if len(table.values) > MAX_VARIABLES:
        raise table.error(f"more variables than the limit of {MAX_VARIABLES}")
    for name in table.values:
        if not NAME.fullmatch(name):
            raise table.error(
                f'variable "{name}" may contain only letters, digits, _ . and -', name
            )
    return {name: table.scalar(name) for name in table.values}


def _turn(entry: Table, variables: Variables) -> Variables:
    table = entry.table("set")
    table.only(variables, "variable")
    return {name: table.scalar(name) for name in table.values}


def _condition(entry: Table, variables: Variables) -> Condition:
    table = entry.table("when")
    table.only(variables, "variable")
    for name, values in table.values.items():
        if values == []:
            raise table.error(f"when gives no value for {name}, so it could never be true", name)
    return {name: table.scalars(name) for name in table.values}


def _caching(entry: Table, key: str) -> Caching | None:
    value = entry.values.get(key, False)
    if isinstance(value, bool):
        return Caching(entry.line(key)) if value else None
    if not isinstance(value, dict):
        raise entry.error(f'{key} must be true, false or a table such as {{ ttl = "1h" }}', key)
    table = entry.table(key)
    table.only(("ttl", "scope"))
    return Caching(table.line(), table.choice("ttl", Ttl) or "5m", table.get("scope", str))


def _name(entry: Table, what: str) -> str:
    name = entry.get("name", str)
    if not name or name.isspace():
        raise entry.error(f"this {what} has no name")
    return name


def _template(entry: Table, key: str, variables: Variables) -> str | None:
    text = entry.get(key, str)
    if text and (fault := first_fault(text, variables)):
        raise entry.error(fault.cause, key, at=fault.mark)
    return text


def _tool(entry: Table, variables: Variables) -> Tool:
    tool = Tool(
        name=_name(entry, "tool"),
        line=entry.line(),
        description=_template(entry, "description", variables),
        input_schema=_schema(entry),
        guide=_template(entry, "guide", variables),
        when=_condition(entry, variables),
        deferred=entry.flag("deferred"),
        breakpoint=_caching(entry, "breakpoint"),
    )
    if tool.deferred and tool.breakpoint:
        cause = "a deferred tool is outside the cached prefix, so it cannot carry a breakpoint"
        raise entry.error(cause, "breakpoint")
    return tool


def _schema(entry: Table) -> Json:
    written = entry.get("input_schema", dict) or {"type": "object"}
    try:
        schema: Json = json.loads(json.dumps(written, allow_nan=False))
    except (TypeError, ValueError) as error:
        cause = (
            "input_schema contains a date, a time, inf or nan, which JSON lacks; put it in quotes"
        )
        raise entry.error(cause, "input_schema") from error
    return schema


def _spelled_as(entry: Table, key: str, pattern: str, form: str) -> str | None:
    value = entry.get(key, str)
    if value is not None and not re.fullmatch(pattern, value, re.IGNORECASE):
        raise entry.error(f"{key} must be {form}", key)
    return value


def _section(entry: Table, variables: Variables) -> Section:
    locked = _spelled_as(entry, "locked", "sha256:[0-9a-f]*", '"sha256:" and the digest in hex')
    section = Section(
        name=_name(entry, "section"),
        line=entry.line(),
        group=entry.get("group", str),
        changes=entry.choice("changes", ChangeRate),
        kind=entry.choice("kind", LayerKind) or "section",
        version=entry.scalar("version") if "version" in entry.values else None,
        note=entry.get("note", str),
        match=entry.texts("match"),
        tier=entry.choice("tier", MatchTier),
        one_paragraph=entry.flag("one_paragraph"),
        text=_template(entry, "text", variables),
        file=_spelled_as(entry, "file", "[^\0]+", "the path of a file"),
        provider=entry.choice("provider", TextProvider),
        tag=_spelled_as(entry, "tag", NAME.pattern, 'a bare name, such as "system-reminder"'),
        place=entry.choice("place", SectionPlace) or "system",
        when=_condition(entry, variables),
        breakpoint=_caching(entry, "breakpoint"),
        locked=locked and locked.lower(),
        priority=entry.get("priority", int) or 0,
        conflicts=entry.texts("conflicts"),
        freeze=entry.flag("freeze"),
    )
    sources = [key for key in _SOURCES if key in entry.values]
    if len(sources) > 1:
        raise entry.error(f"a section takes {' or '.join(sources)}, but only one", sources[-1])
    if not (sources or section.match or section.breakpoint):
        cause = f'section "{section.name}" needs text, file, provider, match or breakpoint'
        raise entry.error(cause)
    if section.breakpoint and section.place == "latest-message":
        cause = "for a breakpoint on the latest message, set cache_messages = true at the top"
        raise entry.error(cause, "breakpoint")
    return section


def _check_conflicts(entries: list[Table], sections: tuple[Section, ...]) -> None:
    names = dict.fromkeys(section.name for section in sections)
    for entry, section in zip(entries, sections, strict=True):
        for rival in section.conflicts:
            if rival not in names:
                raise entry.error(unknown("section", rival, names), "conflicts")
