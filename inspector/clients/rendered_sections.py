"""Recognising, in a recorded request, the blocks that a registry's sections were rendered to."""

import os
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from inspector.formats.registry.parse import MAX_BYTES
from inspector.formats.registry.template import filled, first_fault
from inspector.formats.registry.types import Registry, Section, TextProvider
from inspector.model.errors import InputError
from inspector.model.parts import Label, Tier
from inspector.util.filesystem import is_inside
from inspector.util.storage import read_text

_ANY = "\0"  # stands for text that the registry does not fix
_MOST_TEXT = 4 * MAX_BYTES  # so that many sections on one large file cannot fill the memory
_FILES = f"From {_ANY}:\n\n{_ANY}"
_PROVIDED: dict[TextProvider, str] = {
    "instructions": _FILES,
    "minimal-instructions": _FILES,
    "memory": f"From {_ANY}MEMORY.md:\n\n{_ANY}",
    "skills": f"Available skills:\n{_ANY}",
    "agents": f"Available agents:\n{_ANY}",
    "environment": f"Working folder: {_ANY}\nPlatform: {_ANY}",
    "git": f"Git branch: {_ANY}\nChanges:{_ANY}",
    "date": f"Today's date is {_ANY}.",
    "time": f"The time is {_ANY}.",
    "deferred-tools": f"These tools exist, but must be loaded before use:\n{_ANY}",
}


class _Form(Struct, frozen=True):
    """A text that a section can render to: fixed pieces, with any text between them."""

    pieces: list[str]
    label: Label
    in_messages: bool
    blank_lines: int | None  # None if the text between the pieces may add some

    @property
    def weight(self) -> int:
        return sum(map(len, self.pieces))

    def fits(self, text: str) -> bool:
        """A regular expression would do this too, but could backtrack without end."""
        first, *rest = self.pieces
        if not rest:
            return text == first
        position, end = len(first), len(text) - len(rest[-1])
        if position > end or not (text.startswith(first) and text.endswith(rest[-1])):
            return False
        for piece in rest[:-1]:
            if (found := text.find(piece, position, end)) < 0:
                return False
            position = found + len(piece)
        return self.blank_lines in (None, text.count("\n\n"))


class RenderedSections:
    """The sections of some registries that have a text of their own and no `match`."""

    def __init__(self, registries: Iterable[Registry]) -> None:
        self._forms = [list(_forms(registry)) for registry in registries]

    def label(self, text: str, tier: Tier) -> Label | None:
        """The section that fixes most of this whole block. Sections that tie share the name."""
        for forms in self._forms:
            fitting = [f for f in forms if (tier == "system" or f.in_messages) and f.fits(text)]
            if fitting:
                most = max(form.weight for form in fitting)
                best = [form.label for form in fitting if form.weight == most]
                return replace(best[0], name=" or ".join(dict.fromkeys(one.name for one in best)))
        return None


def section_label(section: Section, section_id: str | None = None) -> Label:
    return Label(
        section.name,
        section.kind,
        section.group,
        changes=section.changes,
        version=section.version,
        note=section.note,
        id=section_id,
    )


def _forms(registry: Registry) -> Iterator[_Form]:
    room = _MOST_TEXT
    for section in registry.sections:
        if section.match or not section.produced or room < 0:
            continue
        in_messages = section.place != "system" or registry.dynamic_to_user
        for text in _texts(section, registry):
            room -= len(text)
            # A value within a line may add no paragraph, or a whole prompt could pass for it.
            open_ended = section.tag or section.provider or _ANY in text.split("\n")
            whole = f"<{section.tag}>\n{text}\n</{section.tag}>" if section.tag else text
            if whole.replace(_ANY, "").strip():
                blank_lines = None if open_ended else whole.count("\n\n")
                yield _Form(whole.split(_ANY), section_label(section), in_messages, blank_lines)


def _texts(section: Section, registry: Registry) -> list[str]:
    """What the section renders to, with `_ANY` for whatever varies."""
    if section.provider == "tool-guides":
        guides = (_open(tool.guide, registry).strip() for tool in registry.tools if tool.guide)
        return [text for guide in guides if guide for text in (guide, f"{guide}\n\n{_ANY}")]
    if section.provider:
        return [_PROVIDED[section.provider]]
    written = _written(section, registry)
    if not (text := _open(written, registry)):
        return []
    texts = [text]
    if text.strip() == _ANY:  # Only a variable, so nothing but its default is known.
        texts.append(filled(written, registry.variables))
    # A request may be older than an edit. Its first and last lines then still tell the section.
    lines = text.splitlines(keepends=True)
    if len(lines) > 2 and all(line.replace(_ANY, "").strip() for line in (lines[0], lines[-1])):
        texts.append(f"{lines[0]}{_ANY}\n{lines[-1]}")
    return texts


def _open(template: str, registry: Registry) -> str:
    if first_fault(template, registry.variables):
        return ""
    return filled(template, dict.fromkeys(registry.variables, _ANY))


def _written(section: Section, registry: Registry) -> str:
    """Empty for a file that may not or cannot be read, which `check` reports."""
    if not section.file:
        return section.text or ""
    try:
        path = os.path.realpath(os.path.join(registry.folder, section.file))
        inside = is_inside(path, os.path.realpath(registry.folder))
        return read_text(path, MAX_BYTES) if inside else ""
    except (InputError, ValueError):
        return ""
