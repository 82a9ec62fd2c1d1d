"""The fixes that reasons attach to their advice. Each is proved before it is offered."""

import re
import zlib

from msgspec.structs import replace

from inspector.clients.reasons import PathFormatter, file_fix, move_fix
from inspector.model.fixes import Append, Copy, Edit, FileSent, Fix, ReplaceText
from inspector.model.load_result import SkippedFile

_MARKUP = re.compile(r"[*`<\[]|(?<![^\W_])_|_(?![^\W_])")
_PUNCTUATION = ".,:;!?)]}"


def as_import(path: str) -> str:
    """An import line, written so that the client parses it. Markup is harmless in a list item."""
    lead = "" if re.match(r"[A-Za-z0-9._/-]|~/", path) else "./"
    escaped = path.replace(" ", "\\ ")
    return f"{'- ' if _MARKUP.search(path) else ''}@{lead}{escaped}"


def import_line(path: str, importer: str, paths: PathFormatter) -> str:
    """The line with which `importer` would import a file."""
    return as_import(paths.relative(path, paths.os_path.dirname(importer)))


def import_host(paths: PathFormatter) -> str:
    return paths.import_host or paths.os_path.join(paths.cwd, "CLAUDE.md")


def add_import(file: SkippedFile, importer: str, paths: PathFormatter) -> Fix:
    title = f"Import {paths.name(file.path)} from {paths.name(importer)}"
    edit = Append(importer, import_line(file.path, importer, paths))
    return replace(file_fix(file, paths, "import", title, edit), goal=FileSent(file.path))


def move(file: SkippedFile, target: str, paths: PathFormatter) -> tuple[Fix, ...]:
    """Move a file. A new CLAUDE file hides AGENTS.md, so it then has to import that too."""
    fix, right = move_fix(file, target, paths), paths.os_path.basename(target)
    host = import_host(paths)
    if not (right.startswith("CLAUDE") and host.endswith("AGENTS.md")):
        return (fix,)
    edits = (*fix.edits, Append(target, import_line(host, target, paths)))
    title = f"{fix.title}, and import {paths.name(host)} from it"
    return replace(fix, action="move-and-import", title=title, edits=edits, safe=False), fix


def copy(file: SkippedFile, source: str, target: str, paths: PathFormatter, *more: Edit) -> Fix:
    title = f"Copy {paths.name(source)} to {paths.name(target)}" + ", and import that" * bool(more)
    fix = file_fix(file, paths, "copy", title, Copy(source, target), *more)
    return replace(fix, goal=FileSent(target, or_waiting=True))


def _stuck_text(written: str, path: str) -> str:
    """The text that follows the right path in an import, unless it looks like more of a name."""
    found = re.fullmatch(
        re.escape(path.replace(" ", "\\ ")) + r"(?![A-Za-z0-9_/-]|\.\w)(.*)", written
    )
    return found[1] if found else ""


def rewritten_import(file: SkippedFile, path: str) -> ReplaceText:
    """The edit that makes a file's import name another path, keeping the text that follows it."""
    written, new = file.written or "", as_import(path).removeprefix("- ")
    rest = _stuck_text(written, path) or written[len(written.rstrip(_PUNCTUATION)) :]
    # An import ends at the first space, so the rest of a name with spaces is still on the line.
    old = path if path.startswith(f"{written} ") else written
    new = f"{new} {rest}".rstrip()
    return ReplaceText(file.importer or "", f"@{old}", new, file.line or 1)


def correct_import(
    file: SkippedFile, meant: str, paths: PathFormatter, *, in_place: bool, safe: bool
) -> tuple[Fix, ...]:
    """Correct an import where it stands, or else repeat it at the end of its file."""
    importer, path = file.importer or "", file.instead or ""
    safe = safe or (file.missing and bool(_stuck_text(file.written or "", path)))
    # Several files may hold the same mistake, and each needs an id of its own.
    mark = f"{zlib.crc32(paths.name(importer).encode(errors='replace')):08x}"

    def fix(action: str, title: str, edit: Edit) -> Fix:
        made = file_fix(file, paths, f"{action}-{mark}", title, edit)
        return replace(made, goal=FileSent(meant, or_waiting=True), safe=safe)

    name, where = paths.name(meant), paths.name(importer)
    corrected = fix(
        "correct", f"Correct the import of {name} in {where}", rewritten_import(file, path)
    )
    repeated = fix(
        "repeat", f"Import {name} at the end of {where}", Append(importer, as_import(path))
    )
    return (corrected,) * in_place + (repeated,) * (not file.missing)
