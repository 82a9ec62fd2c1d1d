"""Tell what a path holds, by its content, and choose the reader for it."""

import os
import re
from typing import Literal

import msgspec
from msgspec import Raw

from inspector.clients import all_clients, client_by_id
from inspector.clients.base import Client
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.timeline import Source
from inspector.providers import default_provider
from inspector.util.json_input import (
    BOM,
    MAX_DOCUMENT,
    MAX_LINE,
    BadJson,
    UnexpectedValue,
    decode_as,
)
from inspector.util.storage import open_file, read_bytes

_HEAD = 4096
_LINES_TRIED = 20
_TOML_LINE = re.compile(rb"^[ \t]*(\[\[?[a-z_.]+\]\]?[ \t\r]*(#.*)?$|[a-z_]+[ \t]*=)", re.MULTILINE)
_SNAPSHOT_HEAD = re.compile(rb'\{\s*"format"\s*:\s*"prompt-inspector-snapshot"')
_ARRAY_HEAD = re.compile(rb"\s*\[\s*\{")
_EXPECTED = "a transcript, a request body, a capture, a section registry or a snapshot"


# A client stands for a transcript of its own.
FileFormat = (
    Literal["project", "registry", "snapshot", "capture", "request", "request lines"] | Client
)


class _Envelope(msgspec.Struct):
    body: Raw = Raw()


class _Keys(msgspec.Struct):
    """The top-level keys that tell the formats apart. Their values are skipped, not parsed."""

    format: object = None

    messages: Raw = Raw()
    contents: Raw = Raw()
    input: Raw = Raw()
    model: Raw = Raw()
    log: Raw = Raw()
    request: _Envelope | str | list[object] | None = None
    tap: Raw = msgspec.field(default=Raw(), name="__claude_tap_compact_trace__")


_KEYS = msgspec.json.Decoder(_Keys)


def source_for(path: str, kind: FileFormat, env: Environment, options: Options) -> Source:
    """Readers are imported here as they are needed, which keeps every command's start quick."""
    match kind:
        case "project":
            return client_by_id(options.client).next_session(path, env, options)
        case Client() as client:
            return client.open_transcript(path)
        case "registry":
            from inspector.sources.registry.source import RegistrySource

            return RegistrySource(path, env, options)
        case "snapshot":
            from inspector.sources.snapshot import SnapshotSource

            return SnapshotSource(path)
        case "capture":
            from inspector.sources.captures.source import CaptureSource

            return CaptureSource(path, options, default_provider())
        case _:
            from inspector.sources.request_log import RequestsSource

            return RequestsSource(path, kind == "request lines", default_provider())


def detect_format(path: str, options: Options) -> FileFormat:
    if os.path.isdir(path):
        captured = any(one.captures and one.captures.holds_bodies(path) for one in all_clients())
        return "capture" if options.requests or captured else "project"
    with open_file(path) as file:
        head = file.read(_HEAD).removeprefix(BOM)
        if not head:
            raise InputError("it is empty", path)
    ending = os.path.splitext(path)[1].lower()
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError("it is UTF-16 text; save it as UTF-8", path)
    if b"\0" in head:
        raise InputError(f"it is a binary file, not {_EXPECTED}", path)
    if _SNAPSHOT_HEAD.match(head.lstrip()):
        return "snapshot"
    if _ARRAY_HEAD.match(head):
        return "request"
    if head.lstrip().startswith(b"{") or ending in (".json", ".jsonl", ".har"):
        return _json_kind(path)
    if ending == ".md":
        raise InputError("to see how an instruction file loads, open its project's folder", path)
    if ending == ".toml" or _TOML_LINE.search(head):
        return "registry"
    raise InputError(f"it is not {_EXPECTED}", path)


def _json_kind(path: str) -> FileFormat:
    with open_file(path) as file:
        tried = 0
        while tried < _LINES_TRIED and (line := file.readline(MAX_LINE)):
            if len(line) == MAX_LINE:
                tried += 1
                break  # Only a whole document may be this long.
            if line.removeprefix(BOM).strip():
                tried += 1
                # An indented line lies inside a document, whatever it may look like alone.
                if (tried == 1 or line.startswith(b"{")) and (kind := _kind_of_line(line)):
                    return kind
    if not tried:
        raise InputError("it is empty", path)
    try:
        kind = _kind_of(read_bytes(path, MAX_DOCUMENT))
    except BadJson as error:
        wrong_type = isinstance(error, UnexpectedValue)
        raise InputError(f"it is not {_EXPECTED}" if wrong_type else str(error), path) from error
    if kind is None:
        raise InputError(f"it is JSON, but not {_EXPECTED}", path)
    return "request" if kind == "request lines" else kind


def _kind_of_line(line: bytes) -> FileFormat | None:
    try:
        return _kind_of(line.removeprefix(BOM))
    except BadJson:
        return None


def _kind_of(raw: bytes) -> FileFormat | None:
    keys = decode_as(raw, _KEYS)
    if keys.format == "prompt-inspector-snapshot":
        return "snapshot"
    if keys.tap or keys.log or (isinstance(keys.request, _Envelope) and keys.request.body):
        return "capture"
    # A session that is one object has messages too, but it names no model beside them.
    if (keys.messages and keys.model) or keys.request is not None:
        return "request lines"
    # The reader of requests refuses those of Google and OpenAI by name.
    other: FileFormat | None = (
        "request lines" if keys.messages or keys.contents or (keys.input and keys.model) else None
    )
    return next((client for client in all_clients() if client.is_transcript(raw)), other)
