"""Recognising requests to the APIs whose format cannot be read, so as to refuse them by name."""

import re
from typing import Any

from inspector.model.blocks import Json, as_object
from inspector.util.json_input import BadJson

_CHAT_FIELDS = ("max_completion_tokens", "response_format", "stream_options", "reasoning_effort")
_CHAT_ROLES = ("developer", "tool", "function")
_CHAT_MODEL = re.compile(r"(?:^|/)(?:gpt-|chatgpt-|o\d|gemini-)")


def refuse_other_api(body: Any) -> None:
    """Raise BadJson if this is the body of a request to OpenAI or Google."""
    if api := _other_api(as_object(body)):
        raise BadJson(
            f"it is a request in the format of {api}; only Anthropic's Messages API can be read"
        )


def _other_api(body: Json) -> str | None:
    if "messages" in body:
        return "OpenAI's Chat Completions API" if _is_chat_completion(body) else None
    if "contents" in body:
        return "Google's Gemini API"
    return "OpenAI's Responses API" if "input" in body and "model" in body else None


def _is_chat_completion(body: Json) -> bool:
    messages, tools = _objects(body["messages"]), _objects(body.get("tools"))
    # A gateway may take the Messages API's format for any model, so the format decides first.
    if "system" in body or any("input_schema" in tool for tool in tools):
        return False
    model = str(body.get("model")).lower()
    opens_with_system = bool(messages) and messages[0].get("role") == "system"
    return (
        any(field in body for field in _CHAT_FIELDS)
        or any("function" in tool for tool in tools)
        or any(each.get("role") in _CHAT_ROLES or "tool_calls" in each for each in messages)
        or (opens_with_system and "model" in body and "claude" not in model)
        or bool(_CHAT_MODEL.search(model))
    )


def _objects(values: Any) -> list[Json]:
    return [as_object(value) for value in values] if isinstance(values, list) else []
