"""The files that a text names after an `@`, however loosely."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.util.filesystem import FileSystem

_AT_WORD = re.compile(r"[@＠]([^\s@＠]{1,1000})")
# The path in a word that has punctuation, or text in another script, stuck to its end.
_PATH_STARTS = (re.compile(r"[\w./\\~-]*[\w-]"), re.compile(r".*?[^./]\.[A-Za-z0-9]+"))


class Mention(NamedTuple):
    """An existing file that is named after an `@`."""

    path: str
    written: str  # the path as it stands there
    word: str  # all that follows the `@`, up to white space
    offset: int  # of the `@`
    line: int


def mentions(text: str, source: str, home: str, files: FileSystem) -> Iterator[Mention]:
    """The mentions in the text of the file `source`. Relative paths start at its folder."""
    line, counted = 1, 0
    for found in _AT_WORD.finditer(text):
        word = found[1]
        starts = (start[0] for pattern in _PATH_STARTS if (start := pattern.match(word)))
        for written in dict.fromkeys((word, *starts)):
            spelled = home + written[1:] if written.startswith("~/") else written
            path = os.path.normpath(os.path.join(os.path.dirname(source), spelled))
            if files.state(path) == "file":
                line, counted = line + text.count("\n", counted, found.start()), found.start()
                yield Mention(path, written, word, found.start(), line)
                break
