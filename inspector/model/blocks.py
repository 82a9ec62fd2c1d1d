"""Content blocks of the Messages API: their text, their identity and their place in the cache."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]

# The model reads these values as they were written, so the order of their keys is content.
_ORDERED_KEYS = ("input", "input_schema")
_ONE_POSITION_PER_RUN = ("tool_use", "tool_result")
THINKING = ("thinking", "redacted_thinking")
MEDIA = ("image", "document")


def as_blocks(content: str | list[Json] | None) -> list[Json]:
    """A string stands for one text block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def as_object(value: Any) -> Json:
    """Anything but an object stands for an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """Anything but a list stands for an empty one."""
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """Anything but a string stands for an empty one."""
    return well_formed(value) if isinstance(value, str) else ""


def well_formed(text: str) -> str:
    """The text with each lone surrogate replaced, so that it can be encoded and shown."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def content_digest(content: Json) -> str:
    """A digest that is equal for two tools, blocks or messages exactly when the API would read the
    same.
    """
    return text_digest(json.dumps(_in_fixed_order(content), ensure_ascii=False))


def _in_fixed_order(value: Any) -> Any:
    if isinstance(value, list):
        return [_in_fixed_order(item) for item in value]
    if isinstance(value, dict):
        return {
            key: value[key] if key in _ORDERED_KEYS else _in_fixed_order(value[key])
            for key in sorted(value)
        }
    return value


def formatted(value: Any) -> str:
    return well_formed(json.dumps(value, indent=2, ensure_ascii=False))


def inner_blocks(block: Json) -> list[Json]:
    """The blocks inside a tool result; none for any other block."""
    return as_blocks(block.get("content")) if block.get("type") == "tool_result" else []


def block_text(block: Json) -> str:
    """What a block is shown, searched and compared as. Spans are offsets into this."""
    match block.get("type"):
        case "text" | "thinking" as kind:
            return well_formed(block.get(kind) or "")
        case "tool_result":
            return "\n".join(map(block_text, inner_blocks(block)))
        case "tool_use":
            return formatted({"name": block.get("name"), "input": block.get("input")})
        case "redacted_thinking":
            return "[redacted thinking]"
        case "image" | "document" as kind:
            return _media_text(kind, block.get("source") or {})
    return formatted(block)


def _media_text(kind: str, source: Json) -> str:
    if source.get("type") == "text":
        return well_formed(str(source.get("data", "")))
    if source.get("type") == "content":
        return "\n".join(map(block_text, as_blocks(source.get("content"))))
    place = source.get("url") or source.get("file_id") or source.get("media_type")
    return well_formed(f"[{kind}: {place}, {content_digest(source)[:8]}]")


def positions(block_types: Iterable[str | None]) -> int:
    """How many steps of the cache's lookback these consecutive blocks take."""
    count, before = 0, None
    for kind in block_types:
        count += not (kind == before and kind in _ONE_POSITION_PER_RUN)
        before = kind
    return count
