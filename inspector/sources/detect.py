"""Tell what a path holds, by its content, and choose the reader for it."""

import os
import re
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Raw

from inspector.clients.claude_code.raw_bodies import INDEX_FILE, REQUEST_ENDING
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.util.json_input import BOM, MAX_DOCUMENT, MAX_LINE, BadJson, decode_as
from inspector.util.storage import open_file, read_bytes

_HEAD = 4096
_LINES_TRIED = 20
_TOML_LINE = re.compile(rb"^[ \t]*(\[\[?[a-z_.]+\]\]?[ \t\r]*(#.*)?$|[a-z_]+[ \t]*=)", re.MULTILINE)
_SNAPSHOT_HEAD = re.compile(rb'\{\s*"format"\s*:\s*"prompt-inspector-snapshot"')
_TRANSCRIPT_TYPES = ("user", "assistant", "attachment", "summary", "queue-operation", "api-request")
_EXPECTED = "a transcript, a request body, a capture, a section registry or a snapshot"


class Source(Protocol):
    def read(self, progress: Progress = no_progress) -> Timeline:
        """The present state. Asked again, a source reads only what is new."""


class _Envelope(msgspec.Struct):
    body: Raw = Raw()


class _Keys(msgspec.Struct):
    """The top-level keys that tell the formats apart. Their values are skipped, not parsed."""

    type: object = None
    format: object = None
    session: object = msgspec.field(default=None, name="sessionId")
    messages: Raw = Raw()
    log: Raw = Raw()
    request: _Envelope | str | list[object] | None = None
    tap: Raw = msgspec.field(default=Raw(), name="__claude_tap_compact_trace__")


_KEYS = msgspec.json.Decoder(_Keys)


def source_for(path: str, env: Environment, options: Options) -> Source:
    """Readers are imported here as they are needed, which keeps every command's start quick."""
    match _kind(path, options):
        case "project":
            from inspector.clients.claude_code.next_session import ProjectSource

            return ProjectSource(path, env, options)
        case "transcript":
            from inspector.clients.claude_code.transcript.source import TranscriptSource

            return TranscriptSource(path)
        case "registry":
            from inspector.sources.registry.source import RegistrySource

            return RegistrySource(path, env, options)
        case "snapshot":
            from inspector.sources.snapshot import SnapshotSource

            return SnapshotSource(path)
        case "capture":
            from inspector.sources.captures.source import CaptureSource

            return CaptureSource(path, options)
        case kind:
            from inspector.sources.request_log import RequestsSource

            return RequestsSource(path, as_lines=kind == "request lines")


def _kind(path: str, options: Options) -> str:
    if os.path.isdir(path):
        return "capture" if options.requests or _holds_raw_bodies(path) else "project"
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
    if head.lstrip().startswith(b"{") or ending in (".json", ".jsonl", ".har"):
        return _json_kind(path)
    if ending == ".md":
        raise InputError("to see how an instruction file loads, open its project's folder", path)
    if ending == ".toml" or _TOML_LINE.search(head):
        return "registry"
    raise InputError(f"it is not {_EXPECTED}", path)


def _holds_raw_bodies(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, INDEX_FILE)) and any(
        Path(folder).glob(f"*{REQUEST_ENDING}")
    )


def _json_kind(path: str) -> str:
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
        kind = _kind_of(decode_as(read_bytes(path, MAX_DOCUMENT), _KEYS))
    except BadJson as error:
        wrong_type = "unexpected value" in str(error)
        raise InputError(f"it is not {_EXPECTED}" if wrong_type else str(error), path) from error
    if kind is None:
        raise InputError(f"it is JSON, but not {_EXPECTED}", path)
    return "request" if kind == "request lines" else kind


def _kind_of_line(line: bytes) -> str | None:
    try:
        return _kind_of(decode_as(line.removeprefix(BOM), _KEYS))
    except BadJson:
        return None


def _kind_of(keys: _Keys) -> str | None:
    if keys.format == "prompt-inspector-snapshot":
        return "snapshot"
    if keys.tap or keys.log or (isinstance(keys.request, _Envelope) and keys.request.body):
        return "capture"
    if keys.messages or keys.request is not None:
        return "request lines"
    if keys.type in _TRANSCRIPT_TYPES or (keys.type and keys.session):
        return "transcript"
    return None
