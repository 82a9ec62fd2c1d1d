"""The marks between which Gemini CLI sends instruction files, and the imports inside them."""

import ntpath
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.clients.common.layers import Cut, file_label
from inspector.model.load_result import SentFile
from inspector.model.parts import FileKind, Label
from inspector.util.shell import is_windows_path

NESTED_OPENING = "--- Newly Discovered Project Context ---\n"
NESTED_CLOSING = "\n--- End Project Context ---"
SESSION_CONTEXT = Label("Session context", "section", changes="session")
_SERVERS = Label("MCP instructions", "mcp", changes="session")
LABELS = (SESSION_CONTEXT, _SERVERS)

_FILE_OPENING = re.compile(r"^--- Context from: (.+) ---\n", re.MULTILINE)
_FLAT_FILE = re.compile(r"--- File: (.+) ---\n")
_IMPORT_MARK = re.compile(r"<!-- Imported from: (\S+) -->\n|\n<!-- End of import from: (\S+) -->")
_FAILED_IMPORT = re.compile(r"<!-- (?:Import failed|File already processed): (\S+) (?:- .*? )?-->")
_SECTIONS: dict[str, FileKind] = {
    "<global_context>": "user",
    "<user_project_memory>": "memory",
    "<extension_context>": "extension",
    "<project_context>": "project",
}
_MOST_NESTING = 8


class _Import(NamedTuple):
    written: str
    start: int  # of its opening mark
    end: int  # after its closing mark
    text: str
    text_start: int


def framed(files: Sequence[SentFile]) -> str:
    """These files between their marks. An import is already part of its importer's text."""
    return "\n\n".join(
        f"--- Context from: {file.path} ---\n{file.text}\n--- End of Context from: {file.path} ---"
        for file in files
        if not file.inlined
    )


def section(kind: FileKind, files: Sequence[SentFile]) -> str:
    """The files of one kind between their tags; empty if there are none."""
    tag = next(tag for tag in _SECTIONS if _SECTIONS[tag] == kind)
    return f"{tag}\n{framed(files)}\n</{tag[1:]}\n" if files else ""


def context_cuts(text: str, around: Label, start: int = 0, group: str | None = None) -> list[Cut]:
    """Where each file after `start` begins. All that comes before the first is `around`."""
    cuts, done = [Cut(0, around)], start
    kind: FileKind = "project"
    while opening := _FILE_OPENING.search(text, done):
        closing = f"\n--- End of Context from: {opening[1]} ---"
        if (end := text.find(closing, opening.end() - 1)) < 0:
            break
        between = text[done : opening.start()]
        kind = next((_SECTIONS[tag] for tag in reversed(_SECTIONS) if tag in between), kind)
        body = text[opening.end() : end]
        first, *rest = _file_cuts(body, opening.end(), opening[1], kind, group)
        cuts += [first._replace(start=opening.start()), *rest]
        done = end + len(closing)
    # Only tags follow the last file, unless MCP servers have instructions.
    if len(cuts) > 1 and (servers := text.find("server instructions", done)) >= 0:
        cuts.append(Cut(max(text.rfind("\n", done, servers) + 1, done), _SERVERS))
    return cuts


def _file_cuts(
    text: str, offset: int, path: str, kind: FileKind, group: str | None, depth: int = 0
) -> Iterator[Cut]:
    """A file, interrupted by each of its imports."""
    own = Cut(offset, file_label(path, kind, group=group), without_imports(text))
    yield own
    paths = ntpath if is_windows_path(path) else posixpath
    for flat in list(_flat_files(text))[1:]:
        yield Cut(offset + flat.start, file_label(flat.written, "import", group=group), flat.text)
    imports = _imports(text) if depth < _MOST_NESTING else []
    for number, one in enumerate(imports, 1):
        target = paths.normpath(paths.join(paths.dirname(path), one.written))
        inner = _file_cuts(one.text, offset + one.text_start, target, "import", group, depth + 1)
        yield next(inner)._replace(start=offset + one.start)
        yield from inner
        if text[one.end : imports[number].start if number < len(imports) else None].strip():
            yield own._replace(start=offset + one.end)


def without_imports(text: str) -> str:
    """A file as its author wrote it, from the text that was sent for it."""
    if top := next(_flat_files(text), None):
        return top.text
    pieces, done = [], 0
    for one in _imports(text):
        pieces += [text[done : one.start], f"@{one.written}"]
        done = one.end
    return _FAILED_IMPORT.sub(r"@\1", "".join((*pieces, text[done:])))


def _imports(text: str) -> list[_Import]:
    """The outermost imports that were written into a text."""
    found: list[_Import] = []
    open_marks: list[re.Match[str]] = []
    for mark in _IMPORT_MARK.finditer(text):
        if mark[1]:
            open_marks.append(mark)
        elif open_marks and open_marks[-1][1] == mark[2]:
            opening = open_marks.pop()
            while found and found[-1].start > opening.start():
                found.pop()
            inner = text[opening.end() : mark.start()]
            found.append(_Import(mark[2], opening.start(), mark.end(), inner, opening.end()))
    return found


def _flat_files(text: str) -> Iterator[_Import]:
    """In the flat format, the file itself and then each import."""
    done = 0
    while opening := _FLAT_FILE.match(text, done):
        closing = f"\n--- End of File: {opening[1]} ---"
        if (end := text.find(closing, opening.end() - 1)) < 0:
            return
        done = end + len(closing) + 2
        yield _Import(opening[1], opening.start(), done, text[opening.end() : end], opening.end())
