"""What Claude Code's wire bodies and its raw-body folder say of where a request came from."""

import re
from typing import Literal

from msgspec import Struct

from inspector.clients.claude_code.framing import is_billing_block
from inspector.model.blocks import Json, as_blocks, well_formed

INDEX_FILE = "index.jsonl"
REQUEST_ENDING = ".request.json"
RESPONSE_ENDING = ".response.json"
HIDDEN_THINKING = "<REDACTED>"

RequestRole = Literal["main", "subagent", "side"]

# `metadata.user_id` is JSON in a string; older clients joined its fields with underscores.
_SESSION = re.compile(r'(?:"session_id":\s*"|_session_)([\w-]{1,64})')
_VERSION = re.compile(r"cc_version=(\d+\.\d+\.\d+)")


class Origin(Struct, frozen=True):
    session: str
    role: RequestRole
    agent: str | None = None
    client_version: str | None = None


def origin_of(body: Json, query_source: str | None) -> Origin | None:
    """Of a well-formed body; None if another client sent it."""
    metadata = body.get("metadata")
    session = _SESSION.search(str(metadata.get("user_id"))) if isinstance(metadata, dict) else None
    if session is None:
        return None
    billing = "".join(b["text"] for b in as_blocks(body.get("system"))[:1] if is_billing_block(b))
    version = _VERSION.search(billing)
    kind, *details = well_formed(query_source or "").split(":", 2)
    role: RequestRole
    if query_source:
        main = kind in ("sdk", "repl_main_thread")
        role = "main" if main else "subagent" if kind == "agent" else "side"
    elif not body.get("tools") or _is_fork(body["messages"]):
        role = "side"
    else:
        role = "subagent" if "cc_is_subagent=true" in billing else "main"
    agent = (details[-1] if details else "subagent") if role == "subagent" else None
    return Origin(session[1], role, agent, version[1] if version else None)


def _is_fork(messages: list[Json]) -> bool:
    """A question put to the conversation, as for compaction, stays behind the last breakpoint."""
    marked = [
        any("cache_control" in block for block in as_blocks(message.get("content")))
        for message in messages
    ]
    return any(marked) and not marked[-1] and messages[-1]["role"] == "user"
