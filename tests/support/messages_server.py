"""A Messages endpoint on the loopback interface that caches marked prefixes."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Yes, while you wait."
OUTPUT_TOKENS = 7


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.received.append((dict(self.headers), body))
        if server.failures:
            error = {"type": "error", "error": {"type": "api_error", "message": "Busy"}}
            self._send(server.failures.pop(0), "application/json", json.dumps(error))
        elif "count_tokens" in self.path:
            self._send(200, "application/json", '{"input_tokens": 5}')
        elif body.get("stream"):
            events = _events(_message(body, server.cached))
            text = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self._send(200, "text/event-stream", text)
        else:
            self._send(200, "application/json", json.dumps(_message(body, server.cached)))

    def _send(self, status, kind, text):
        content = gzip.compress(text.encode()) if self.server.compress else text.encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.send_header("request-id", "req_from_a_header")
        if self.server.compress:
            self.send_header("content-encoding", "gzip")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _message(body, cached):
    """A token is four characters."""
    blocks = [*body.get("tools", ()), *body.get("system", ())]
    for message in body["messages"]:
        content = message["content"]
        blocks += [{"type": "text", "text": content}] if isinstance(content, str) else content
    prefix, read, marked = "", 0, [""]
    for block in blocks:
        prefix += json.dumps({k: v for k, v in block.items() if k != "cache_control"})
        read = len(prefix) // 4 if prefix in cached else read
        if "cache_control" in block:
            marked.append(prefix)
    cached.update(marked)
    kept = max(len(marked[-1]) // 4, read)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": body.get("model", "unnamed"),
        "content": [{"type": "text", "text": REPLY}],
        "stop_reason": "end_turn",
        "usage": {
            "input_tokens": len(prefix) // 4 - kept,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": kept - read,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


def _events(message):
    start = message | {"content": [], "usage": message["usage"] | {"output_tokens": 1}}
    final = {"input_tokens": None, "output_tokens": OUTPUT_TOKENS}
    return [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": final},
        {"type": "message_stop"},
    ]


@contextmanager
def serving():
    """`.received` holds (headers, body) pairs; `.failures` are statuses to answer with first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.received, server.failures, server.cached, server.compress = [], [], set(), False
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
