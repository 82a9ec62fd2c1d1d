"""Messages API bodies, from any client, as snapshots that share their unchanged parts."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from inspector.clients.claude_code.framing import is_billing_block
from inspector.clients.claude_code.segmenter import ClaudeCodeSegmenter
from inspector.model.blocks import Json, as_blocks, content_digest, well_formed
from inspector.model.parts import TIERS, History, MemoryPart, Part, Span
from inspector.model.request import JsonPath, Marker, Request
from inspector.model.usage import Usage
from inspector.util.json_input import BadJson

# For each system block, the pieces that the client joined into it; empty where unknown.
SystemParts = Callable[[Json], Sequence[str]]


class RequestBuilder:
    """Builds the snapshots of one conversation, in order."""

    def __init__(self, segmenter: ClaudeCodeSegmenter) -> None:
        self._segmenter = segmenter
        self._parts: dict[tuple[str, str], Part] = {}
        self._history = History()

    def request(
        self, body: Any, usage: Usage | None = None, time: datetime | None = None
    ) -> Request:
        """Raises BadJson if this is no request body."""
        if not isinstance(body, dict) or not isinstance(body.get("messages"), list):
            raise BadJson('it is no Messages API request: it has no "messages" list')
        if not isinstance(body.get("model", ""), str):
            raise BadJson('"model" must be a string')
        markers: list[Marker] = []
        tools = _unmarked(_objects(body.get("tools") or [], "tools"), ("tools",), markers)
        system = [
            b for b in checked_blocks(body.get("system"), "system") if not is_billing_block(b)
        ]
        system = _unmarked(system, ("system",), markers)
        messages = []
        for index, entry in enumerate(body["messages"]):
            message = checked_message(entry, f"messages[{index}]")
            message["content"] = _unmarked(
                message["content"], ("messages", index, "content"), markers
            )
            messages.append(self._part("messages", message, self._segmenter.message))
        self._history = self._history.continued_as(messages)
        tool_parts, system_parts = self.prompt(tools, system)
        return Request(
            model=well_formed(body.get("model") or "unknown"),
            provenance="recorded",
            params={key: value for key, value in body.items() if key not in ("model", *TIERS)},
            tools=tool_parts,
            system=system_parts,
            messages=self._history,
            markers=tuple(markers),
            usage=usage,
            time=time,
        )

    def prompt(
        self, tools: list[Json], system: list[Json], parts_of: SystemParts | None = None
    ) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        """The parts of tools and system blocks that carry no markers."""
        segmenter = self._segmenter

        def is_client() -> bool:
            return parts_of is not None or segmenter.is_client_prompt(first)

        def system_spans(last: bool, block: Json) -> list[Span]:
            return segmenter.system(block, is_client(), parts_of(block) if parts_of else (), last)

        first = system[:1]
        return (
            tuple(
                self._part("tools", t, lambda tool: segmenter.tool(tool, is_client()))
                for t in tools
            ),
            tuple(self._part("system", b, partial(system_spans, b is system[-1])) for b in system),
        )

    def _part(self, tier: str, body: Json, spans: Callable[[Json], Sequence[Span]]) -> Part:
        digest = content_digest(body)
        if (tier, digest) not in self._parts:
            self._parts[tier, digest] = MemoryPart(body, partial(spans, body), digest)
        return self._parts[tier, digest]


def continued_reply(request: Request) -> str | None:
    """The id of the reply that this request goes on from."""
    thread = request.params.get("thread")
    if isinstance(thread, dict) and thread.get("type") == "continue":
        return str(thread.get("previous_message_id"))
    return None


def checked_message(message: Any, where: str) -> Json:
    """A copy whose content is a list of well-formed blocks."""
    if not isinstance(message, dict) or not isinstance(message.get("role"), str):
        raise BadJson(f'{where} must be an object with a "role"')
    return {**message, "content": checked_blocks(message.get("content"), f"{where}.content")}


def checked_blocks(content: Any, where: str) -> list[Json]:
    blocks = _objects(as_blocks(content), where)
    for index, block in enumerate(blocks):
        kind = block.get("type")
        if not isinstance(kind, str):
            raise BadJson(f'{where}[{index}] has no "type"')
        if kind in ("text", "thinking") and not isinstance(block.get(kind) or "", str):
            raise BadJson(f"{where}[{index}].{kind} must be a string")
        if kind in ("image", "document"):
            source = block.get("source") or {}
            if not isinstance(source, dict):
                raise BadJson(f"{where}[{index}].source must be an object")
            checked_blocks(source.get("content"), f"{where}[{index}].source.content")
        if kind == "tool_result":
            checked_blocks(block.get("content"), f"{where}[{index}].content")
    return blocks


def _objects(values: Any, where: str) -> list[Json]:
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise BadJson(f"{where} must be a list of objects")
    return values


def _unmarked(blocks: list[Json], path: JsonPath, markers: list[Marker]) -> list[Json]:
    plain = []
    for index, marked in enumerate(blocks):
        block = {key: value for key, value in marked.items() if key != "cache_control"}
        if block.get("type") == "tool_result" and isinstance(block.get("content"), list):
            block["content"] = _unmarked(block["content"], (*path, index, "content"), markers)
        if "cache_control" in marked:
            markers.append(Marker((*path, index), marked["cache_control"]))
        plain.append(block)
    return plain
