"""What an export would write, for the user to look over first."""

from itertools import islice

from msgspec import Struct

from inspector.features.export.job import Export
from inspector.features.export.text import MORE_LAYERS
from inspector.model.timeline import Progress

SHOWN_LAYERS = 2000
SHOWN_BYTES = 300_000
MEASURED_BYTES = 200_000_000  # Every turn of a long session as requests runs to gigabytes.


class ExportPreview(Struct, frozen=True, kw_only=True):
    """The start of an export, and its size."""

    outline: str
    start: str  # of the file
    size: int  # in bytes
    measured: bool  # False: it is larger than `size`
    secrets: str | None
    caveats: tuple[str, ...]


def preview(export: Export, progress: Progress) -> ExportPreview:
    start, size = bytearray(), 0
    for chunk in export.chunks(progress):
        start += chunk[: SHOWN_BYTES - len(start)]
        size += len(chunk)
        if size > MEASURED_BYTES:
            break
    lines = list(islice(export.outline(progress), SHOWN_LAYERS + 1))
    return ExportPreview(
        outline="\n".join([*lines[:SHOWN_LAYERS], MORE_LAYERS] if lines[SHOWN_LAYERS:] else lines),
        start=start.decode(errors="ignore"),
        size=size,
        measured=size <= MEASURED_BYTES,
        secrets=export.secrets(progress),
        caveats=tuple(export.caveats()),
    )
