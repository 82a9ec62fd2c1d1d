"""How much of a request a server or a list entry takes, and the edits that turn it off."""

import re
from collections.abc import Iterable, Sequence

from inspector.clients.base import LoadedProject
from inspector.clients.claude_code import framing
from inspector.clients.claude_code.extensions.in_requests import server_of_instructions
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.loader.project import ClaudeCodeProject
from inspector.clients.claude_code.names_and_limits import TOOL_SEARCH, TOOL_SEARCH_VARIABLE
from inspector.clients.claude_code.savings.recorded_use import (
    feature_named,
    servers_of,
)
from inspector.clients.claude_code.savings.recorded_use import recorded_use as recorded_use
from inspector.clients.claude_code.settings import is_off, is_on
from inspector.clients.trimming import TOOL_SEARCH_OFF, Feature, Share
from inspector.model.extensions import LISTED, Extension
from inspector.model.fixes import AddToJsonList, Edit, SetJson
from inspector.model.layers import CountedRequest, Layer
from inspector.util.filesystem import forward_slashes

# The built-in tools that tool search sends by name only, and what its own definition and the
# heading of the names take. Both were measured on version 2.1.358.
_DEFERRED_BUILT_IN = frozenset(
    [
        "CronCreate",
        "CronDelete",
        "CronList",
        "EnterWorktree",
        "ExitWorktree",
        "ListMcpResourcesTool",
        "Monitor",
        "NotebookEdit",
        "ReadMcpResourceDirTool",
        "ReadMcpResourceTool",
        "SendMessage",
        "TaskCreate",
        "TaskGet",
        "TaskList",
        "TaskStop",
        "TaskUpdate",
        "WebFetch",
        "WebSearch",
    ]
)
_TOOL_SEARCH_TOKENS = 560
_TOOL_NAME = re.compile(r"^[\w-]+$", re.MULTILINE)


def feature(extension: Extension) -> Feature:
    return feature_named("skill" if extension.kind == "command" else extension.kind, extension.name)


def other_names(extension: Extension) -> list[str]:
    """A skill can be called by the name in its front matter, which its entry has in brackets."""
    alias = re.match(rf"- {re.escape(extension.name)} \(([^()\n]+)\)", extension.entry or "")
    return [alias[1]] if alias else []


def needed_by(extension: Extension) -> list[Feature]:
    """A subagent's preloaded skills, or the server in a hook's `server/tool`."""
    if extension.kind == "hook":
        server, slash, _ = (extension.command or "").partition("/")
        return [feature_named("mcp-server", server)] if slash else []
    preloaded = extension.receives.skills if extension.receives else ()
    return [Feature("skill", name) for name in preloaded]


def share(feature: Feature, counted: CountedRequest) -> Share:
    layers = counted.layers
    tools = {n: str(one.block.get("name")) for n, one in enumerate(layers) if one.tier == "tools"}
    if feature == TOOL_SEARCH_OFF:
        deferred = {n: t for n, t in tools.items() if t in _DEFERRED_BUILT_IN or servers_of(t)}
        if TOOL_SEARCH in tools.values():
            return Share()
        return Share(frozenset(deferred), "", _lines(deferred.values()), _TOOL_SEARCH_TOKENS)
    whole = {index for index, tool in tools.items() if feature in servers_of(tool)}
    whole |= {index for index, layer in enumerate(layers) if _instructs_for(layer, feature)}
    names: list[str] = []
    for index, layer in enumerate(layers):
        if layer.label.id == framing.DEFERRED_TOOLS:
            listed = _TOOL_NAME.findall(layer.text or "")
            own = [name for name in listed if feature in servers_of(name)]
            # A server that connects late gets a list of its own, with a heading.
            if own and own == listed:
                whole.add(index)
            else:
                names += own
    return Share(frozenset(whole), _lines(names))


def _instructs_for(layer: Layer, server: Feature) -> bool:
    name = server_of_instructions(layer.text or "") if layer.label.kind == "mcp" else None
    return name is not None and feature_named(server.kind, name) == server


def list_change(before: Sequence[Extension], after: Sequence[Extension]) -> Share:
    old, new = (
        {one.entry or "": None for one in items if one.state in LISTED} for items in (before, after)
    )
    return Share(
        removed=_lines(entry for entry in old if entry not in new),
        added=_lines(entry for entry in new if entry not in old),
    )


def _lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)


def turn_off(extension: Extension, loaded: LoadedProject) -> tuple[Edit, ...]:
    """Each edit is to the user's own settings for this project, so that nobody else is affected."""
    setup, name = _setup(loaded), extension.name
    local = setup.settings_path("local")
    if extension.kind == "agent":
        return (AddToJsonList(local, ("permissions", "deny"), f"Agent({name})"),)
    if extension.kind != "mcp-server":
        hidden = SetJson(local, ("skillOverrides", name), "user-invocable-only")
        return () if extension.plugin else (hidden,)
    if extension.scope == "project":
        return (AddToJsonList(local, ("disabledMcpjsonServers",), name),)
    keys = ("projects", forward_slashes(setup.configuration.key), "disabledMcpServers")
    state = setup.configuration.state_file
    return () if extension.scope in ("flag", "managed") else (AddToJsonList(state, keys, name),)


def asks_for_tool_search(loaded: LoadedProject) -> bool:
    return is_on(_setup(loaded).configuration.variable(TOOL_SEARCH_VARIABLE)[0])


def turn_on_tool_search(loaded: LoadedProject) -> tuple[str, tuple[Edit, ...]] | None:
    setup = _setup(loaded)
    value = setup.configuration.variable(TOOL_SEARCH_VARIABLE)[0]
    if not is_off(value):
        return None
    local = setup.settings_path("local")
    return f"{TOOL_SEARCH_VARIABLE}={value}", (
        SetJson(local, ("env", TOOL_SEARCH_VARIABLE), "true"),
    )


def _setup(loaded: LoadedProject) -> Setup:
    assert isinstance(loaded, ClaudeCodeProject)
    return Setup(loaded.configuration, loaded.files)
