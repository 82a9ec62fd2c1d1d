"""Which subagents are listed for the model, and what each of them is sent."""

import os
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.claude_code.extensions.definitions import (
    Definition,
    Place,
    blocking_cause,
    is_about_folder,
)
from inspector.clients.claude_code.extensions.header import Header
from inspector.clients.claude_code.extensions.matchers import TOOLS
from inspector.clients.claude_code.extensions.misspelt_keys import misspelt_keys
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.settings import has_broken_guard
from inspector.model.blocks import as_object
from inspector.model.extensions import Cause, Extension, SubagentInput
from inspector.model.fixes import ReplaceText
from inspector.model.load_result import SentFile

_STRENGTH = ("managed", "flag", "project", "added", "user", "plugin", "nested")
_TOOL_BY_LOWER_CASE = {tool.lower(): tool for tool in TOOLS}
# Releases add tools, so an unfamiliar name with a capital may be a real one.
_NO_TOOL = re.compile(r"(?!mcp_)[a-z].*|All|None")


def judge_agents(
    definitions: Sequence[Definition],
    setup: Setup,
    start_files: Sequence[SentFile],
    skills: Sequence[Extension],
) -> Iterator[Extension]:
    winners: dict[str, Definition] = {}
    every = (*definitions, *_from_flag(setup))
    for one in sorted(every, key=lambda one: _STRENGTH.index(one.place.scope)):
        name = _name(one)
        cause = blocking_cause(one, setup, "agents") or _fault(one)
        if not cause and (winner := winners.setdefault(name, one)) is not one:
            variant = "" if winner.place == one.place else "intended"
            cause = Cause("shadowed", variant if winner.path else "flag", other=winner.path or None)
        cause = cause or setup.tool_unavailable("Agent") or setup.denial("Agent", name)
        if cause:
            yield replace(one.extension(name, "absent", cause), path=one.path or None)
            continue
        header = one.header
        description = header.text("description").replace("\\n", "\n")
        cause = (
            _unknown_tools(header) or header.early_end or (misspelt_keys(one) if one.path else None)
        )
        if not description:
            description = f"Agent from {one.prefix[:-1]} plugin"
            cause = header.fault or Cause("no-description", "plugin-agent")
        yield replace(
            one.extension(name, "listed", cause),
            path=one.path or None,
            entry=f"- {name}: {description} (Tools: {_tools(header)})",
            receives=_input(header, start_files, skills, is_main=name == setup.flags.agent),
        )


def _from_flag(setup: Setup) -> Iterator[Definition]:
    given = setup.json_argument(setup.flags.agents).data if setup.flags.agents else {}
    for name, fields in given.items():
        header = Header(fields={**as_object(fields), "name": name})
        yield Definition("agent", name, "", Place("", "flag"), header=header)


def _name(one: Definition) -> str:
    folders, colon, stem = one.name.rpartition(":")
    name = one.header.text("name") or stem
    return f"{one.prefix}{folders}{colon}{name}" if one.place.plugin else name


def _fault(one: Definition) -> Cause | None:
    """What in its front matter makes Claude Code drop a subagent."""
    header, name = one.header, one.header.text("name")
    if one.place.plugin:
        return None
    if header.fault:
        return header.fault
    hooks = header.fields.get("hooks")
    if hooks is not None and (not isinstance(hooks, dict) or has_broken_guard({"hooks": hooks})):
        return Cause("bad-frontmatter", "hooks")
    if not name and not header.fields:
        return Cause("no-name", "about" if is_about_folder(os.path.basename(one.path)) else "plain")
    if misspelt := misspelt_keys(one, "name") or misspelt_keys(one, "description"):
        return misspelt
    if not name:
        stem = _name(one)
        edit = ReplaceText(one.path, "", f"name: {stem}\n", 2)
        return Cause("no-name", instead=stem, edits=(edit,))
    if ":" in name or name.startswith("-"):
        right = re.sub(r":\s*", "-", name).lstrip("-")
        line = header.source.count("\n", 0, header.source.find("\nname:") + 1) + 1
        edit = ReplaceText(one.path, name, right, line)
        return Cause("bad-name", instead=right, line=line, edits=(edit,))
    if header.is_collection("description"):
        return Cause("no-description", "not-text-agent")
    return None if header.text("description") else Cause("no-description", "agent")


def _unknown_tools(header: Header) -> Cause | None:
    """The names under `tools` that Claude Code drops, if that surely loses a tool."""
    names = [name.partition("(")[0] for name in header.names("tools")]
    meant = {
        name: tool
        for name in names
        if (tool := _TOOL_BY_LOWER_CASE.get(name.lower())) and tool not in names
    }
    if names and all(name in meant or _NO_TOOL.fullmatch(name) for name in names):
        return Cause("unknown-tools", "all", ", ".join(names))
    if meant and "*" not in names:
        return Cause("unknown-tools", detail=", ".join(meant), instead=", ".join(meant.values()))
    return None


def _tools(header: Header) -> str:
    allowed, denied = header.names("tools"), header.names("disallowedTools")
    if allowed and "*" not in allowed:
        return ", ".join(tool for tool in allowed if tool not in denied)
    return f"All tools except {', '.join(denied)}" if denied else "All tools"


def _input(
    header: Header, start_files: Sequence[SentFile], skills: Sequence[Extension], is_main: bool
) -> SubagentInput:
    omits = header.is_on("omitClaudeMd")
    known = {one.name for one in skills if one.entry}
    wanted, tools = [] if is_main else header.names("skills"), header.names("tools")
    # A plugin's skill is also found by its name alone.
    known |= {name.rpartition(":")[2] for name in known}
    has_tool = not tools or "Skill" in tools or "*" in tools
    return SubagentInput(
        files=tuple(file.path for file in start_files if not omits or file.scope == "managed"),
        skills=tuple(name for name in wanted if name in known),
        missing_skills=tuple(name for name in wanted if name not in known),
        skill_list=has_tool and "Skill" not in header.names("disallowedTools"),
    )
