"""A reply of the Messages API, from its JSON or from the events that it was streamed as."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from inspector.model.blocks import Json
from inspector.util.json_input import BOM, BadJson, decode

_DATA = re.compile(rb"^data:(.*)$", re.MULTILINE)
_APPENDED = ("text", "thinking", "signature", "partial_json")


def reply_from(content: bytes) -> Json:
    """Empty if it cannot be read: the request is worth seeing without it."""
    content = content.removeprefix(BOM).lstrip()
    if content.startswith(b"{"):
        return next(_objects([content]), {})
    return _assembled(_objects(found[1] for found in _DATA.finditer(content)))


def _objects(texts: Iterable[bytes]) -> Iterator[Json]:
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
        joined["input"] = next(_objects([arguments.encode(errors="replace")]), {})
    return block | joined
