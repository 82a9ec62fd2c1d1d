"""Loading indexed lines again, with a small cache."""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import msgspec

from inspector.clients.claude_code.framing import FILE_PHRASES
from inspector.clients.claude_code.transcript.index import Extent
from inspector.model.blocks import Json
from inspector.model.errors import InputError
from inspector.providers.blocks import checked_message
from inspector.util.json_input import BadJson, decode, decode_as
from inspector.util.priority import give_way
from inspector.util.storage import MIB, open_file

_CACHE_BYTES = 12 * MIB
_HEAD = 512
_LONG_LINE = 64 * 1024
_FILE_PHRASES = [phrase.encode() for phrase in FILE_PHRASES]
_ESCAPED_LETTER = re.compile(rb"\\u(?!00[0-7])")  # The client writes none, but other tools do.

T = TypeVar("T")


class Lines:
    """Opens the file for each read, so that the client may delete it on any system."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._cache: dict[Extent, Json] = {}
        self._cached_bytes = 0
        self._lock = threading.Lock()
        self._holds = lru_cache(maxsize=256)(self._search_lines)
        # A search for files follows that for a sentence, and need not read these lines again.
        self._without_files: set[Extent] = set()

    def _raw(self, extent: Extent) -> bytes:
        with open_file(self._path, buffering=0) as file:
            file.seek(extent[0])
            raw = file.read(extent[1])
        if len(raw) != extent[1]:
            raise InputError("it was cut short while it was open", self._path)
        return raw

    def entry(self, extent: Extent) -> Json:
        """The line's object, to be read only; empty if the line turns out to be malformed."""
        give_way()
        with self._lock:
            if extent in self._cache:
                self._cache[extent] = self._cache.pop(extent)
                return self._cache[extent]
        try:
            value = decode(self._raw(extent))
        except BadJson:
            value = None
        entry: Json = value if isinstance(value, dict) else {}
        entry.pop("toolUseResult", None)  # A second copy, which is never sent.
        with self._lock:
            self._cached_bytes += extent[1] * (extent not in self._cache)
            self._cache[extent] = entry
            while self._cached_bytes > _CACHE_BYTES and len(self._cache) > 1:
                oldest = next(iter(self._cache))
                self._cached_bytes -= oldest[1]
                del self._cache[oldest]
        return entry

    def fields(self, extent: Extent, decoder: "msgspec.json.Decoder[T]") -> T | None:
        """A few fields of a line, which is quicker than all of it."""
        try:
            return decode_as(self._raw(extent), decoder)
        except BadJson:
            return None

    def message(self, extent: Extent) -> Json | None:
        try:
            return checked_message(self.entry(extent).get("message"), "message")
        except BadJson:
            return None

    def hold(self, extents: tuple[Extent, ...], words: Sequence[str]) -> bool:
        """Whether these lines hold each lower-case word, in any case."""
        return all(self._holds(extents, word) for word in words)

    def _search_lines(self, extents: tuple[Extent, ...], word: str) -> bool:
        wanted, escapable = word.encode(), not word.isascii()
        with open_file(self._path, buffering=0) as file:
            for offset, length in extents:
                if word in FILE_PHRASES and (offset, length) in self._without_files:
                    continue
                file.seek(offset)
                line = file.read(length)
                # Half of a tool result's line is a second copy, which is never sent.
                copy = line.find(b',"toolUseResult":')
                if copy > 0 and b'"role":"user"' in line[: min(copy, _HEAD)]:
                    line = line[:copy]
                lower = line.lower()
                worth_noting = length > _LONG_LINE and word not in FILE_PHRASES
                if worth_noting and not any(phrase in lower for phrase in _FILE_PHRASES):
                    self._without_files.add((offset, length))
                if wanted in lower or (escapable and _ESCAPED_LETTER.search(line)):
                    return True
        return False
