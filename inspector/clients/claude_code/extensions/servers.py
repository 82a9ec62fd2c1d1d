"""Which MCP servers a session starts. What a server then offers cannot be predicted."""

import os
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from inspector.clients.claude_code.extensions.json_files import JsonFile, strings
from inspector.clients.claude_code.extensions.plugins import Plugin
from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.framing import MCP_PREFIX
from inspector.model.blocks import Json, as_object
from inspector.model.extensions import Cause, Extension
from inspector.model.fixes import Edit, RemoveFromJsonList, RemoveJson, SetJson
from inspector.util.filesystem import forward_slashes, parents

KEY = "mcpServers"


class ServerSource(Struct, frozen=True):
    """The servers that one file defines, with the cause if none of them starts."""

    file: JsonFile
    scope: str
    servers: Json
    cause: Cause | None = None
    plugin: str | None = None


def name_in_tools(server: str) -> str:
    """The form that a server's name has in the names of its tools."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", server)


def tool_prefix(server: str) -> str:
    """How the names of a server's tools begin."""
    return f"{MCP_PREFIX}{name_in_tools(server)}__"


def server_source(file: JsonFile, scope: str, cause: Cause | None = None) -> ServerSource:
    servers = as_object(file.data.get(KEY))
    if file.error and not cause:
        cause = Cause("settings-invalid", "", file.error.cause, file.path, line=file.error.line)
        servers = servers or {os.path.basename(file.path or "--mcp-config"): {}}
    return ServerSource(file, scope, servers, cause)


def misplaced_servers(file: JsonFile, scope: str, setup: Setup) -> ServerSource:
    cause = Cause("wrong-location", "server", other=os.path.join(setup.cwd, ".mcp.json"))
    return server_source(file, scope, cause)


def server_sources(setup: Setup, plugins: Sequence[Plugin]) -> Iterator[ServerSource]:
    """Every place that defines servers, strongest first."""
    yield from (server_source(setup.json_argument(one), "flag") for one in setup.flags.mcp_configs)
    yield ServerSource(setup.state, "local", as_object(setup.project_state.get(KEY)))
    for folder in reversed(parents(setup.cwd)):
        if setup.files.state(path := os.path.join(folder, ".mcp.json")) == "file":
            yield server_source(setup.json(path), "project")
    setup.watch(os.path.join(setup.cwd, ".mcp.json"))
    yield ServerSource(setup.state, "user", as_object(setup.state.data.get(KEY)))
    for plugin in plugins:
        paths = dict.fromkeys((os.path.join(plugin.folder, ".mcp.json"), *plugin.paths(KEY)))
        for file in (*map(setup.json, paths), plugin.manifest):
            # A plugin's own file may leave out the key around its servers.
            servers = as_object(file.data.get(KEY, {} if file is plugin.manifest else file.data))
            named = {f"plugin:{plugin.name}:{name}": servers[name] for name in servers}
            yield ServerSource(file, "plugin", named, plugin.cause, plugin.name)
    yield from (misplaced_servers(one.file, one.scope, setup) for one in setup.settings)


def judge_servers(sources: Sequence[ServerSource], setup: Setup) -> Iterator[Extension]:
    winners: dict[str, ServerSource] = {}
    for source in sources:
        for name, fields in source.servers.items():
            cause = source.cause or _switched_off(name, source, setup)
            if cause and cause.variant == "server":
                cause = replace(cause, edits=_moved(name, source, setup))
            if not cause and (winner := winners.setdefault(name, source)) is not source:
                cause = Cause("shadowed", "intended", other=winner.file.path)
            denial = setup.denial(tool_prefix(name)[:-2])
            yield Extension(
                kind="mcp-server",
                name=name,
                state="absent" if cause else "enabled",
                path=source.file.path,
                line=source.file.line_of(KEY, name),
                scope=source.scope,
                plugin=source.plugin,
                cause=cause or (denial and replace(denial, variant="server")),
                command=_command(as_object(fields)),
            )


def _command(fields: Json) -> str | None:
    """What a server runs, or its address without the query, which may hold a key."""
    addresses = (url.partition("?")[0] for url in strings(fields.get("url")))
    words = (*strings(fields.get("command")), *strings(fields.get("args")), *addresses)
    return " ".join(words) or None


def _moved(name: str, source: ServerSource, setup: Setup) -> tuple[Edit, ...]:
    """A server of the user's own may hold a key, so it is not moved into the project."""
    right = setup.json(os.path.join(setup.cwd, ".mcp.json"))
    if source.scope != "project" or name in as_object(right.data.get(KEY)):
        return ()
    added = SetJson(right.path or "", (KEY, name), source.servers[name])
    return added, RemoveJson(source.file.path or "", (KEY, name))


def _switched_off(name: str, source: ServerSource, setup: Setup) -> Cause | None:
    if source.scope == "flag":
        return setup.switch("--safe-mode")
    if setup.flags.strict_mcp_config:
        return Cause("source-disabled", detail="--strict-mcp-config")
    policy = None if source.plugin else setup.plugins_only("mcp")
    if cause := setup.turned_off or setup.source_disabled(source.scope) or policy:
        return cause
    key = "disabledMcpjsonServers"
    for value, settings in setup.values(key) if source.scope == "project" else ():
        if name in strings(value):
            path = settings.file.path
            edits = (RemoveFromJsonList(path, (key,), name),) if path else ()
            return Cause("server-disabled", detail=key, other=path, edits=edits)
    if name in strings(setup.project_state.get("disabledMcpServers")):
        keys = "projects", forward_slashes(setup.configuration.key), "disabledMcpServers"
        edit = RemoveFromJsonList(setup.state.path or "", keys, name)
        return Cause("server-disabled", "menu", keys[-1], setup.state.path, edits=(edit,))
    return None
