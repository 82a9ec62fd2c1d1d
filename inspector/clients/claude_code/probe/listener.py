"""A loopback server that keeps the client's requests and ends each turn. It forwards nothing."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from inspector.clients.claude_code.probe.invocation import MESSAGES_PATH
from inspector.model.blocks import Json
from inspector.util.json_input import BadJson, decode
from inspector.util.storage import MIB

LARGEST_REQUEST = 128 * MIB
_MOST_REQUESTS = 20
_TEXT = {"type": "text", "text": "ok"}


class Listener(ThreadingTCPServer):
    """A loopback server that stands in for the API."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.bodies: list[Json] = []
        self.problem: str | None = None  # why a request could not be kept

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that is ended in mid-request breaks its connection, which is no fault."""


@contextmanager
def listening() -> Iterator[Listener]:
    with Listener() as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield listener
        finally:
            listener.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    timeout = 30

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        if not 0 <= length <= LARGEST_REQUEST:
            self.server.problem = f"it is larger than the limit of {LARGEST_REQUEST // MIB} MiB"
            return self.send_error(413)
        raw = self.rfile.read(length)
        if self.path.partition("?")[0] != MESSAGES_PATH:
            return self.send_error(404)
        try:
            body = decode(raw)
            if not isinstance(body, dict) or not isinstance(body.get("messages"), list):
                raise BadJson('it has no "messages" list')
        except BadJson as error:
            self.server.problem = str(error)
            return self.send_error(400)
        if betas := self.headers.get("anthropic-beta"):
            body["betas"] = [beta.strip() for beta in betas.split(",")]
        if len(self.server.bodies) < _MOST_REQUESTS:
            self.server.bodies.append(body)
        return self._end_turn(body)

    def _end_turn(self, request: Json) -> None:
        """Plain text: a tool call would be run, and an error retried with another request."""
        usage = {"input_tokens": 0, "output_tokens": 0}
        stop = {"stop_reason": "end_turn", "stop_sequence": None}
        message = {
            "id": "msg_dry_run",
            "type": "message",
            "role": "assistant",
            "model": request.get("model"),
            "usage": usage,
        }
        if not request.get("stream"):
            return self._send(
                "application/json", json.dumps({**message, **stop, "content": [_TEXT]})
            )
        events: dict[str, Json] = {
            "message_start": {"message": {**message, "content": [], "stop_reason": None}},
            "content_block_start": {"index": 0, "content_block": {**_TEXT, "text": ""}},
            "content_block_delta": {"index": 0, "delta": {**_TEXT, "type": "text_delta"}},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": stop, "usage": usage},
            "message_stop": {},
        }
        lines = (
            f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
            for kind, fields in events.items()
        )
        return self._send("text/event-stream", "".join(lines))

    def _send(self, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for our own answer."""
