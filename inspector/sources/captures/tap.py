"""Traces of claude-tap and claude-trace: a record for each line, or one compact document."""

from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from inspector.model.exchange import Exchange
from inspector.providers.base import WireFormat
from inspector.sources.replies import has_failed, logged_time, reply_in
from inspector.util.json_input import MAX_LINE, BadJson, decode, decode_as, timestamp
from inspector.util.storage import MIB

COMPACT_VERSION = 1
_REFERENCE = "__claude_tap_blob_ref__"
_DAY_MS = 86_400_000


class _Request(Struct):
    method: str = "POST"
    path: str = "/v1/messages"
    url: str | None = None
    timestamp: object = None
    body: Raw = Raw(b"null")


class _Response(Struct):
    status: int | None = None
    status_code: int | None = None
    body_raw: str | None = None
    body: Raw = Raw(b"null")


class _Record(Struct):
    request: _Request | None = None
    response: _Response | None = field(default_factory=_Response)
    timestamp: object = None
    duration_ms: float | None = None
    wrapped: "_Record | None" = field(default=None, name="record")


class Blob(Struct):
    """A value that a compact trace stores once."""

    payload: Raw


_RECORD = Decoder(_Record)


def compact_entries(
    records: list[Raw], blobs: Mapping[str, Blob], wire: WireFormat
) -> Iterator[tuple[str, Callable[[str], Exchange | None]]]:
    for number, record in enumerate(records, 1):
        yield f"record {number}", partial(tap_exchange, wire, record, blobs)


def tap_exchange(
    wire: WireFormat, raw: Raw | bytes, blobs: Mapping[str, Blob], where: str
) -> Exchange | None:
    outer = decode_as(bytes(raw), _RECORD)
    record = outer.wrapped or outer
    request, response = record.request, record.response or _Response()
    if request is None or not wire.is_model_call(request.method, request.url or request.path):
        return None
    # claude-tap stamps a record when its reply has ended.
    ended, taken = timestamp(record.timestamp), min(max(record.duration_ms or 0, 0), _DAY_MS)
    sent = ended - timedelta(milliseconds=taken) if ended else logged_time(request.timestamp)
    reply = reply_in(decode(bytes(response.body)) or response.body_raw, wire)
    # claude-trace writes a null response for a request that was never answered.
    status = 0 if record.response is None else response.status_code or response.status
    return Exchange(
        where=where,
        body=_expanded(decode(bytes(request.body)), blobs),
        time=sent,
        reply=reply,
        failed=has_failed(status, reply),
    )


def _expanded(body: Any, blobs: Mapping[str, Blob]) -> Any:
    """A reference stands for a whole field of the body, or for one message."""
    size = 0

    def resolved(value: Any) -> Any:
        nonlocal size
        if not (isinstance(value, dict) and isinstance(value.get(_REFERENCE), dict)):
            return value
        blob = blobs.get(str(value[_REFERENCE].get("hash")))
        if blob is None:
            raise BadJson("it refers to a blob that the trace does not contain")
        size += len(blob.payload)
        if size > MAX_LINE:
            raise BadJson(f"its request is larger than the limit of {MAX_LINE // MIB} MiB")
        return decode(bytes(blob.payload))

    if not isinstance(body, dict):
        return body
    whole = {key: resolved(value) for key, value in body.items()}
    if isinstance(whole.get("messages"), list):
        whole["messages"] = [resolved(message) for message in whole["messages"]]
    return whole
