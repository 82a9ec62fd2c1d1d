"""Read the tool calls of a transcript, each with its turn and what became of it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, BinaryIO

from inspector.clients.claude_code.transcript.index import TranscriptRow
from inspector.clients.claude_code.transcript.source import READ_BUFFER, shared_index
from inspector.model.blocks import Json
from inspector.model.tool_calls import Action, CallOutcome, ToolCall
from inspector.util.filesystem import with_capital_drive
from inspector.util.json_input import BadJson, decode
from inspector.util.storage import open_file

# What each tool does, and the argument that it does it to. PowerShell's syntax is not read.
_TOOLS: dict[str, tuple[Action, str]] = {
    "Bash": ("run", "command"),
    "Read": ("read", "file_path"),
    "Edit": ("edit", "file_path"),
    "MultiEdit": ("edit", "file_path"),
    "Write": ("edit", "file_path"),
    "NotebookEdit": ("edit", "notebook_path"),
}
# How a refusal begins, in versions that record no decision.
_REFUSALS = ("The user doesn't want", "Permission to use", "Permission for", "PreToolUse:")


def tool_calls(transcript: str) -> tuple[ToolCall, ...]:
    with open_file(transcript) as file:
        state = os.fstat(file.fileno())
    return _read(transcript, state.st_size, state.st_mtime_ns)


@lru_cache(maxsize=256)
def _read(transcript: str, _size: int, _changed: int) -> tuple[ToolCall, ...]:
    uses: dict[str, tuple[Json, int, Any, str]] = {}
    errors: dict[str, CallOutcome] = {}
    prompt = ""
    with open_file(transcript, READ_BUFFER) as file:
        index = shared_index(transcript, file)
        for row in index.rows:
            turn = index.turn_of.get(row.subject or "")
            for entry, block in _blocks(file, row):
                match block:
                    case {"type": "tool_use", "id": str(key), "name": str(), "input": {}} if turn:
                        uses[key] = block, turn.number + 1, entry.get("cwd"), prompt
                    case {"is_error": True, "tool_use_id": str(key)}:
                        errors[key] = "refused" if _is_refusal(entry, block) else "failed"
                    case {"text": str(text)} if row.type == "user" and _is_typed(entry):
                        prompt = text
    return tuple(_call(transcript, *use, errors.get(key, "done")) for key, use in uses.items())


def _blocks(file: BinaryIO, row: TranscriptRow) -> Iterator[tuple[Json, Any]]:
    """The blocks of a row that holds a call, an error or a prompt, each with the whole row."""
    if row.type != "user" and "tool_use" not in row.block_types:
        return
    file.seek(row.offset)
    line = file.read(row.length)
    if "tool_result" in row.block_types and b'"is_error"' not in line:
        return
    with suppress(BadJson):
        match entry := decode(line):
            case {"message": {"content": str(text)}}:
                yield entry, {"text": text}
            case {"message": {"content": list(blocks)}}:
                yield from ((entry, block) for block in blocks)


def _is_typed(entry: Json) -> bool:
    return not (entry.get("isMeta") or entry.get("isCompactSummary") or entry.get("isSidechain"))


def _is_refusal(entry: Json, result: Json) -> bool:
    match entry:
        case {"permissionDecision": {"decision": "reject"}} | {"toolDenialKind": str()}:
            return True
    return str(result.get("content")).startswith(_REFUSALS)


def _call(
    transcript: str, use: Json, turn: int, cwd: Any, prompt: str, outcome: CallOutcome
) -> ToolCall:
    action, key = _TOOLS.get(use["name"], (None, ""))
    cwd = with_capital_drive(cwd) if isinstance(cwd, str) else None
    target = use["input"].get(key)
    if not isinstance(target, str):
        action, target = None, ""
    elif action != "run":
        target = with_capital_drive(os.path.normpath(os.path.join(cwd or "", target)))
    return ToolCall(
        id=use["id"],
        transcript=transcript,
        turn=turn,
        tool=use["name"],
        input=use["input"],
        action=action,
        target=target,
        cwd=cwd,
        prompt=prompt,
        outcome="done" if action == "run" and outcome == "failed" else outcome,
        may_create=use["name"] == "Write" or use["input"].get("old_string") == "",
    )
