"""Watching a client's Messages calls from inside the SDK, without changing what they return."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from datetime import UTC, datetime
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
from inspector.providers import default_provider


class Recorder(Middleware):
    """SDK middleware that reports each Messages call with its reply."""

    def __init__(self, write: Callable[[Json, Json, datetime], None]) -> None:
        self._write = write

    def handle(self, request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        sent = datetime.now(UTC)
        response = call_next(request)
        self._observe(request, response.http_response, sent)
        return response

    async def handle_async(
        self, request: APIRequest, call_next: AsyncCallNext
    ) -> AsyncAPIResponse[Any]:
        sent = datetime.now(UTC)
        response = await call_next(request)
        self._observe(request, response.http_response, sent)
        return response

    def _observe(self, request: APIRequest, reply: httpx2.Response, sent: datetime) -> None:
        if not (request.path == "/v1/messages" and reply.is_success):
            return
        # From the wire, since the caller may change its lists while a reply streams.
        body = json.loads(reply.request.read())
        if isinstance(request.json, dict) and "model" in request.json:
            body["model"] = request.json["model"]  # Cloud clients move it into the URL.

        def finish(content: bytes) -> None:
            self._write(body, default_provider().wire.parse_reply(content), sent)

        if reply.is_closed:
            finish(reply.content)
        else:
            reply.stream = _Tap(reply.stream, lambda raw: finish(_decoded(raw, reply)))


class _Tap(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Passes a body on as it arrives, and hands over all that did when it is closed."""

    def __init__(self, stream: Any, finish: Callable[[bytes], None]) -> None:
        self._stream = stream
        self._finish = finish
        self._raw = bytearray()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)  # A response asks its stream how long it took.

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            self._raw += chunk
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._raw += chunk
            yield chunk

    def close(self) -> None:
        self._finish(bytes(self._raw))
        self._stream.close()

    async def aclose(self) -> None:
        self._finish(bytes(self._raw))
        await self._stream.aclose()


def _decoded(raw: bytes, reply: httpx2.Response) -> bytes:
    """Without its content encoding."""
    try:
        return httpx2.Response(reply.status_code, headers=reply.headers, content=raw).content
    except httpx2.DecodingError:  # The caller closed the stream early.
        return b""
