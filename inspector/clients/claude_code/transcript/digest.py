"""The hashes in a transcript: SHA-256 of JSON as JavaScript writes it, with sorted keys."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from json.encoder import encode_basestring
from typing import Any

from inspector.model.blocks import Json


def digest(value: Any) -> str:
    running = hashlib.sha256()
    _write(value, running.update)
    return running.hexdigest()


def growing_digests(role: str, rows: Iterable[list[Json]]) -> Iterator[str]:
    """The hash of a message after each further row of its blocks, in linear time."""
    running, separator = hashlib.sha256(b'{"content":['), b""
    for blocks in rows:
        for block in blocks:
            running.update(separator)
            _write(block, running.update)
            separator = b","
        closed = running.copy()
        closed.update(b'],"role":' + _scalar(role) + b"}")
        yield closed.hexdigest()


def without_markers(value: Any) -> Any:
    """The client drops `cache_control` at any depth before it hashes a message."""
    if isinstance(value, dict):
        return {key: without_markers(item) for key, item in value.items() if key != "cache_control"}
    return [without_markers(item) for item in value] if isinstance(value, list) else value


def _write(value: Any, emit: Callable[[bytes], None]) -> None:
    """Piece by piece, since a request may hold many megabytes."""
    if isinstance(value, dict):
        emit(b"{")
        keys = sorted(value, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
        for index, key in enumerate(keys):
            emit(b"," * bool(index) + _scalar(key) + b":")
            _write(value[key], emit)
        emit(b"}")
    elif isinstance(value, list):
        emit(b"[")
        for index, item in enumerate(value):
            emit(b"," * bool(index))
            _write(item, emit)
        emit(b"]")
    else:
        emit(_scalar(value))


def _scalar(value: object) -> bytes:
    if isinstance(value, str):
        # A lone surrogate cannot be encoded, and its backslash form is the one JavaScript writes.
        return encode_basestring(value).encode(errors="backslashreplace")
    if isinstance(value, float):
        return _number(value).encode()
    return b"null" if value is None else str(value).lower().encode()


def _number(value: float) -> str:
    from decimal import Decimal

    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return format(Decimal(repr(value or 0)).normalize(), "f")
    return repr(value).replace("e-0", "e-")
