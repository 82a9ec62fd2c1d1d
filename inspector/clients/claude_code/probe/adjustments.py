"""Allow for what a dry run leaves out or lays out differently from a real session."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.clients.claude_code.framing import DEFERRED_TOOLS, MCP_PREFIX
from inspector.model.dry_run import DryRunOptions
from inspector.model.layers import layers_of
from inspector.model.parts import Label, MemoryPart, Part, Span
from inspector.model.request import Marker, Request

_MCP_NAMES = Label("Deferred MCP tool names", "mcp", changes="session", provenance="borrowed")


def with_borrowed(request: Request, predicted: Request, choices: DryRunOptions) -> Request:
    """The request, with the MCP and hook layers that the prediction took from a session."""
    tools = () if choices.mcp else tuple(filter(_is_mcp_tool, predicted.tools))
    request = replace(request, tools=request.tools + tools)
    pieces = list(_borrowed_texts(predicted, request, choices))
    last = request.messages.last
    if not pieces or not last or not last.body()["content"]:
        return request
    # They go before the last block, so that its breakpoint still covers the whole request.
    *lead, end = last.body()["content"]
    at, count = len(lead), request.messages.length - 1
    content = [*lead, *({"type": "text", "text": text} for _, text in pieces), end]
    spans = [
        *(span for span in last.spans() if span.block < at),
        *(Span(label, index) for index, (label, _) in enumerate(pieces, at)),
        *(replace(span, block=at + len(pieces)) for span in last.spans() if span.block == at),
    ]
    message = MemoryPart({**last.body(), "content": content}, spans)
    old, new = (("messages", count, "content", block) for block in (at, at + len(pieces)))
    return replace(
        request,
        messages=request.messages.prefix(count).extended([message]),
        markers=tuple(Marker(new, m.value) if m.path == old else m for m in request.markers),
    )


def _borrowed_texts(
    predicted: Request, request: Request, choices: DryRunOptions
) -> Iterator[tuple[Label, str]]:
    left_out = {"mcp": not choices.mcp, "hook": not choices.hooks}
    held = {(layer.text or "").strip() for layer in layers_of(request)}
    for layer in layers_of(predicted):
        if layer.provenance != "borrowed" or not layer.text or layer.text.strip() in held:
            continue
        if left_out.get(layer.label.kind):
            yield layer.label, layer.text
        elif layer.label.id == DEFERRED_TOOLS and not choices.mcp:
            names = [line for line in layer.text.split("\n") if line.startswith(MCP_PREFIX)]
            if names:
                yield _MCP_NAMES, "\n".join(names)


def has_mcp_tools(request: Request) -> bool:
    return any(map(_is_mcp_tool, request.tools))


def as_if_direct(request: Request, last_turn: Request, choices: DryRunOptions) -> Request:
    """A resumed request without the differences from its session that the dry run itself causes."""
    if _joined(request.system) == _joined(last_turn.system):
        # Behind a base URL, the client cuts the same system prompt into other blocks.
        request = replace(request, system=last_turn.system)
    if not choices.mcp and _built_in(request.tools) == _built_in(last_turn.tools):
        request = replace(request, tools=last_turn.tools)
    return request


def _joined(system: Sequence[Part]) -> str:
    return "\n\n".join(str(part.body().get("text")).strip("\n") for part in system)


def _built_in(tools: Sequence[Part]) -> list[object]:
    kept = (part.body() for part in tools if not _is_mcp_tool(part))
    return [tool for tool in kept if not tool.get("defer_loading")]


def _is_mcp_tool(tool: Part) -> bool:
    return str(tool.body().get("name")).startswith(MCP_PREFIX)
