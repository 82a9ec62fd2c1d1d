"""Files that a text names after an `@` in a way that imports nothing."""

import os
import re
from collections.abc import Iterator

from inspector.clients.claude_code.loader.document import Document
from inspector.clients.claude_code.loader.reader import FileReader
from inspector.model.load_result import SkippedFile

_AT = re.compile(r"""[@＠](?=((?:(?:import|include):? +| +)?["'`“<(\[]?)([^\n@]{1,255}))""")
_PATH_END = re.compile(r"(?<=[A-Za-z0-9])(?![A-Za-z0-9/\\])")
_MOST_ENDS = 12


def mentions(reader: FileReader, importer: str, document: Document) -> Iterator[SkippedFile]:
    """The files that a document names without importing them, with `instead` as the path should be
    written.
    """

    def mention(reason: str, path: str, written: str, line: int) -> SkippedFile:
        target = reader.target(importer, path)
        reader.watch(target)
        return SkippedFile(
            path=target,
            kind="import",
            reason=reason,
            importer=importer,
            line=line,
            written=written,
            instead=path,
        )

    imported = set()
    for via in reader.imports(document):
        target = reader.target(importer, via.path)
        if reader.files.state(target) != "absent":
            imported.add(target)
        elif not (via.incidental or via.cut_off) and (
            meant := named_file(reader, importer, via.path)
        ):
            yield mention("import-trailing-text", meant[0], via.written, via.line)
    for passage in document.passages:
        counted, line = 0, passage.line
        for at in _AT.finditer(passage.text):
            meant = named_file(reader, importer, at[2])
            if meant and reader.target(importer, meant[0]) not in imported:
                line += passage.text.count("\n", counted, at.start())
                counted = at.start()
                yield mention(passage.reason, meant[0], at[1] + meant[1], line)


def named_file(reader: FileReader, importer: str, text: str) -> tuple[str, str] | None:
    """The longest start of the text that names a file: as a path, and as written."""
    ends = [found.end() for found in _PATH_END.finditer(text)][:_MOST_ENDS]
    for end in reversed(ends):
        written = text[:end]
        if text[end : end + 1] in ("-", "_") and not os.path.splitext(written)[1]:
            continue  # `@build-team` does not name a script called `build`
        path = re.sub(r"\\([ _])", r"\1", written).replace("\\", "/")
        if reader.files.state(reader.target(importer, path)) == "file":
            return path, written
    return None
