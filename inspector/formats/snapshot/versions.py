"""Bring a saved file of any version up to the current one."""

from collections.abc import Callable
from typing import Any

import msgspec

from inspector.formats.snapshot.types import FORMAT, VERSION, Document
from inspector.model.blocks import Json
from inspector.util.json_input import BadJson

# The first step takes version 1 to 2, and so on. Each works on plain JSON and is kept for ever.
MIGRATIONS: tuple[Callable[[Json], Json], ...] = (
    lambda saved: saved,  # a turn that names no provider has that of version 1
)


def current_document(saved: Any) -> Document:
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise BadJson("it is not a snapshot")
    version = saved.get("version")
    if type(version) is not int or version < 1:
        raise BadJson('the snapshot is damaged: "version" must be a whole number of 1 or more')
    if version > VERSION:
        raise BadJson(
            f"it is a snapshot of version {version}, and this release reads up to version "
            f"{VERSION}; upgrade Prompt Inspector to open it"
        )
    for step in MIGRATIONS[version - 1 :]:
        saved = step(saved)
    try:
        return msgspec.convert({**saved, "version": VERSION}, Document)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadJson(f"the snapshot is damaged: {error}") from None
