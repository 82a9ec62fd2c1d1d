"""Turn a fix's edits into the steps that would make them, given the files as they are now."""

import codecs
import os
import re
import stat
from collections.abc import Iterable
from itertools import takewhile

from inspector.features.fixes.json_edits import edit_json
from inspector.features.fixes.overlay import Overlay
from inspector.features.fixes.steps import (
    LARGEST_FILE,
    ChangeMode,
    MakeFolder,
    Rename,
    Step,
    Write,
    can_perform,
    fingerprint,
    paths_of,
)
from inspector.model.errors import InputError
from inspector.model.fixes import (
    AllowReading,
    Append,
    ConvertToLf,
    ConvertToUtf8,
    Copy,
    Edit,
    MakeExecutable,
    Move,
    RemoveFrontMatterKey,
    ReplaceText,
    TextEdit,
)
from inspector.util.filesystem import FileSystem, parents

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_FRONT_MATTER = re.compile(r"---[ \t\r]*\n(.*?)^---[ \t\r]*$(?:\r?\n)*", re.DOTALL | re.MULTILINE)
_LINE_END = re.compile(r"\r\n|\n|\r")


def plan(edits: Iterable[Edit], files: FileSystem) -> tuple[tuple[Step, ...], Overlay]:
    """The steps, and the files after them. Raises InputError if an edit does not fit."""
    steps: list[Step] = []
    after = Overlay(files)
    for edit in edits:
        try:
            step = _step(edit, after)
        except OSError as error:
            raise InputError.from_os(error, edit.path) from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"it cannot be edited: {error}", edit.path) from error
        if step == step.inverse():
            continue
        target = paths_of(step)[-1]
        above = reversed(parents(os.path.dirname(target)))
        missing = list(takewhile(lambda folder: after.state(folder) == "absent", above))
        for one in (*map(MakeFolder, reversed(missing)), step):
            if not can_perform(one, after):
                raise InputError("something else is in its place", target)
            after.perform(one)
            steps.append(one)
    return tuple(steps), after


def _step(edit: Edit, files: FileSystem) -> Step:
    path = files.real(edit.path)
    if isinstance(edit, Move):
        source, target = (files.in_real_folder(one) for one in (edit.path, edit.target))
        if target.startswith(source + os.sep):
            raise ValueError("it cannot be moved into itself")
        return Rename(source, target, fingerprint(source, files))
    if isinstance(edit, AllowReading | MakeExecutable):
        mode = stat.S_IMODE(files.mode(path))
        reading = stat.S_IRUSR | (stat.S_IXUSR if files.state(path) == "folder" else 0)
        added = reading if isinstance(edit, AllowReading) else stat.S_IXUSR
        return ChangeMode(path, mode, mode | added)
    before = files.content(path, LARGEST_FILE)
    if before is None and (files.state(edit.path) != "absent" or isinstance(edit, Copy)):
        raise ValueError("it is not a file that can be read")
    if isinstance(edit, Copy):
        mode = stat.S_IMODE(files.mode(path)) & 0o777 | stat.S_IWUSR
        return Write(files.in_real_folder(edit.target), None, before, mode)
    if isinstance(edit, ConvertToUtf8):
        return Write(path, before, before and _as_utf8(before))
    if isinstance(edit, ConvertToLf):
        return Write(path, before, before and before.replace(b"\r\n", b"\n"))
    return Write(path, before, _edited(before or b"", edit))


def decode(content: bytes) -> str:
    """A file's text, in the encoding that its BOM names or else UTF-8. Stray bytes are kept."""
    encoding = next((name for bom, name in _BOMS.items() if content.startswith(bom)), None)
    if encoding:
        return content.decode(encoding, "replace")
    return content.decode(errors="surrogateescape")


def _as_utf8(content: bytes) -> bytes:
    text = decode(content)
    if content.startswith(tuple(_BOMS)):
        if "\ufffd" in text:
            raise ValueError("it is not in the encoding that its BOM names")
        return text.encode()
    # Western text has few accents in a row, and is never mixed with valid UTF-8.
    if re.search("\0|[\udc80-\udcff]{4}|[\x80-\ud7ff\ue000-\U0010ffff]", text):
        raise ValueError("its encoding is not known")
    return content.decode("cp1252").encode()


def _edited(content: bytes, edit: TextEdit) -> bytes:
    if content.startswith(tuple(_BOMS)):
        raise ValueError("it is not UTF-8 text")
    bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    text = decode(content[len(bom) :])
    newline = found[0] if (found := _LINE_END.search(text)) else "\n"
    if isinstance(edit, Append):
        text = _appended(text, edit.line.replace("\n", newline), newline)
    elif isinstance(edit, ReplaceText):
        text = _replaced(text, edit, newline)
    elif isinstance(edit, RemoveFrontMatterKey):
        text = _without_key(text, edit.key)
    else:
        text = edit_json(text, edit, newline)
    return bom + text.encode(errors="surrogateescape")


def _appended(text: str, line: str, newline: str) -> str:
    ends = len(_LINE_END.findall(text[len(text.rstrip("\r\n")) :]))
    gap = newline * max(0, 2 - ends) if text else ""
    return text + gap + line + newline


def _replaced(text: str, edit: ReplaceText, newline: str) -> str:
    starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
    old = re.compile(f"(?:{_LINE_END.pattern})".join(map(re.escape, edit.old.split("\n"))))
    found = old.search(text, starts[edit.line - 1]) if 0 < edit.line <= len(starts) else None
    if not found:
        raise ValueError("the text to replace is not there")
    return text[: found.start()] + edit.new.replace("\n", newline) + text[found.end() :]


def _without_key(text: str, key: str) -> str:
    if not (block := _FRONT_MATTER.match(text)):
        raise ValueError("it has no front matter")
    # A value goes on over indented lines, list items and a closing bracket.
    field = rf"""(?m)^["']?{re.escape(key)}["']?[ \t]*:.*\n(?:[ \t\]-].*\n|\r?\n)*"""
    rest = re.sub(field, "", block[1])
    if not rest.strip():
        return text[block.end() :]
    return text[: block.start(1)] + rest + text[block.end(1) :]
