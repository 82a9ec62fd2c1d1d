"""The Messages API's bodies and replies."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from inspector.model.blocks import Json, as_object, content_digest, well_formed
from inspector.model.parts import TIERS, History, MemoryPart, Part, Span
from inspector.model.request import JsonPath, Marker, Request
from inspector.model.usage import Usage
from inspector.providers.anthropic import PROVIDER_ID
from inspector.providers.anthropic.threads import ServerThreads
from inspector.providers.anthropic.usage import parse_usage as parse_usage
from inspector.providers.base import Segmenter
from inspector.providers.blocks import checked_blocks, checked_message, checked_objects
from inspector.util.json_input import BOM, BadJson, decode

# For each system block, the pieces that the client joined into it; empty where unknown.
SystemParts = Callable[[Json], Sequence[str]]


_DATA = re.compile(rb"^data:(.*)$", re.MULTILINE)
_APPENDED = ("text", "thinking", "signature", "partial_json")


class MessagesBuilder:
    """Builds the requests of one conversation, in order."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._parts: dict[tuple[str, str], Part] = {}
        self._history = History()

    def request(
        self, body: Any, usage: Usage | None = None, time: datetime | None = None
    ) -> Request:
        """Parse a body. Raises BadJson if this is no request body."""
        if not isinstance(body, dict) or not isinstance(body.get("messages"), list):
            raise BadJson('it is not a Messages API request: it has no "messages" list')
        if not isinstance(body.get("model", ""), str):
            raise BadJson('"model" must be a string')
        markers: list[Marker] = []
        tools = _unmarked(checked_objects(body.get("tools") or [], "tools"), ("tools",), markers)
        system = [
            b
            for b in checked_blocks(body.get("system"), "system")
            if not self._segmenter.is_unsent(b)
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
            provider=PROVIDER_ID,
            client=self._segmenter.client_of(system),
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
            return parts_of is not None or segmenter.client_of(first) is not None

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


def parse_reply(content: bytes) -> Json:
    """A reply, from its JSON or its stream of events.

    Empty if it cannot be read: the request is worth seeing without it.
    """
    content = content.removeprefix(BOM).lstrip()
    if content.startswith(b"{"):
        return next(_decoded_objects([content]), {})
    return _assembled(_decoded_objects(found[1] for found in _DATA.finditer(content)))


def _decoded_objects(texts: Iterable[bytes]) -> Iterator[Json]:
    for text in texts:
        with suppress(BadJson):
            if isinstance(value := decode(text), dict):
                yield value


def _assembled(events: Iterable[Json]) -> Json:
    """A stream that broke off keeps its usage, but has no `content`."""
    message: Json = {}
    usage: Json = {}
    blocks: dict[int, Json] = {}
    pieces: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        match event:
            case {"type": "message_start", "message": dict(start)}:
                message = {key: value for key, value in start.items() if key != "content"}
                usage = _stated(start.get("usage"))
            case {"type": "content_block_start", "index": int(at), "content_block": dict(block)}:
                blocks[at] = block
            case {"type": "content_block_delta", "index": int(at), "delta": dict(delta)}:
                for key in _APPENDED:
                    if isinstance(delta.get(key), str):
                        pieces[at][key].append(delta[key])
            case {"type": "message_delta"}:
                message |= _stated(event.get("delta"))
                message |= _stated({"context_management": event.get("context_management")})
                usage |= _stated(event.get("usage"))
            case {"type": "message_stop"}:
                message["content"] = [_completed(blocks[at], pieces[at]) for at in sorted(blocks)]
            case {"type": "error"}:
                return event
    return message | {"usage": usage}


def _stated(values: Any) -> Json:
    """A later event gives null for what it does not update."""
    return {k: v for k, v in values.items() if v is not None} if isinstance(values, dict) else {}


def _completed(block: Json, pieces: dict[str, list[str]]) -> Json:
    joined: Json = {key: str(block.get(key) or "") + "".join(pieces[key]) for key in pieces}
    if arguments := joined.pop("partial_json", None):
        joined["input"] = next(_decoded_objects([arguments.encode(errors="replace")]), {})
    return block | joined


def request_builder(segmenter: Segmenter) -> MessagesBuilder:
    return MessagesBuilder(segmenter)


def thread_joiner(segmenter: Segmenter) -> ServerThreads:
    return ServerThreads(segmenter)


def is_model_call(method: str, url: str) -> bool:
    return method.upper() == "POST" and url.partition("?")[0].endswith("/v1/messages")


def cleared_results(context_management: Any) -> bool:
    """Whether this field of a reply says that the API cleared old tool results from the prompt."""
    edits = as_object(context_management).get("applied_edits")
    return isinstance(edits, list) and any(
        str(as_object(edit).get("type")).startswith("clear_tool_uses") for edit in edits
    )
