"""The JSON of `files`."""

from typing import Any

from inspector.clients.reasons import NO_CHANGE
from inspector.features.files.listing import FileListing, ListedFile
from inspector.model.load_result import SentFile


def files_json(listing: FileListing) -> dict[str, Any]:
    return {
        "counter": listing.count_method,
        "notices": listing.notices,
        "start": list(map(_entry, listing.start)),
        "after_reads": list(map(_entry, listing.after_reads)),
        "skipped": list(map(_entry, listing.skipped)),
    }


def _entry(row: ListedFile) -> dict[str, Any]:
    file = row.file
    entry: dict[str, Any] = {"path": file.path, "kind": file.kind, "tokens": row.tokens}
    if isinstance(file, SentFile):
        entry |= {"text": file.text, "cut": file.cut}
    else:
        entry |= {"reason": file.reason, "waiting": file.waiting}
    return entry | {"explanation": row.advice.explanation, "fix": row.advice.fix or NO_CHANGE}
