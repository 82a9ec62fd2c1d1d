"""Where extensions stand in a request: the entries of its lists, and each server's text."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.extensions.listing import list_entries
from inspector.clients.claude_code.extensions.servers import tool_prefix
from inspector.model.extensions import Extension, ListEntry
from inspector.model.layers import Layer, part_layers
from inspector.model.request import Request

SKILLS_LIST = "Skills list"
AGENTS_LIST = "Agents list"
_PHRASES = ("mcp server instructions", "deferred tools")


def entries(layer: Layer) -> list[ListEntry]:
    if layer.label.id not in (SKILLS_LIST, AGENTS_LIST):
        return []
    return list_entries(layer.text or "", of_agents=layer.label.id == AGENTS_LIST)


def server_of_instructions(text: str) -> str | None:
    """The server whose heading opens one part of the MCP instructions."""
    heading = next((line for line in text.split("\n") if line.startswith("## ")), None)
    return heading and heading.removeprefix("## ")


def with_servers(extensions: Sequence[Extension], request: Request) -> list[Extension]:
    if not any(one.kind == "mcp-server" for one in extensions):
        return list(extensions)
    pieces = list(_server_pieces(request))

    def entry(server: str) -> str | None:
        return (
            "\n".join(text for key, text in pieces if key.startswith(tool_prefix(server))) or None
        )

    return [
        replace(one, entry=entry(one.name)) if one.state == "enabled" else one for one in extensions
    ]


def _server_pieces(request: Request) -> Iterator[tuple[str, str]]:
    """Each text that a server adds, after the name of its tool or the start of such names."""
    for part in request.tools:
        for layer in part_layers(part, "tools", 0, request.provenance):
            if layer.label.kind == "mcp-tool" and not layer.deferred:
                yield str(layer.block.get("name")), layer.text or ""
    for part in request.messages.parts():
        if not any(part.may_contain([phrase]) for phrase in _PHRASES):
            continue
        for layer in part_layers(part, "messages", 0, request.provenance):
            text = layer.text or ""
            if layer.label.id == framing.DEFERRED_TOOLS:
                yield from ((line, line) for line in text.split("\n"))
            elif layer.label.kind == "mcp" and (server := server_of_instructions(text)):
                yield tool_prefix(server), text[text.index("## ") :]
