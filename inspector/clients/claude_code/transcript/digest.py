"""The hashes in a transcript: SHA-256 of JSON as JavaScript writes it, with sorted keys."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from msgspec.structs import replace

from inspector.model.blocks import Json
from inspector.model.parts import History
from inspector.model.request import Marker, Request

_GAP = "\0messages\0"  # stands for the messages while the rest of a request is written


def digest(value: Any) -> str:
    running = hashlib.sha256()
    _write(value, running.update)
    return running.hexdigest()


class RequestDigests:
    """The hashes of a session's requests. What the one before held is not hashed again."""

    def __init__(self) -> None:
        self._history = History()
        self._messages: list[bytes] = []  # those of that history, without markers
        self._running = [hashlib.sha256()]  # the hash before each of the first few of those
        self._rest: Json = {}
        self._start = self._end = b""  # what stands before and after the messages
        self._lock = threading.Lock()

    def of(self, request: Request, shape: Json) -> str:
        """`shape` supplies what a body leaves out, such as an empty list of tools."""
        history = request.messages
        rest = shape | replace(request, messages=History()).body() | {"messages": [_GAP]}
        marked = _by_message(request)
        with self._lock:
            if rest != self._rest:
                start, self._end = _encoded(rest).split(_scalar(_GAP), 1)
                if start != self._start:
                    self._running = [hashlib.sha256(start)]
                self._rest, self._start = rest, start
            kept = history.shared_length(self._history)
            added = [_encoded(part.body()) for part in history.parts(kept)]
            self._history, self._messages = history, self._messages[:kept] + added
            first = min(marked, default=history.length)
            del self._running[kept + 1 :]
            for index in range(len(self._running) - 1, first):
                self._running.append(self._running[-1].copy())
                self._running[-1].update(b"," * bool(index) + self._messages[index])
            running, messages, end = self._running[first].copy(), self._messages, self._end
        for index, message in enumerate(messages[first:], first):
            running.update(b"," * bool(index))
            running.update(_marked(request, index, marked[index]) if index in marked else message)
        running.update(end)
        return running.hexdigest()


def _marked(request: Request, index: int, markers: tuple[Marker, ...]) -> bytes:
    alone = History(History(), request.messages.prefix(index + 1).last)
    body = replace(request, tools=(), system=(), messages=alone, markers=markers).body()
    return _encoded(body["messages"][0])


def _by_message(request: Request) -> dict[int, tuple[Marker, ...]]:
    """The markers of each message that has any, as if it were the first."""
    found: dict[int, tuple[Marker, ...]] = {}
    for marker in request.markers:
        match marker.path:
            case ("messages", int(index), *within) if 0 <= index < request.messages.length:
                moved = Marker(("messages", 0, *within), marker.value)
                found[index] = (*found.get(index, ()), moved)
    return found


def _encoded(value: Any) -> bytes:
    pieces: list[bytes] = []
    _write(value, pieces.append)
    return b"".join(pieces)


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
        for index, (key, lead) in enumerate(_sorted_keys(tuple(value))):
            emit(b"," + lead if index else lead)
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


@lru_cache(maxsize=256)  # Messages and blocks have the same few sets of keys.
def _sorted_keys(keys: tuple[str, ...]) -> list[tuple[str, bytes]]:
    """Each key in JavaScript's order, with the bytes that stand before its value."""
    ordered = sorted(keys, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
    return [(key, _scalar(key) + b":") for key in ordered]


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
