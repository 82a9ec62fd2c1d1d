"""The hashes in a transcript: SHA-256 of JSON as JavaScript writes it, with sorted keys."""

import hashlib
from collections.abc import Iterable, Iterator
from json.encoder import encode_basestring
from typing import Any

from inspector.model.blocks import Json


def digest(value: Any) -> str:
    return hashlib.sha256(_canonical(value)).hexdigest()


def growing_digests(role: str, rows: Iterable[list[Json]]) -> Iterator[str]:
    """The hash of a message after each further row of its blocks, in linear time."""
    running, separator = hashlib.sha256(b'{"content":['), b""
    for blocks in rows:
        for block in blocks:
            running.update(separator + _canonical(block))
            separator = b","
        closed = running.copy()
        closed.update(b'],"role":' + _canonical(role) + b"}")
        yield closed.hexdigest()


def without_markers(value: Any) -> Any:
    """The client drops `cache_control` at any depth before it hashes a message."""
    if isinstance(value, dict):
        return {key: without_markers(item) for key, item in value.items() if key != "cache_control"}
    return [without_markers(item) for item in value] if isinstance(value, list) else value


def _canonical(value: Any) -> bytes:
    # A lone surrogate cannot be encoded, and its backslash form is the one JavaScript writes.
    return _text(value).encode(errors="backslashreplace")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
        return "{" + ",".join(f"{encode_basestring(key)}:{_text(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_text, value)) + "]"
    if isinstance(value, float):
        return _number(value)
    return "null" if value is None else str(value).lower()


def _number(value: float) -> str:
    from decimal import Decimal

    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return format(Decimal(repr(value or 0)).normalize(), "f")
    return repr(value).replace("e-0", "e-")
