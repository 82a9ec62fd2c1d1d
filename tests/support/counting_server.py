"""A loopback `count_tokens` that enforces the documented request rules. A word is a token."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-made-up-for-tests"
FRAME, PREAMBLE = 7, 300
_FIELDS = {"model", "messages", "system", "tools", "tool_choice", "thinking", "output_config"}
_FIELDS |= {"cache_control", "speed"}


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def size(block):
    return len((block["text"] if block.get("type") == "text" else json.dumps(block)).split())


def count(body):
    """Like the API on most models, it drops the thinking from before the last prompt."""
    tools = [tool for tool in body.get("tools", []) if not tool.get("defer_loading")]
    contents = [(m["role"], blocks(m["content"])) for m in body["messages"]]
    prompts = [
        index
        for index, (role, content) in enumerate(contents)
        if role == "user" and all(block["type"] != "tool_result" for block in content)
    ]
    said = [
        block
        for index, (_, content) in enumerate(contents)
        for block in content
        if block["type"] != "thinking" or index > prompts[-1]
    ]
    counted = [*tools, *blocks(body.get("system", [])), *said]
    return FRAME + PREAMBLE * bool(tools) + sum(map(size, counted))


def faults(body, betas):
    managing = {"context_management"} if "context-management-2025-06-27" in betas else set()
    for field in body.keys() - _FIELDS - managing:
        yield f"{field}: Extra inputs are not permitted"
    if not body["model"].startswith("claude-") or set(body["model"]) & set("[@:"):
        yield "model: not found"
    yield from _tool_faults(body.get("tools", []), body.get("tool_choice"))
    messages = body["messages"]
    if not messages or messages[0]["role"] != "user":
        yield "messages: the first message must use the user role"
    calls = set()
    for message in messages:
        content = blocks(message["content"])
        if not content and "output_config" not in message:
            yield "messages: content must not be empty"
        if calls != {block["tool_use_id"] for block in content if block["type"] == "tool_result"}:
            yield "messages: each tool_use needs its tool_result in the next message"
        calls = {block["id"] for block in content if block["type"] == "tool_use"}
    if calls:
        yield "messages: a tool_use has no tool_result"
    every = [*blocks(body.get("system", [])), *(b for m in messages for b in blocks(m["content"]))]
    if any(block["type"] == "text" and not block["text"].strip() for block in every):
        yield "text content blocks must contain non-whitespace text"
    if any("scope" in block.get("cache_control", {}) for block in every):
        yield "cache_control.scope: Extra inputs are not permitted"


def _tool_faults(tools, choice):
    if any("input_schema" not in tool and "type" not in tool for tool in tools):
        yield "tools: input_schema: Field required"
    if tools and all(tool.get("defer_loading") for tool in tools):
        yield "tools: at least one tool must not be deferred"
    if choice and not tools:
        yield "tool_choice may only be given with tools"
    if choice and choice["type"] == "tool" and choice["name"] not in [t["name"] for t in tools]:
        yield "tool_choice names no tool"


class CountingServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies, self.refusals = [], []
        self.override = lambda body: None  # may give (status, reply) in place of the count


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        key = self.headers["x-api-key"] or self.headers["authorization"].removeprefix("Bearer ")
        if self.path.partition("?")[0] != "/v1/messages/count_tokens":
            self._answer(404, error("no such path"))
        elif key != KEY:
            self._answer(401, error(f"invalid key {key}"))
        elif found := list(faults(body, self.headers.get("anthropic-beta", ""))):
            self.server.refusals += found
            self._answer(400, error(found[0]))
        else:
            self._answer(*self.server.override(body) or (200, {"input_tokens": count(body)}))

    def _answer(self, status, reply):
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after", "3600")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def error(message):
    return {"type": "error", "error": {"type": "api_error", "message": message}}


@pytest.fixture(name="api")
def counting_server(home, tmp_path, monkeypatch):
    """The SDK's variables point here. The test has a cache of its own, as ports come again."""
    with CountingServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setattr(
            "inspector.providers.anthropic.api_counts.counter.cache_folder",
            lambda: tmp_path / "cache",
        )
        yield server
        server.shutdown()
