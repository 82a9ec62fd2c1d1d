"""Captures that are one file: a whole document, or JSON lines that may grow."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from inspector.model.errors import InputError
from inspector.model.exchange import CaptureReader, Exchange, Unreadable
from inspector.model.timeline import Progress
from inspector.providers.base import WireFormat
from inspector.sources.captures.har import HarLog, har_entries
from inspector.sources.captures.tap import COMPACT_VERSION, Blob, compact_entries, tap_exchange
from inspector.util.json_input import BOM, MAX_DOCUMENT, MAX_LINE, BadJson, LineCursor, decode_as
from inspector.util.storage import open_file, read_bytes, stamp

Parse = Callable[[str], Exchange | None]

_LINES_TRIED = 20


class _Compact(Struct):
    version: int


class _Document(Struct):
    log: HarLog | None = None
    compact: _Compact | None = field(default=None, name="__claude_tap_compact_trace__")
    records: list[Raw] = []
    blobs: dict[str, Blob] = {}


class _Line(Struct):
    request: Raw = Raw()


_DOCUMENT = Decoder(_Document)
_LINE = Decoder(_Line)


def file_reader(path: str, wire: WireFormat) -> CaptureReader:
    with open_file(path) as file:
        lines = (file.readline(MAX_LINE).removeprefix(BOM) for _ in range(_LINES_TRIED))
        return (_LinesReader if any(map(_is_record, lines)) else _DocumentReader)(path, wire)


def _is_record(line: bytes) -> bool:
    try:
        return bool(decode_as(line, _LINE).request) and not line.startswith((b" ", b"\t"))
    except BadJson:
        return False


def _parsed(where: str, parse: Parse) -> Iterator[Exchange | Unreadable]:
    try:
        exchange = parse(where)
    except BadJson as error:
        yield Unreadable(where, str(error))
    else:
        yield from [exchange] if exchange else []


class _LinesReader:
    def __init__(self, path: str, wire: WireFormat) -> None:
        self._wire = wire
        self._cursor = LineCursor(path)

    def still_valid(self) -> bool:
        with open_file(self._cursor.path) as file:
            return self._cursor.still_valid(file)

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        with open_file(self._cursor.path) as file:
            for _, line in self._cursor.lines(file, progress):
                where = f"line {self._cursor.line_number}"
                yield from _parsed(where, partial(tap_exchange, self._wire, line, {}))

    def notices(self) -> list[str]:
        return []


class _DocumentReader:
    def __init__(self, path: str, wire: WireFormat) -> None:
        self._wire = wire
        self._path = path
        self._stamp = stamp(path)
        self._finished = False

    def still_valid(self) -> bool:
        return self._finished and stamp(self._path) == self._stamp

    def new_exchanges(self, progress: Progress) -> Iterator[Exchange | Unreadable]:
        entries = [] if self._finished else self._entries()
        for done, (where, parse) in enumerate(entries):
            progress(done, len(entries))
            yield from _parsed(where, parse)
        self._finished = True

    def _entries(self) -> list[tuple[str, Parse]]:
        try:
            document = decode_as(read_bytes(self._path, MAX_DOCUMENT).removeprefix(BOM), _DOCUMENT)
            if document.log:
                return list(har_entries(document.log, self._wire))
        except BadJson as error:
            raise InputError(str(error), self._path) from error
        if document.compact is None:
            raise InputError(
                "it is neither a HAR file nor a trace with one record per line", self._path
            )
        if document.compact.version != COMPACT_VERSION:
            cause = f"it is a compact trace of version {document.compact.version}"
            raise InputError(f"{cause}; export it from claude-tap as JSON lines", self._path)
        return list(compact_entries(document.records, document.blobs, self._wire))

    def notices(self) -> list[str]:
        return []
