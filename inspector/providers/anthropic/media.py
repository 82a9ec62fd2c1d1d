"""Estimates for what no tokenizer can count: images, PDFs and hidden thinking."""

import binascii
import math
import re
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress

from inspector.model.blocks import Json
from inspector.model.model_info import ModelInfo

_PATCH = 28
_HEADER_CHARACTERS = 400_000  # of base64; a JPEG's size may lie behind its metadata
_PDF_PAGE_TOKENS = 2250  # the middle of the documented 1,500 to 3,000
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")
_OBJECT_STREAM = re.compile(rb"/Type\s*/ObjStm\b.{0,300}?stream\r?\n", re.DOTALL)
_MAX_STREAM, _MAX_INFLATED = 2**20, 2**26
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def image_tokens(source: Json, model: ModelInfo) -> int:
    """An image of unknown size counts as the largest."""
    long_edge, limit = (1568, 1568) if model.vocabulary == "3.0" else (2576, 4784)
    size = _image_size(_decoded(str(source.get("data", ""))[:_HEADER_CHARACTERS]))
    if size is None or not all(size):
        return limit
    short, long = sorted(size)

    def patches(edge: int) -> int:
        return math.ceil(edge / _PATCH) * math.ceil(max(round(edge * short / long), 1) / _PATCH)

    # The API shrinks an image, keeping its shape, until both its long edge and its area fit.
    return patches(bisect_right(range(1, min(long, long_edge) + 1), limit, key=patches))


def pdf_tokens(source: Json) -> int:
    """A PDF that is given by reference, or is encrypted, counts as one page."""
    data = _decoded(str(source.get("data", "")))
    pages = sum(len(_PDF_PAGE.findall(piece)) for piece in (data, *_object_streams(data)))
    return max(pages, 1) * _PDF_PAGE_TOKENS


def _object_streams(pdf: bytes) -> Iterator[bytes]:
    """The compressed streams in which most PDF writers keep the pages' dictionaries."""
    room = _MAX_INFLATED
    for found in _OBJECT_STREAM.finditer(pdf):
        with suppress(zlib.error):
            compressed = memoryview(pdf)[found.end() : found.end() + _MAX_STREAM]
            inflated = zlib.decompressobj().decompress(compressed, room)
            room -= len(inflated)
            yield inflated
        if room <= 0:
            return


def hidden_thinking_tokens(signature: str) -> int:
    return max(round((len(signature) - 300) / 4.5), 0)


def _decoded(data: str) -> bytes:
    try:
        return binascii.a2b_base64(data)
    except ValueError:
        return b""


def _image_size(data: bytes) -> tuple[int, ...] | None:
    try:
        if data.startswith(b"\x89PNG"):
            return struct.unpack_from(">II", data, 16)
        if data.startswith(b"GIF8"):
            return struct.unpack_from("<HH", data, 6)
        if data.startswith(b"\xff\xd8"):
            at = 2
            while data[at + 1] not in _JPEG_FRAMES:
                at += 2 + struct.unpack_from(">H", data, at + 2)[0]
            return struct.unpack_from(">HH", data, at + 5)
        return _webp_size(data) if data[8:12] == b"WEBP" else None
    except (struct.error, IndexError):
        return None


def _webp_size(data: bytes) -> tuple[int, ...]:
    if data[12:16] == b"VP8X":
        return tuple(int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))
