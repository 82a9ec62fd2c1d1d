"""The file that an import which names nothing was probably meant to name."""

import os
from collections.abc import Iterator

from inspector.instructions.mentions import named_file
from inspector.instructions.reader import Reader
from inspector.instructions.tree import Tree
from inspector.model.trace import SkippedFile


def meant_file(reader: Reader, tree: Tree, missing: SkippedFile) -> str | None:
    guesses = _guesses(reader, tree, missing)
    return next((path for path in guesses if reader.files.state(path) == "file"), None)


def _guesses(reader: Reader, tree: Tree, missing: SkippedFile) -> Iterator[str]:
    configuration, importer = reader.configuration, missing.importer or ""
    written = (missing.written or "").partition("#")[0].replace("\\ ", " ")
    if not missing.prose and (named := named_file(reader, importer, written)):
        yield reader.target(importer, named[0])
    if missing.prose:
        if "/" in written:
            yield missing.path + ".md"
        return
    folder, name = os.path.split(missing.path)
    written = written.rstrip(".,:;!?)]}").lstrip("/")
    for base in (os.path.dirname(importer), configuration.cwd, configuration.key):
        yield configuration.absolute(written, base)
    yield missing.path + ".md"
    namesakes = tree.named(name)
    yield from (path for path in namesakes if path.lower() == missing.path.lower())
    if len(namesakes) == 1 and namesakes[0] != importer:
        yield namesakes[0]
    if siblings := [other for other in reader.files.names(folder) if other[:1] == name[:1]]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        most_edits = 1 + (len(name) > 12)
        if close := process.extractOne(
            name, siblings, scorer=OSA.distance, score_cutoff=most_edits
        ):
            yield os.path.join(folder, close[0])
