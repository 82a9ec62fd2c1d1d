"""Checking the content blocks in which every provider's requests are held."""

from typing import Any

from inspector.model.blocks import Json, as_blocks
from inspector.util.json_input import BadJson


def checked_message(message: Any, where: str) -> Json:
    """A copy whose content is a list of well-formed blocks."""
    if not isinstance(message, dict) or not isinstance(message.get("role"), str):
        raise BadJson(f'{where} must be an object with a "role"')
    return {**message, "content": checked_blocks(message.get("content"), f"{where}.content")}


def checked_blocks(content: Any, where: str) -> list[Json]:
    blocks = checked_objects(as_blocks(content), where)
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


def checked_objects(values: Any, where: str) -> list[Json]:
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise BadJson(f"{where} must be a list of objects")
    return values
