"""What logs and captures hold beside a request: its time, and its reply."""

from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from inspector.model.blocks import Json, as_object, well_formed
from inspector.model.request import Request
from inspector.providers.base import WireFormat
from inspector.util.json_input import timestamp

_EPOCH_SECONDS = range(10**9, 10**10)  # the years 2001 to 2286


def reply_in(saved: Any, wire: WireFormat) -> Json:
    """A reply that was saved as an object, or as the text of its body or stream."""
    if isinstance(saved, str):
        return wire.parse_reply(saved.encode(errors="replace"))
    return as_object(saved)


def logged_reply(entry: Json, wire: WireFormat) -> Json:
    """The reply of a log entry that has a `response`, a `usage` or both."""
    reply = reply_in(entry.get("response"), wire)
    reply = reply_in(reply["body"], wire) if "body" in reply else reply
    return {**reply, "usage": entry["usage"]} if entry.get("usage") else reply


def logged_time(value: object) -> datetime | None:
    """An ISO 8601 time, or the seconds or milliseconds since 1970."""
    if isinstance(value, int | float) and 0 < value < 1000 * _EPOCH_SECONDS.stop:
        seconds = value if value < _EPOCH_SECONDS.stop else value / 1000
        return datetime.fromtimestamp(seconds, UTC) if int(seconds) in _EPOCH_SECONDS else None
    return timestamp(value)


def with_reply(request: Request, reply: Json, wire: WireFormat) -> Request:
    """Raises BadJson if the usage is impossible."""
    usage = None
    if reported := as_object(reply.get("usage")):
        usage = wire.parse_usage(reported, reply.get("model"))
        usage = replace(usage, output_unfinished=reply.get("stop_reason", "") is None)
    reply_id = reply.get("id")
    reason = as_object(reply.get("diagnostics")).get("cache_miss_reason")
    return replace(
        request,
        usage=usage,
        results_cleared=wire.cleared_results(reply.get("context_management")),
        reply_id=well_formed(reply_id) if isinstance(reply_id, str) else None,
        miss_reason=reason if isinstance(reason, dict) else None,
    )


def has_failed(status: int | None, reply: Json) -> bool:
    """Tools give a status of 0 to a request whose connection was lost, even in mid-reply."""
    return status is not None and (status >= 300 or (status < 200 and not reply.get("usage")))
