"""A request put together from a registry and its caller's messages."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from inspector.formats.registry.types import Caching
from inspector.model.blocks import Json
from inspector.model.request import JsonPath
from inspector.sources.registry.render import Rendered, RenderedTool


class RenderedBlock(Struct, eq=False):
    """A tool or a content block. Its breakpoint is set while the request is put together."""

    content: Any
    origin: Rendered | RenderedTool | None = None  # None: the caller's
    caching: Caching | None = None

    @classmethod
    def of(cls, rendered: Rendered) -> RenderedBlock:
        return cls({"type": "text", "text": rendered.text}, rendered)

    def marked(self) -> Any:
        if not self.caching:
            return self.content
        return {**self.content, "cache_control": self.caching.control()}


class RenderedMessage(Struct, frozen=True):
    """A message of a rendered request."""

    fields: Json  # the role, and whatever else the caller set beside the content
    blocks: list[RenderedBlock]


class RenderedRequest(Struct, frozen=True, kw_only=True, eq=False):
    """One turn of a registry, with the origin of each block."""

    tools: list[RenderedBlock]
    system: list[RenderedBlock]
    messages: list[RenderedMessage]
    all_tools: list[RenderedTool]  # in file order, those left out too
    all_sections: list[Rendered]

    def blocks(self) -> Iterator[tuple[JsonPath, RenderedBlock]]:
        """The blocks in wire order, each with its path in the body."""
        for tier, blocks in (("tools", self.tools), ("system", self.system)):
            for index, block in enumerate(blocks):
                yield (tier, index), block
        for number, message in enumerate(self.messages):
            for index, block in enumerate(message.blocks):
                yield ("messages", number, "content", index), block

    def body(self) -> Json:
        """The tools, system and messages of a Messages API body."""
        tiers = {"tools": self.tools, "system": self.system}
        body: Json = {
            tier: [b.marked() for b in blocks] for tier, blocks in tiers.items() if blocks
        }
        body["messages"] = [
            {**message.fields, "content": [block.marked() for block in message.blocks]}
            for message in self.messages
        ]
        return body
