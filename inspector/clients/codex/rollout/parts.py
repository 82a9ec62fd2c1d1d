"""A rollout's items as the parts of a request, loaded on demand."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from inspector.clients.codex import agents_text, labels
from inspector.clients.codex.rollout import tool_output
from inspector.clients.codex.rollout.index import METADATA, BaseInstructions, InputItem
from inspector.clients.common import layers
from inspector.model.blocks import Json, as_object, as_text, formatted, text_digest
from inspector.model.errors import InputError
from inspector.model.parts import OTHER, Label, MemoryPart, Part, Span
from inspector.providers.openai import VOCABULARY
from inspector.util.json_input import BadJson, decode
from inspector.util.storage import open_file

if TYPE_CHECKING:
    from inspector.clients.codex.rollout.own_files import OwnFiles

_Message = tuple[Json, list[Span]]
_MCP_PREFIX = "mcp__"
_PLAIN_ITEMS = {
    "additional_tools": labels.ADDED_TOOLS,
    "configuration_update": labels.SETTINGS_UPDATE,
}


class ItemPart(Part):
    """One item of a rollout as a message."""

    __slots__ = ("_item", "_reader", "_spans")

    def __init__(self, item: InputItem, reader: "ItemReader") -> None:
        super().__init__(item.digest)
        self._item, self._reader = item, reader
        self._spans: list[Span] | None = None

    def body(self) -> Json:
        return self._reader.message(self._item)[0]

    def spans(self) -> Sequence[Span]:
        if self._spans is None:
            self._spans = self._reader.message(self._item)[1]
        return self._spans

    def may_contain(self, words: Sequence[str]) -> bool:
        item = self._item
        if item.position is not None:
            return True  # It shares a long line with the rest of a compacted history.
        line = _line(item.path, item.offset, item.length).lower()
        return b"\\u" in line or all(word.encode() in line for word in words)


def aborted_output(call: InputItem) -> Part:
    """What Codex sends after a call that has no output."""
    result = {"type": "tool_result", "tool_use_id": call.call_id, "content": "aborted"}
    return MemoryPart({"role": "user", "content": [result]}, [Span(layers.TOOL_RESULT)])


def _line(path: str, offset: int, length: int) -> bytes:
    with open_file(path, buffering=0) as file:
        file.seek(offset)
        line = file.read(length)
    if len(line) != length:
        raise InputError("it was cut short while it was open", path)
    return line


def _objects(value: Any) -> list[Json]:
    return [as_object(one) for one in value] if isinstance(value, list) else []


class ItemReader:
    """Loads the items of one session, and names their layers."""

    def __init__(self, cwd: str | None, home: str | None) -> None:
        self._cwd, self._home = cwd, home
        self.message = lru_cache(maxsize=128)(self._message)
        self._row = lru_cache(maxsize=2)(self._read_row)

    @cached_property
    def _files(self) -> "OwnFiles":
        # Listing turns or sessions needs no loader.
        from inspector.clients.codex.rollout.own_files import OwnFiles

        return OwnFiles(self._cwd, self._home)

    def _read_row(self, path: str, offset: int, length: int) -> Json:
        with suppress(BadJson):
            return as_object(decode(_line(path, offset, length)))
        return {}

    def _payload(self, item: InputItem) -> Json:
        payload = as_object(self._row(item.path, item.offset, item.length).get("payload"))
        if item.position is None:
            return payload
        return next(iter(_objects(payload.get("replacement_history"))[item.position :]), {})

    def tools(self, item: InputItem) -> Iterator[Part]:
        """Each tool of an `additional_tools` item, out of its namespace."""
        for entry in _objects(self._payload(item).get("tools")):
            inner = _objects(entry.get("tools")) if entry.get("type") == "namespace" else []
            space = as_text(entry.get("name")) if inner else ""
            for number, tool in enumerate(inner or [entry]):
                name = as_text(tool.get("name") or tool.get("type"))
                label = Label(name, "tool", bundle=layers.BUILT_IN_TOOLS, changes="release")
                if space.startswith(_MCP_PREFIX):
                    server = f"MCP server: {space.removeprefix(_MCP_PREFIX)}"
                    label = Label(f"{space}__{name}", "mcp-tool", bundle=server, changes="session")
                body = {**tool, "namespace": space} if space else tool
                if inner and not number and entry.get("description"):
                    body["namespace_description"] = entry["description"]
                yield MemoryPart(body, [Span(label)])

    def base_text(self, item: InputItem) -> str:
        return "\n".join(
            as_text(one.get("text")) for one in _objects(self._payload(item).get("content"))
        )

    def typed_texts(self, item: InputItem) -> Iterator[str]:
        """What the user typed in a message, as against what Codex added."""
        for index, content in enumerate(_objects(self._payload(item).get("content"))):
            text = as_text(content.get("text"))
            is_typed = labels.text_label(text, item.kind_of(index), "user") is layers.USER
            if is_typed and text.strip() and not text.startswith(agents_text.OPENING):
                yield text

    def base(self, text: str, recorded: BaseInstructions | None) -> Part:
        """The base prompt, which is a file of the user's if Codex recorded it as custom."""
        is_custom = bool(recorded and as_object(recorded.provenance).get("type") == "custom")

        def spans() -> list[Span]:
            from inspector.clients.codex.first_prompt import base_label

            own = self._files.base_prompt
            if own and (is_custom or own.text == text):
                return [Span(base_label(own), content=text)]
            return [Span(labels.BASE)]

        return MemoryPart(layers.text_block(text), spans, text_digest(text))

    def _message(self, item: InputItem) -> _Message:
        payload = self._payload(item)
        if item.type in ("message", "agent_message"):
            return self._conversation(item, payload)
        role, (block, span) = "assistant" if item.is_reply else "user", self._block(item, payload)
        return {"role": item.role or role, "content": [block]}, [span]

    def _block(self, item: InputItem, payload: Json) -> tuple[Json, Span]:
        scales = (f"{method}/{VOCABULARY}" for method in ("precise", "quick"))
        sizes = {} if item.tokens is None else dict.fromkeys(scales, item.tokens)
        if item.type == "reasoning":
            texts = (*_objects(payload.get("summary")), *_objects(payload.get("content")))
            summary = "\n\n".join(as_text(one.get("text")) for one in texts)
            block = {"type": "thinking", "thinking": summary, "signature": item.digest}
            return block, Span(labels.REASONING, sizes=sizes)
        if item.type == "compacted":
            return layers.text_block(as_text(payload.get("message"))), Span(layers.SUMMARY)
        if item.type.startswith("compaction"):
            label = replace(layers.SUMMARY, detail=labels.ENCRYPTED)
            return layers.text_block(f"[{item.digest}]"), Span(label, withheld=True, sizes=sizes)
        if item.type.endswith("_call"):
            name = as_text(payload.get("name")) or item.type.removesuffix("_call")
            call = {"type": "tool_use", "id": item.call_id, "name": name, "input": _input(payload)}
            return call, Span(layers.call_label(name))
        if item.type.endswith("_output"):
            return self._output(item, payload)
        shown = {key: payload[key] for key in payload if key not in ("id", METADATA)}
        label = _PLAIN_ITEMS.get(item.type) or Label(item.type[:60], "other", OTHER)
        return layers.text_block(formatted(shown)), Span(label)

    def _output(self, item: InputItem, payload: Json) -> tuple[Json, Span]:
        output = payload.get("output")
        blocks = [_content_block(one) for one in _objects(output)]
        if not isinstance(output, list):
            text = (
                as_text(output)
                if isinstance(output, str)
                else formatted(output or payload.get("tools"))
            )
            blocks = [layers.text_block(text)]
        metadata = as_object(self._row(item.path, item.offset, item.length).get("metadata"))
        limit = metadata.get("fallback_token_limit_override")
        limit = limit if type(limit) is int and limit > 0 else tool_output.DEFAULT_LIMIT
        sent, is_cut = tool_output.as_sent(blocks, limit)
        label = replace(layers.TOOL_RESULT, detail=labels.SHORTENED if is_cut else None)
        return {"type": "tool_result", "tool_use_id": item.call_id, "content": sent}, Span(label)

    def _conversation(self, item: InputItem, payload: Json) -> _Message:
        role, contents = item.role or "user", _objects(payload.get("content"))
        blocks, spans = [_content_block(one) for one in contents], list[Span]()
        for index, block in enumerate(blocks):
            if block["type"] != "text":
                spans.append(Span(layers.IMAGE, index))
            elif item.type == "agent_message":
                hidden = "encrypted_content" in contents[index]
                label = replace(labels.AGENT_MESSAGE, detail=labels.ENCRYPTED if hidden else None)
                spans.append(Span(label, index, withheld=hidden))
            else:
                spans += layers.tiled(self._cuts(block["text"], item.kind_of(index), role), index)
        return {"role": role, "content": blocks}, spans

    def _cuts(self, text: str, kind: str | None, role: str) -> list[layers.Cut]:
        if kind == labels.AGENTS_KIND or (
            kind is None and role == "user" and text.startswith(agents_text.OPENING)
        ):
            return agents_text.agents_cuts(text, self._files.candidates)
        label = labels.text_label(text, kind, role)
        if kind is None and role == "developer" and text == self._files.developer_text:
            label = labels.DEVELOPER
        return [layers.Cut(0, label, text if label.file else None)]


def _input(call: Json) -> Any:
    arguments = call.get("arguments")
    if isinstance(arguments, str):
        with suppress(BadJson):
            return decode(arguments.encode(errors="replace"))
    return arguments or call.get("input") or call.get("action")


def _content_block(content: Json) -> Json:
    if content.get("type") == "input_image":
        head, _, data = as_text(content.get("image_url")).partition(";base64,")
        stored = {"type": "base64", "media_type": head.removeprefix("data:"), "data": data}
        return {"type": "image", "source": stored if data else {"type": "url", "url": head}}
    if "encrypted_content" in content:
        return layers.text_block(f"[{text_digest(json.dumps(content))[:16]}]")
    return layers.text_block(as_text(content["text"]) if "text" in content else formatted(content))
