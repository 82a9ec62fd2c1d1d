"""What empties a tier of the cache although no block of the prefix has changed."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from inspector.model.blocks import THINKING, Json, as_object, inner_blocks
from inspector.model.difference import BlockPlace
from inspector.model.parts import History, Part
from inspector.model.request import Request
from inspector.providers.anthropic.token_costs import cites, keeps_thinking
from inspector.providers.catalogue import find_model

_Values = tuple[tuple[str, str], ...]


class CacheSettings(NamedTuple):
    """The parameters that the cache depends on, by the first tier that they are part of."""

    system: _Values
    messages: _Values

    def changed_since(self, other: "CacheSettings", tier: int) -> tuple[str, ...]:
        """The names of those that differ and bear on a prefix that ends in this tier."""
        pairs = (
            zip(mine, theirs, strict=True) for mine, theirs in zip(self[:tier], other, strict=False)
        )
        return tuple(new[0] for values in pairs for new, old in values if new != old)


def settings_of(request: Request) -> CacheSettings:
    params, model = request.params, find_model(request.model)
    output, thinking = as_object(params.get("output_config")), as_object(params.get("thinking"))
    system = {
        "speed": params.get("speed") or "standard",
        "web search": [tool.digest for tool in request.tools if is_web_search(tool.body())],
        "output_config.format": output.get("format") or params.get("output_format"),
    }
    messages = {
        "tool_choice": _stated(as_object(params.get("tool_choice"))) or {"type": "auto"},
        "thinking": [thinking.get("type") or model.default_thinking, thinking.get("budget_tokens")],
        "output_config.effort": output.get("effort") or model.default_effort,
    }
    return CacheSettings(_values(system), _values(messages))


def is_known(name: str, request: Request) -> bool:
    """A reconstruction holds only the settings that its reply tells of."""
    if request.provenance != "reconstructed":
        return True
    return name == "speed" or (name == "output_config.effort" and "output_config" in request.params)


def is_web_search(tool: Json) -> bool:
    """The API's own, which it describes in the system tier."""
    return str(tool.get("type")).startswith("web_search_")


def _stated(choice: Json) -> Json:
    """False and null are the defaults, and stating a default changes nothing."""
    return {name: value for name, value in choice.items() if value}


def _values(settings: Json) -> _Values:
    return tuple((name, json.dumps(value, sort_keys=True)) for name, value in settings.items())


class Break(NamedTuple):
    """A new message that makes earlier ones unreadable."""

    name: str
    place: BlockPlace  # the first that can no longer be read


def break_by_new_messages(before: Request, after: Request) -> Break | None:
    """The break that appended messages cause in earlier ones, if any. This loads the new ones."""
    kept = after.messages.prefix(after.messages.shared_length(before.messages))
    new = after.messages.parts(kept.length)
    for name, place, holds in (("citations", (1, 0, 0), _cites), ("images", (2, 0, 0), _has_image)):
        if any(map(holds, new)) and not any(holds(old) for _, old in _backwards(before.messages)):
            return Break(name, place)
    kept_thinking = keeps_thinking(after, find_model(after.model))
    if kept_thinking or not is_known("context_management", after) or not any(map(_is_prompt, new)):
        return None
    first: BlockPlace | None = None
    for index, message in _backwards(kept):
        if _is_prompt(message):
            break
        blocks = enumerate(message.body()["content"])
        first = next(((2, index, n) for n, block in blocks if block.get("type") in THINKING), first)
    return first and Break("old thinking", first)


def answered_in_passes(before: Request, after: Request) -> bool:
    """The earlier reply ran tools on the API's side, so its usage is a sum over several passes."""
    reply = after.messages.parts(before.messages.length)[:1]
    return any(block.get("type") == "server_tool_use" for m in reply for block in _blocks(m))


def _backwards(history: History) -> Iterator[tuple[int, Part]]:
    while history.before and history.last:
        yield history.length - 1, history.last
        history = history.before


def _blocks(message: Part) -> Iterator[Json]:
    for block in message.body()["content"]:
        yield block
        yield from inner_blocks(block)


def _has_image(message: Part) -> bool:
    return any(block.get("type") == "image" for block in _blocks(message))


def _cites(message: Part) -> bool:
    return any(map(cites, message.body()["content"]))


def _is_prompt(message: Part) -> bool:
    body = message.body()
    results = (block for block in body["content"] if block.get("type") == "tool_result")
    return body.get("role") == "user" and not any(results)
