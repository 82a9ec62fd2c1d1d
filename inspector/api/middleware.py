"""Watching a client's Messages calls from inside the SDK, without changing what they return."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import httpx2
from anthropic import (
    APIRequest,
    APIResponse,
    AsyncAPIResponse,
    AsyncCallNext,
    CallNext,
    Middleware,
)

from inspector.model.blocks import Json


class Recorder(Middleware):
    def __init__(self, write: Callable[[Json, Json | None, datetime], None]) -> None:
        self._write = write

    def handle(self, request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        sent = datetime.now(UTC)
        response = call_next(request)
        response.http_response = self._observed(request, response.http_response, sent)
        return response

    async def handle_async(
        self, request: APIRequest, call_next: AsyncCallNext
    ) -> AsyncAPIResponse[Any]:
        sent = datetime.now(UTC)
        response = await call_next(request)
        response.http_response = self._observed(request, response.http_response, sent)
        return response

    def _observed(
        self, request: APIRequest, reply: httpx2.Response, sent: datetime
    ) -> httpx2.Response:
        if not (request.path == "/v1/messages" and reply.is_success):
            return reply
        # From the wire, since the caller may change its lists while a reply streams.
        body = json.loads(reply.request.read())
        if isinstance(request.json, dict) and "model" in request.json:
            body["model"] = request.json["model"]  # Cloud clients move it into the URL.
        write = partial(self._write, body)
        if reply.is_closed:
            write(_usage(reply.content, request.stream), sent)
            return reply
        # The tap passes on decoded bytes, which these two headers no longer describe.
        stale = ("content-encoding", "content-length")
        return httpx2.Response(
            reply.status_code,
            headers=[pair for pair in reply.headers.multi_items() if pair[0] not in stale],
            stream=_Tap(reply, lambda content: write(_usage(content, request.stream), sent)),
            request=reply.request,
            extensions=reply.extensions,
        )


class _Tap(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Passes a body on as it arrives, and hands over all that did when it is closed."""

    def __init__(self, reply: httpx2.Response, finish: Callable[[bytes], None]) -> None:
        self._reply = reply
        self._finish = finish
        self._content = bytearray()

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._reply.iter_bytes():
            self._content += chunk
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._reply.aiter_bytes():
            self._content += chunk
            yield chunk

    def close(self) -> None:
        self._finish(bytes(self._content))
        self._reply.close()

    async def aclose(self) -> None:
        self._finish(bytes(self._content))
        await self._reply.aclose()


def _usage(content: bytes, streamed: bool) -> Json | None:
    """A stream reports usage at its start, then corrects it; a null there means no change."""
    usage: Json = {}
    for piece in content.splitlines() if streamed else [content]:
        if b'"usage"' in piece:
            with suppress(ValueError):  # The caller closed the stream in mid-line.
                event = json.loads(piece.removeprefix(b"data:"))
                reported = (event.get("message") or event).get("usage") or {}
                usage |= {key: value for key, value in reported.items() if value is not None}
    return usage or None
