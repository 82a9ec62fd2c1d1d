"""The client's command-line flags that bear on what is sent. Others are skipped."""

import re
from collections.abc import Sequence

from msgspec import Struct

from inspector.model.errors import InputError

SOURCES = ("user", "project", "local")
_SPELLINGS = {"--disallowed-tools": "--disallowedTools"}
_ONE_VALUE = ("--settings", "--setting-sources", "--model", "--agent", "--agents", "--plugin-dir")
_MANY_VALUES = ("--add-dir", "--disallowedTools", "--tools", "--mcp-config")
_FREE_TEXT = ("--system-prompt", "--append-system-prompt")  # their value may look like a flag
_TOOL_RULE = re.compile(r"[^\s,(]+(?:\([^)]*\))?")


class Flags(Struct, frozen=True, kw_only=True):
    """The command-line flags that decide which instruction files and extensions load."""

    sources: tuple[str, ...] = SOURCES
    settings: str | None = None  # JSON, or the path of a file
    model: str | None = None
    added_folders: tuple[str, ...] = ()
    denied_tools: tuple[str, ...] = ()
    restricted: bool = False
    disabling: str | None = None  # the flag that turns every instruction file off
    agent: str | None = None  # the subagent that runs as the main session
    agents: str | None = None  # JSON
    plugin_folders: tuple[str, ...] = ()
    tools: tuple[str, ...] | None = None  # None: all of them
    mcp_configs: tuple[str, ...] = ()  # each JSON, or the path of a file
    strict_mcp_config: bool = False
    no_slash_commands: bool = False


def parse_flags(words: Sequence[str]) -> Flags:
    given = _grouped(words)
    last = {name: given[name][-1] for name in _ONE_VALUE if name in given}
    listed = last.get("--setting-sources", ",".join(SOURCES))
    sources = tuple(source.strip() for source in listed.split(",")) if listed else ()
    for source in sources:
        if source not in SOURCES:
            raise InputError(f"--setting-sources takes {', '.join(SOURCES)}, not {source!r}")
    return Flags(
        sources=() if "--restricted" in given else sources,
        settings=last.get("--settings"),
        model=last.get("--model"),
        added_folders=tuple(given.get("--add-dir", ())),
        denied_tools=tuple(_TOOL_RULE.findall(" ".join(given.get("--disallowedTools", ())))),
        restricted="--restricted" in given,
        disabling=next((flag for flag in ("--bare", "--safe-mode") if flag in given), None),
        agent=last.get("--agent"),
        agents=last.get("--agents"),
        plugin_folders=tuple(given.get("--plugin-dir", ())),
        tools=tuple(_TOOL_RULE.findall(" ".join(given["--tools"]))) if "--tools" in given else None,
        mcp_configs=tuple(given.get("--mcp-config", ())),
        strict_mcp_config="--strict-mcp-config" in given,
        no_slash_commands="--disable-slash-commands" in given,
    )


def _grouped(words: Sequence[str]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    rest = list(reversed(words))
    while rest:
        name, equals, attached = rest.pop().partition("=")
        name = _SPELLINGS.get(name, name)
        values = given.setdefault(name, [])
        if equals:
            values.append(attached)
        elif name in (*_ONE_VALUE, *_MANY_VALUES, *_FREE_TEXT):
            if not rest:
                raise InputError(f"Claude Code's flag {name} needs a value")
            values.append(rest.pop())
            while name in _MANY_VALUES and rest and not rest[-1].startswith("-"):
                values.append(rest.pop())
    return given
