"""Growing prefixes of a request, each a body that `count_tokens` accepts.

The API gives one number for a body, so a layer's size is the difference between two of them.
"""

import re
from itertools import groupby
from typing import NamedTuple

from inspector.model.blocks import THINKING, Json, as_object
from inspector.model.layers import CONVERSATION, CountedRequest, Layer
from inspector.providers.anthropic.token_costs import dropped_layers, keeps_thinking
from inspector.providers.catalogue import find_model, full_id

MOST_CALLS = 64  # for one request

# Any other field is refused.
_FIELDS = ("tool_choice", "thinking", "output_config", "speed", "context_management", "mcp_servers")
_CONTEXT_BETA = "context-management-2025-06-27"
_COMPACTION_BETA = "compact-2026-01-12"
_ADVISOR_BETA = "advisor-tool-2026-03-01"
# `count_tokens` refuses these server tools, so they keep their offline estimates.
_SERVER_TOOLS = ("web_search_", "web_fetch_", "code_execution_", "tool_search_tool_")
_FILLER = {"role": "user", "content": "."}
_FILLER_TOKENS = 1


class PrefixBody(NamedTuple):
    """A prefix of a request, as a body that can be counted."""

    body: Json
    padding: int  # tokens that were added to make it a valid request


class PrefixBodies:
    """Makes the prefixes of one request."""

    def __init__(self, counted: CountedRequest) -> None:
        self._count_request, self._layers = counted, counted.layers
        request = counted.request
        model = find_model(request.model)
        self._keeps_thinking = keeps_thinking(request, model)
        self._is_dropped = dropped_layers(self._layers, request, model)
        self._has_summary = any(la.block.get("type") == "compaction" for la in self._layers)
        self._messages = request.messages.parts()
        has_tools = any(la.tier == "tools" and _can_send(la) for la in self._layers)
        # Typical and redacted layers have no text to send. The API adds the preamble itself.
        self.covered = [
            index
            for index, layer in enumerate(self._layers)
            if _can_send(layer) or (layer.part < 0 and has_tools)
        ]

    def ends(self) -> list[int]:
        """How many layers each prefix holds, in rising order. The last is the whole request."""
        whole = len(self._layers)
        # Without the first layer, nothing would stand for what every request costs.
        fixed = [whole] if self.covered[0] == 0 else [0, whole]
        possible = [index + 1 for index in self._may_end() if index != self.covered[-1]]
        wanted = sorted(possible, key=self._worth, reverse=True)
        return sorted(fixed + wanted[: MOST_CALLS - len(fixed)])

    def _worth(self, end: int) -> tuple[bool, bool, int]:
        """Breakpoints first, then the rows before the conversation, then the largest layers."""
        last, following = self._layers[end - 1], self._layers[end]
        in_bundle = last.label.bundle is not None and last.label.bundle == following.label.bundle
        return (
            any(placed.after == end - 1 for placed in self._count_request.breakpoints),
            last.group != CONVERSATION and not in_bundle,
            max((self._count_request.tokens or ())[end - 1 : end + 1]),
        )

    def _may_end(self) -> list[int]:
        found, calls, thought = [], set(), False
        for index in self.covered:
            layer, kind = self._layers[index], self._layers[index].block.get("type")
            following = self._layers[min(index + 1, len(self._layers) - 1)]
            if kind == "tool_use":
                calls.add(str(layer.block.get("id")))
            calls.discard(str(layer.block.get("tool_use_id")))
            thought |= kind in THINKING and not self._is_dropped(layer)
            # The filler that must follow a reply would make the API drop the thinking before it.
            open_reply = layer.role == "assistant" and (
                following.part == layer.part or (thought and not self._keeps_thinking)
            )
            in_block = kind != "text" and following.place == layer.place
            unbilled = layer.deferred or self._is_dropped(layer)
            if not (calls or open_reply or in_block or unbilled or layer.part < 0):
                found.append(index)
        return found

    def prefix(self, end: int) -> PrefixBody:
        whole = end == len(self._layers)
        # What the whole request drops would count in a shorter one.
        layers = [
            layer
            for index, layer in enumerate(self._layers)
            if _can_send(layer)
            and (index < end or layer.deferred)
            and (whole or not self._is_dropped(layer))
        ]
        tools = [layer.block for layer in layers if layer.tier == "tools"]
        system = _blocks([layer for layer in layers if layer.tier == "system"])
        by_message = groupby((la for la in layers if la.tier == "messages"), lambda la: la.part)
        messages = [
            {**self._messages[part].body(), "content": content}
            for part, run in by_message
            if (content := _blocks(list(run)))
        ]
        padded = not messages or (not whole and messages[-1]["role"] == "assistant")
        body = {
            "model": _api_id(self._count_request.request.model),
            **self._parameters(tools),
            **({"tools": tools} if tools else {}),
            **({"system": system} if system else {}),
            "messages": [*messages, _FILLER] if padded else messages,
        }
        return PrefixBody(body, _FILLER_TOKENS * padded)

    def _parameters(self, tools: list[Json]) -> Json:
        params = self._count_request.request.params
        kept = {name: params[name] for name in _FIELDS if params.get(name) is not None}
        names = [tool.get("name") for tool in tools]
        match kept.get("tool_choice"):
            case _ if not tools:
                kept.pop("tool_choice", None)
            case {"type": "tool", "name": name} if name not in names:
                kept["tool_choice"] = {"type": "any"}
        given = params.get("betas")
        # A login's beta is for its own token. A body from the wire has lost its betas.
        betas = [b for b in given if "oauth" not in str(b)] if isinstance(given, list) else []
        edits = as_object(kept.get("context_management")).get("edits")
        blocks = [*tools, *(edits if isinstance(edits, list) else ())]
        types = [str(as_object(block).get("type")) for block in blocks]
        needed = {
            _CONTEXT_BETA: "context_management" in kept,
            _COMPACTION_BETA: self._has_summary or any(t.startswith("compact_") for t in types),
            _ADVISOR_BETA: any(t.startswith("advisor_") for t in types),
        }
        betas += [beta for beta, wanted in needed.items() if wanted and beta not in betas]
        return {**kept, "betas": list(map(str, betas))} if betas else kept


def _can_send(layer: Layer) -> bool:
    refused = layer.tier == "tools" and str(layer.block.get("type")).startswith(_SERVER_TOOLS)
    return layer.text is not None and not refused


def _blocks(layers: list[Layer]) -> list[Json]:
    blocks = []
    for _, run in groupby(layers, lambda layer: layer.place):
        pieces = list(run)
        if pieces[0].block.get("type") != "text":
            blocks.append(pieces[0].block)
        elif (text := "".join(piece.text or "" for piece in pieces)).strip():
            blocks.append({**pieces[0].block, "text": text})
    return blocks


def _api_id(model: str) -> str:
    """The API's own name for a model that the client, Bedrock or Vertex names otherwise."""
    name = re.sub(r"^(?:\w+\.)+(?=claude-)|\[.*\]$", "", full_id(model))
    return re.sub(r"(?<=\d)-v\d+(:\d+)?(?=@|$)", "", name).replace("@", "-")
