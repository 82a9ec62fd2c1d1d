"""Decoding JSON that others wrote, within our limits."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO, NoReturn, TypeVar

import msgspec
from xxhash import xxh3_64

from inspector.model.blocks import well_formed
from inspector.model.errors import InputError
from inspector.util.storage import MIB, settled_stamp

MAX_DEPTH = 100
MAX_LINE = 128 * MIB
MAX_DOCUMENT = 1024 * MIB
BOM = b"\xef\xbb\xbf"

_ANY = msgspec.json.Decoder()
_SHORT = 16 * 1024
_CONTAINERS = (dict, list)
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"

T = TypeVar("T")


class BadJson(ValueError):
    """JSON that cannot be used. Its text says why, as a clause that can follow a file's name."""


class UnexpectedValue(BadJson):
    """The JSON is valid, but a value has the wrong type."""


def decode(raw: bytes, wrapping: int = 0) -> Any:
    """Decode JSON.

    `wrapping` is how many levels the file's format adds around what the limit is for.
    """
    value = decode_as(raw, _ANY)
    # Too few brackets rule out such a depth. In a long text, looking at the values is quicker.
    if len(raw) < _SHORT and raw.count(b"{") + raw.count(b"[") <= MAX_DEPTH:
        return value
    level = [value]
    for _ in range(MAX_DEPTH + wrapping + 1):
        level = [
            item
            for container in level
            if isinstance(container, _CONTAINERS)
            for item in (container.values() if isinstance(container, dict) else container)
        ]
        if not level:
            return value
    raise BadJson(_TOO_DEEP)


def decode_as(raw: bytes, decoder: "msgspec.json.Decoder[T]") -> T:
    """Decode only the fields that the decoder's type names; the rest is skipped, which is fast."""
    try:
        try:
            return decoder.decode(raw)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # JavaScript writes lone surrogates, which only `json` reads; it also names the line.
            value: T = json.loads(raw.decode("utf-8-sig"), parse_constant=_refuse_constant)
            if decoder.type is Any:
                return value
            return decoder.decode(well_formed(json.dumps(value, ensure_ascii=False)))
    except BadJson:
        raise
    except RecursionError:
        raise BadJson(_TOO_DEEP) from None
    except UnicodeError:
        raise BadJson("it is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, " if error.lineno > 1 else ""
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise BadJson(f"it is not valid JSON: {cause} at {where}column {error.colno}") from None
    except ValueError as error:
        raise UnexpectedValue(f"it contains an unexpected value: {error}") from None


def _refuse_constant(name: str) -> NoReturn:
    raise BadJson(f"it is not valid JSON: it contains {name}, which JSON does not allow")


def is_complete(line: bytes) -> bool:
    try:
        decode_as(line, _ANY)
    except BadJson:
        return False
    return True


def is_cut_short(line: bytes) -> bool:
    """Whether this is the start of a JSON value whose writer stopped in mid-line."""
    try:
        _ANY.decode(line.rstrip())
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        return "truncated" in str(error)
    return False


def skipped_lines_notice(line_numbers: list[int], fault: str) -> list[str]:
    """The notice, if any is due, of lines that could not be read."""
    if not line_numbers:
        return []
    first, more = line_numbers[0], len(line_numbers) - 1
    others = f", as were {more:,} more" if more else ""
    return [f"Line {first:,} is {fault} and was skipped{others}."]


def timestamp(text: object) -> datetime | None:
    """An ISO 8601 time; UTC if it names no zone."""
    try:
        time = datetime.fromisoformat(text) if isinstance(text, str) else None
    except ValueError:
        return None
    if time is None or not 1970 < time.year < 9999:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


class Bookmark(msgspec.Struct, frozen=True):
    """The place of a `LineCursor`, in a form that can be stored."""

    offset: int
    line_number: int
    line_open: bool
    checksum: bytes


class LineCursor:
    """The place reached in a JSON-lines file that grows, and a checksum of all that lies before."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.offset = 0
        self.line_number = 0
        self._line_open = False
        self._checksum = xxh3_64()
        self._checked = settled_stamp(path)  # the file's stamp when the checksum last held

    def still_valid(self, file: BinaryIO) -> bool:
        """Whether the file was only appended to. If not, reading must start again.

        An edit can be anywhere and can keep the size, so a changed file is checked in full. That
        takes about 20 ms for 100 MB.
        """
        now = settled_stamp(self.path)
        if now is None or now != self._checked:
            if not self.resume(file, self.bookmark()):
                return False
            self._checked = now
        return True

    def bookmark(self) -> Bookmark:
        return Bookmark(self.offset, self.line_number, self._line_open, self._checksum.digest())

    def resume(self, file: BinaryIO, mark: Bookmark) -> bool:
        """Move to a bookmark, if all that lies before it is unchanged."""
        checksum, left, buffer = xxh3_64(), mark.offset, memoryview(bytearray(MIB // 4))
        file.seek(0)
        while left and (count := file.readinto(buffer[:left])):  # type: ignore[attr-defined]
            checksum.update(buffer[:count])
            left -= count
        if left or checksum.digest() != mark.checksum:
            return False
        self.offset, self.line_number = mark.offset, mark.line_number
        self._line_open, self._checksum = mark.line_open, checksum
        return True

    def lines(
        self, file: BinaryIO, progress: Callable[[int, int], None]
    ) -> Iterator[tuple[int, bytes]]:
        """(offset, line) for each new line that is not blank. A half-written one has to wait.

        A line counts as read once the caller asks for the next, so one that raised comes again.
        """
        size, reported = file.seek(0, 2), self.offset
        file.seek(self.offset)
        while line := file.readline(MAX_LINE + 1):
            number = self.line_number + (not self._line_open)
            if len(line) > MAX_LINE:
                cause = f"this line is longer than the limit of {MAX_LINE // MIB} MiB"
                raise InputError(cause, self.path, number)
            ended = line.endswith(b"\n")
            if not ended and not is_complete(line):
                return
            self.line_number, self._line_open = number, True
            content = line.removeprefix(BOM)
            if not content.isspace():
                yield self.offset + len(line) - len(content), content
            self._checksum.update(line)
            self.offset += len(line)
            self._line_open = not ended
            if self.offset - reported > 4 * MIB:
                progress(reported := self.offset, size)
