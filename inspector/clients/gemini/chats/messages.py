"""A stored message as the API was sent it, with its layers."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_128_hexdigest

from inspector.clients.common import layers
from inspector.clients.gemini import context_text
from inspector.model.blocks import Json, as_object, block_text, formatted
from inspector.model.parts import Label, MemoryPart, Part, Span

UNRECORDED = "the system instruction, with your global files and memory, and the tools"
UNRECORDED_WITH_FILES = "the tools, and the system instruction with all instruction files"
SHORTENED = "shortened by Gemini CLI"
_OPENINGS = {
    "<hook_context>": Label("Hook output", "hook", changes="turn"),
    "--- Content from referenced files ---": Label("Referenced files", "message", changes="turn"),
    "<state_snapshot>": layers.SUMMARY,
}
_SKILL = Label("Skill", "skills", changes="turn")
_CONTEXT_OPENINGS = ("<session_context>", "<loaded_context>")
_SHORTENED_OPENINGS = ("<tool_output_masked>", "Tool output collapsed")
LABELS = (*_OPENINGS.values(), _SKILL)


def objects(value: Any) -> list[Json]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def api_parts(content: Any) -> list[Json]:
    """A message's content may be a string, one part or a list of either."""
    listed = content if isinstance(content, list) else [content]
    parts = ({"text": one} if isinstance(one, str) else as_object(one) for one in listed if one)
    return [part for part in parts if part and not part.get("thought") and part.get("text") != ""]


def sent_parts(message: Json) -> list[Json]:
    """A reply's calls are stored beside its content, unless a patch has put them into it."""
    parts = api_parts(message.get("content"))
    if not any("functionCall" in part for part in parts):
        parts += ({"functionCall": call} for call in objects(message.get("toolCalls")))
    return parts


def stored_results(message: Json) -> list[Json]:
    """The results of a reply's calls. Older versions store them nowhere else."""
    calls = objects(message.get("toolCalls"))
    return [part for call in calls for part in api_parts(call.get("result"))]


def is_context(message: Json) -> bool:
    """Whether this is the message that brings the project's instruction files."""
    texts = (str(part.get("text")) for part in api_parts(message.get("content")))
    return any(text.lstrip().startswith(_CONTEXT_OPENINGS) for text in texts)


def typed_text(message: Json) -> str | None:
    """What the user typed in a message, as against what Gemini CLI added."""
    texts = (part.get("text") for part in api_parts(message.get("content")))
    added = (*_CONTEXT_OPENINGS, *_OPENINGS)
    return next((t for t in texts if isinstance(t, str) and not t.lstrip().startswith(added)), None)


def message_part(role: str, parts: list[Json], is_summary: bool = False) -> Part:
    blocks = list(map(_block, parts))
    body = {"role": role, "content": blocks}

    def spans() -> list[Span]:
        cuts = (_cuts(block, role, is_summary) for block in blocks)
        return [span for index, own in enumerate(cuts) for span in layers.tiled(own, index)]

    return MemoryPart(body, spans, xxh3_128_hexdigest(msgspec.json.encode(body, order="sorted")))


def _block(part: Json) -> Json:
    """A thought signature comes and goes without changing the prompt, so it is left out."""
    if call := as_object(part.get("functionCall")):
        name = str(call.get("name"))
        return {"type": "tool_use", "id": _call_id(call), "name": name, "input": call.get("args")}
    if result := as_object(part.get("functionResponse")):
        content = [
            *_result_text(as_object(result.get("response"))),
            *map(_block, objects(result.get("parts"))),
        ]
        return {"type": "tool_result", "tool_use_id": _call_id(result), "content": content}
    if data := as_object(part.get("inlineData")):
        source = {"type": "base64", "media_type": data.get("mimeType"), "data": data.get("data")}
        return {"type": "image", "source": source}
    text = part.get("text")
    return layers.text_block(text if isinstance(text, str) else formatted(part))


def _call_id(call: Json) -> str:
    return str(call.get("id")).removeprefix(f"{call.get('name')}__")


def _result_text(response: Json) -> Iterator[Json]:
    for key, value in response.items():
        yield layers.text_block(value if isinstance(value, str) else formatted({key: value}))


def _cuts(block: Json, role: str, is_summary: bool) -> list[layers.Cut]:
    if block["type"] == "tool_use":
        return [layers.Cut(0, layers.call_label(block["name"]))]
    if block["type"] == "image" or role == "assistant":
        return [layers.Cut(0, layers.IMAGE if block["type"] == "image" else layers.ASSISTANT)]
    text = block_text(block)
    opening = text[:200].lstrip()
    if block["type"] == "tool_result":
        label = _SKILL if opening.startswith("<activated_skill") else layers.TOOL_RESULT
        if opening.startswith(_SHORTENED_OPENINGS):
            return [layers.Cut(0, replace(label, detail=SHORTENED))]
    elif opening.startswith(_CONTEXT_OPENINGS):
        return context_text.context_cuts(text, context_text.SESSION_CONTEXT)
    else:
        labels = (label for mark, label in _OPENINGS.items() if opening.startswith(mark))
        label = layers.SUMMARY if is_summary else next(labels, layers.USER)
    # A file that merely quotes these marks has more text after them.
    nested = text.rfind(context_text.NESTED_OPENING)
    if nested < 0 or not text.endswith(context_text.NESTED_CLOSING):
        return [layers.Cut(0, label)]
    return context_text.context_cuts(text, label, nested)
