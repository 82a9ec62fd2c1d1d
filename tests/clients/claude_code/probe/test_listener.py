import json
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from inspector.clients.claude_code.probe.listener import LARGEST_REQUEST, listening

BODY = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}


def send(listener, method, path, body=b"", headers=None):
    with closing(HTTPConnection(*listener.server_address)) as connection:
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_it_keeps_the_body_and_the_betas_but_no_other_header():
    headers = {"anthropic-beta": "one, two", "x-api-key": "made-up"}
    with listening() as listener:
        status, reply = send(listener, "POST", "/v1/messages?beta=true", json.dumps(BODY), headers)
    assert (status, json.loads(reply)["stop_reason"]) == (200, "end_turn")
    assert listener.bodies == [{**BODY, "betas": ["one", "two"]}]


def test_as_a_proxy_it_forwards_nothing():
    with socket.create_server(("127.0.0.1", 0)) as other, listening() as listener:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        assert send(listener, "CONNECT", address)[0] == 501
        assert send(listener, "POST", f"http://{address}/v1/messages", json.dumps(BODY))[0] == 404
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert listener.bodies == []


def test_a_request_past_the_limit_is_refused_unread():
    with listening() as listener:
        headers = {"content-length": str(LARGEST_REQUEST + 1)}
        assert send(listener, "POST", "/v1/messages", headers=headers)[0] == 413
    assert "128 MiB" in listener.problem
