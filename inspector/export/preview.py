"""What an export would write, for the user to look over first."""

from msgspec import Struct

from inspector.export.job import Export
from inspector.model.timeline import Progress

SHOWN_BYTES = 300_000
MEASURED_BYTES = 200_000_000  # Every turn of a long session as requests runs to gigabytes.


class Preview(Struct, frozen=True, kw_only=True):
    start: str
    size: int  # in bytes
    measured: bool  # False: it is larger than `size`
    secrets: str | None
    caveats: tuple[str, ...]


def preview(export: Export, progress: Progress) -> Preview:
    start, size = bytearray(), 0
    for chunk in export.chunks(progress):
        start += chunk[: SHOWN_BYTES - len(start)]
        size += len(chunk)
        if size > MEASURED_BYTES:
            break
    return Preview(
        start=start.decode(errors="ignore"),
        size=size,
        measured=size <= MEASURED_BYTES,
        secrets=export.secrets(progress),
        caveats=tuple(export.caveats()),
    )
