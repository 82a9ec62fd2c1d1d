"""HAR files, as mitmproxy and browsers write them."""

import binascii
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

from msgspec import Raw, Struct
from msgspec.json import Decoder

from inspector.model.exchange import Exchange
from inspector.providers.base import WireFormat
from inspector.sources.replies import has_failed
from inspector.util.json_input import BadJson, decode, decode_as, timestamp


class _Text(Struct):
    text: str | None = None
    encoding: str | None = None

    def content(self) -> bytes:
        data = (self.text or "").encode()
        try:
            return binascii.a2b_base64(data) if self.encoding == "base64" else data
        except binascii.Error:
            return b""


class _Request(Struct, rename="camel"):
    method: str = ""
    url: str = ""
    post_data: _Text | None = None


class _Response(Struct):
    status: int | None = None
    content: _Text | None = None


class _Entry(Struct, rename="camel"):
    request: _Request
    response: _Response | None = None


class _Start(Struct, rename="camel"):
    started_date_time: object = None


class HarLog(Struct):
    """The part of a HAR file that is read."""

    entries: list[Raw]


_ENTRY = Decoder(_Entry)
_START = Decoder(_Start | None)
_UNDATED = datetime.max.replace(tzinfo=UTC)


def har_entries(
    log: HarLog, wire: WireFormat
) -> Iterator[tuple[str, Callable[[str], Exchange | None]]]:
    """The entries in the order sent, which a HAR file need not keep."""
    starts = (decode_as(bytes(entry), _START) for entry in log.entries)
    times = [timestamp(start.started_date_time) if start else None for start in starts]
    for index in sorted(range(len(times)), key=lambda index: times[index] or _UNDATED):
        yield f"entry {index + 1}", partial(_exchange, wire, log.entries[index], times[index])


def _exchange(wire: WireFormat, raw: Raw, time: datetime | None, where: str) -> Exchange | None:
    entry = decode_as(bytes(raw), _ENTRY)
    request, response = entry.request, entry.response or _Response()
    if not wire.is_model_call(request.method, request.url):
        return None
    if not (request.post_data and request.post_data.text):
        raise BadJson("it was saved without the request's body")
    content = response.content.content() if response.content else b""
    reply = wire.parse_reply(content)
    return Exchange(
        where=where,
        body=decode(request.post_data.content()),
        time=time,
        reply=reply,
        failed=has_failed(response.status, reply),
    )
