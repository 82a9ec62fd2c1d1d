"""Made-up sessions in the client's transcript format, for the demo, tests and benchmarks."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from inspector.clients.claude_code import framing
from inspector.clients.claude_code.transcript.digest import digest
from inspector.clients.claude_code.versions import MEASURED_VERSION
from inspector.model.blocks import Json, as_blocks
from inspector.model.usage import Usage

_CHARACTERS_PER_TOKEN = 2.68  # of JSON; it brings the demo's usage close to its counts
_UNCACHED = 3
_SECONDS = {"5m": 300, "1h": 3600}
_FILE_TYPES = {"memory": "AutoMem"}


class TranscriptWriter:
    """Hands each line to `write`. Set `model`, `tools`, `system` or `records` between turns.

    Usage is made up from the lengths, and follows the cache's rules for a changed prefix.
    """

    def __init__(
        self,
        write: Callable[[bytes], object],
        cwd: str,
        *,
        model: str = "claude-opus-5-6",
        tools: Sequence[Json] = (),
        system: Sequence[str] = ("You are Claude Code, in a made-up session.", "# Harness\nNone."),
        ttl: str = "5m",
        records: bool = True,
        start: datetime = datetime(2026, 12, 1, 9, tzinfo=UTC),
        session_id: str = "made-up",
        sidechain: bool = False,
    ) -> None:
        self.model, self.tools, self.system = model, list(tools), list(system)
        self.ttl, self.records, self.time = ttl, records, start
        self.messages: list[Json] = []  # those of the latest request, and the reply to it
        self._write = write
        self._session_id = session_id
        self._sidechain = sidechain
        self._cwd = cwd
        self._count = 0
        self._parent: str | None = None
        self._waiting: list[tuple[int, str, Json]] = []  # (rank, role, block), not yet sent
        self._hashes: list[str] = []
        self._conversation_size = 0
        self._base: tuple[str, int] | None = None  # the last record, and its number of messages
        self._shape_hash = ""
        self._cached = ("", 0, start)  # the key, size and time of the last prefix

    def wait(self, seconds: float) -> None:
        self.time += timedelta(seconds=seconds)

    def title(self, text: str) -> None:
        self._line({"type": "custom-title", "customTitle": text})

    def prompt(self, text: str, **fields: Any) -> None:
        self._row("user", {"message": {"role": "user", "content": text}}, fields)
        self._waiting.append((2, "user", {"type": "text", "text": text}))

    def attach(self, kind: str, *texts: str, role: str = "system", **data: Any) -> None:
        wrapped = [framing.OPEN + text + framing.CLOSE for text in texts]
        rendered = {"rendered": [{"content": text} for text in wrapped], "renderedRole": role}
        self._row("attachment", {"attachment": {"type": kind, **data}}, rendered)
        for text in wrapped if role == "user" else texts:
            self._waiting.append((1, role, {"type": "text", "text": text}))

    def instructions(self, files: Iterable[tuple[str, str, str]]) -> None:
        """The files sent at the start, each as (path, scope, text)."""
        entries, bodies, memories = [], [], []
        for path, scope, text in files:
            kind = _FILE_TYPES.get(scope, scope.capitalize())
            entries.append({"path": path, "type": kind, "content": text})
            header = framing.file_header(path, scope)
            if scope == "memory":
                note = "Each line's mark is not in the file.\n\n"
                memories.append(f"Auto-memory follows.\n\n{header}{note}{framing.quoted(text)}")
            else:
                bodies.append(header + text)
        lead = ["\n\n".join(["Codebase and user instructions follow.", *bodies])] if bodies else []
        self.attach("instructions", *lead, *memories, role="user", files=entries)

    def nested(self, path: str, text: str) -> None:
        """A file that a read brought in."""
        content = {"path": path, "type": "Project", "content": text}
        rendered = framing.file_header(path, None) + text
        self.attach("nested_memory", rendered, role="user", path=path, content=content)

    def call(self, tool: str, given: Json, result: str, say: str | None = None) -> str:
        """A turn that calls a tool, and the tool's result. Returns the call's id."""
        call_id = f"toolu_{self._name()}"
        call = {"type": "tool_use", "id": call_id, "name": tool, "input": given}
        self.reply([*as_blocks(say), call])
        block = {"tool_use_id": call_id, "type": "tool_result", "content": result}
        self._row("user", {"message": {"role": "user", "content": [block]}})
        self._waiting.append((0, "user", block))
        return call_id

    def reply(
        self, content: str | list[Json] = "Done.", usage: Usage | None = None, **fields: Any
    ) -> None:
        """A turn: the request for all that has gathered, and its answer."""
        self._flush()
        shape, known = self._shape(), self._shape_hash
        if (shape_hash := digest(shape)) != known:
            self._shape_hash = shape_hash
            self._line({"type": "api-request-shape", "shapeHash": shape_hash, "shape": shape})
        if not known:
            self._note_prompt()
        fields |= {"requestRef": self._record(shape)} if self.records else {}
        blocks = as_blocks(content)
        reported = (usage or self._usage(shape, blocks)).as_api()
        message = {"id": f"msg_{self._name()}", "role": "assistant", "model": self.model}
        self.wait(6)
        for block in blocks:
            row = {"message": {**message, "content": [block], "usage": reported}}
            self._row("assistant", row, {**fields, "promptCacheRequested": self.ttl})
        self._add({"role": "assistant", "content": blocks}, blob=False)
        if shape_hash != known:
            self._note_prompt(cliPrefix=self.system[0], tools=[{"schema": t} for t in self.tools])

    def compact(self, summary: str) -> None:
        self._parent = None
        self._row("system", {}, {"subtype": "compact_boundary"})
        self.messages, self._hashes, self._waiting, self._conversation_size = [], [], [], 0
        self._base, self._cached = None, (self._cached[0], 0, self._cached[2])
        self.prompt(f"This session is being continued: {summary}", isCompactSummary=True)

    def resume(self) -> None:
        self._line({"type": "cost-state"})
        self._base = None

    def _flush(self) -> None:
        waiting, self._waiting = sorted(self._waiting, key=lambda entry: entry[0]), []
        if own := [block for _, role, block in waiting if role == "user"]:
            self._add({"role": "user", "content": own}, blob=len(own) > 1)
        if texts := [block["text"] for _, role, block in waiting if role == "system"]:
            self._add({"role": "system", "content": as_blocks("\n\n".join(texts))}, blob=True)

    def _add(self, message: Json, blob: bool) -> None:
        self.messages.append(message)
        self._hashes.append(digest(message))
        self._conversation_size += _size(message["content"])
        if blob and self.records:
            self._line({"type": "api-request-blob", "hash": self._hashes[-1], "message": message})

    def _shape(self) -> Json:
        first, *rest = self.system
        texts = [first, "\n\n".join(rest)] if rest else [first]
        return {"system": [{"type": "text", "text": text} for text in texts], "tools": self.tools}

    def _note_prompt(self, **more: Any) -> None:
        noted = {"type": "prompt_snapshot", "systemPrompt": self.system[1:], "systemTurns": True}
        self._row("attachment", {"attachment": noted | more})

    def _record(self, shape: Json) -> str:
        control = {"type": "ephemeral"} | ({"ttl": self.ttl} if self.ttl != "5m" else {})
        *earlier, last = self.messages
        *blocks, block = last["content"]
        paths: list[list[str | int]] = [["system", n] for n in range(len(shape["system"]))]
        paths.append(["messages", len(earlier), "content", len(blocks)])
        params = {"model": self.model, "max_tokens": 32000}
        base, keep = self._base or (None, 0)
        record = {
            "type": "api-request",
            "id": (name := self._name()),
            "timestamp": self._timestamp(),
            "version": MEASURED_VERSION,
            "shapeHash": self._shape_hash,
            "params": params,
            "base": base,
            "keep": keep,
            "tail": self._hashes[keep:],
            "cacheControl": [{"path": path, "value": control} for path in paths],
        }
        marked = {**last, "content": [*blocks, block | {"cache_control": control}]}
        system = [part | {"cache_control": control} for part in shape["system"]]
        request = {**params, **shape, "system": system, "messages": [*earlier, marked]}
        self._line(record | {"requestDigest": digest(request)})
        self._base = (name, len(self.messages))
        return name

    def _usage(self, shape: Json, reply: list[Json]) -> Usage:
        key, size, time = self._cached
        prefix = _size(shape) + self._conversation_size
        self._cached = (self.model + self._shape_hash, prefix, self.time)
        warm = key == self._cached[0] and (self.time - time).total_seconds() < _SECONDS[self.ttl]
        read = (size or _size(shape)) if warm else 0
        hour = prefix - read if self.ttl == "1h" else 0
        return Usage(_UNCACHED, read, prefix - read, hour, _size(reply))

    def _name(self) -> str:
        self._count += 1
        return f"{self._session_id[:8]}-{self._count:08d}"

    def _timestamp(self) -> str:
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _row(self, kind: str, body: Json, fields: Json | None = None) -> None:
        head = {"parentUuid": self._parent, "isSidechain": self._sidechain, "type": kind}
        self._parent = self._name()
        tail = {"uuid": self._parent, "timestamp": self._timestamp(), "entrypoint": "cli"}
        self._line(
            {**head, **body, **(fields or {}), **tail, "cwd": self._cwd}
            | {"version": MEASURED_VERSION}
        )

    def _line(self, entry: Json) -> None:
        line = {**entry, "sessionId": self._session_id}
        text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
        self._write(text.encode(errors="backslashreplace") + b"\n")


def _size(value: Any) -> int:
    return round(len(json.dumps(value, ensure_ascii=False)) / _CHARACTERS_PER_TOKEN)
