"""What shows, in a recorded session, which files the client sent."""

import re

from inspector.model.load_result import FileKind
from inspector.model.parts import Label

# Lower-case phrases of its framing, by which most messages can be passed over unread.
WHOLE_FILE = ("contents of ",)
FILE_NOTES = ("changed on disk", "was modified", "no longer present")

AGENTS_WITHOUT_FILES = ("Explore", "Plan")

OUTPUT_STYLES = "output-styles"  # the folder of their files
_QUOTE_MARKS = re.compile(r"^(?:> )+", re.MULTILINE)
_KINDS: tuple[FileKind, ...] = ("rule", "import", "managed", "user", "local", "memory")


def unquoted(memory: str) -> str:
    """Without what the client's quoting of memory adds or hides, so that two texts compare."""
    return _QUOTE_MARKS.sub("", memory).replace("<\\/", "</")


def file_kind(label: Label) -> FileKind:
    """From the name that `framing.file_label` gave, for a file that the disk does not explain."""
    words = label.name.lower().split()[:2]
    return next((kind for kind in _KINDS if kind in words), "project")
