"""The `usage` of a Messages API reply."""

from typing import Any

from msgspec import ValidationError, convert
from msgspec.structs import replace

from inspector.model.blocks import Json, as_object, well_formed
from inspector.model.usage import Usage
from inspector.util.json_input import BadJson

_MAX_COUNT = 1_000_000_000
_FALLBACK = "fallback_message"
_ANSWERING = ("message", _FALLBACK)


def parse_usage(usage: Json, model: object = None) -> Usage:
    """Read a reply's usage. `model` is the one that the reply names.

    Raises BadJson for a count that no API could report.
    """
    reported = replace(
        _counts(usage),
        speed=_word(usage.get("speed")),
        inference_geo=_word(usage.get("inference_geo")),
        service_tier=_word(usage.get("service_tier")),
        model=_word(model),
        web_searches=_count(as_object(usage.get("server_tool_use")), "web_search_requests"),
    )
    iterations = usage.get("iterations")
    if not isinstance(iterations, list):
        return reported
    own, others = _passes([entry for entry in iterations if isinstance(entry, dict)])
    if len(own) < 2 and (reported.total or not own):
        return replace(reported, passes=tuple(others))
    # The top-level figures add up the answering model's passes. Only the first is the prompt sent.
    first, later = own[0], [replace(each, output=0, continues=True) for each in own[1:]]
    return replace(
        reported,
        uncached=first.uncached,
        read=first.read,
        write=first.write,
        write_1h=first.write_1h,
        output=sum(each.output for each in own),
        passes=(*later, *others),
    )


def _passes(iterations: list[Json]) -> tuple[list[Usage], list[Usage]]:
    """The passes that the top-level figures add up, and the billed ones that they leave out."""
    fallback = next((e.get("model") for e in iterations if e.get("type") == _FALLBACK), None)
    own, others = [], []
    for entry in iterations:
        counts, answers = _counts(entry), entry.get("type", "message") in _ANSWERING
        if answers and fallback in (None, entry.get("model")):
            own.append(counts)
        elif counts.output or not answers:  # A refusal before any output is usually not billed.
            others.append(replace(counts, model=_word(entry.get("model"))))
    return own, others


def _counts(usage: Json) -> Usage:
    by_ttl, hour = as_object(usage.get("cache_creation")), "ephemeral_1h_input_tokens"
    return Usage(
        uncached=_count(usage, "input_tokens"),
        read=_count(usage, "cache_read_input_tokens"),
        write=_count(usage, "cache_creation_input_tokens"),
        write_1h=None if by_ttl.get(hour) is None else _count(by_ttl, hour),
        output=_count(usage, "output_tokens"),
    )


def _count(values: Json, name: str) -> int:
    """Tools that pass usage on may write 9 as 9.0 or "9"."""
    value = values.get(name) or 0
    if type(value) is int and 0 <= value <= _MAX_COUNT:
        return value
    try:
        count = value if isinstance(value, float) else convert(value, int, strict=False)
    except ValidationError:
        return 0
    if not count <= _MAX_COUNT:
        raise BadJson(f'"{name}" is not a possible count: the limit is {_MAX_COUNT:,}')
    return int(max(count, 0))


def _word(value: Any) -> str | None:
    return well_formed(value) if isinstance(value, str) and value else None
