"""The line starts at which known sections begin: the bundled ones, and the user's own."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct, convert

from inspector.clients.claude_code import framing
from inspector.formats.registry.types import FILE_NAME, Section
from inspector.model.errors import InputError
from inspector.model.parts import ChangeRate, Label, LayerKind, Tier
from inspector.util.resources import resource
from inspector.util.storage import config_folder

BUNDLED = resource("registries", "claude-code.toml")


class SectionPattern(Struct, frozen=True):
    pattern: str
    label: Label
    tier: str | None = None
    one_paragraph: bool = False
    custom: bool = False  # the user's own, so trusted at the start of any line


class _Recognised(Struct, frozen=True):
    """As much of a `Section` as the bundled registry uses."""

    name: str
    match: tuple[str, ...]
    kind: LayerKind = "section"
    changes: ChangeRate | None = None
    tier: str | None = None
    one_paragraph: bool = False
    group: None = None
    version: None = None
    note: None = None


class PatternFinder:
    """Finds openings in a text. The first of several that fit wins."""

    def __init__(self, patterns: Iterable[SectionPattern]) -> None:
        self._patterns = list(patterns)
        choice = "|".join(f"({opening.pattern})" for opening in self._patterns) or "(?!)"
        self._pattern = re.compile(f"^(?:{choice})", re.MULTILINE)

    def _opening(self, found: re.Match[str]) -> SectionPattern:
        return self._patterns[(found.lastindex or 1) - 1]

    def first_in(self, text: str) -> SectionPattern | None:
        """The opening with which this text begins."""
        found = self._pattern.match(text.lstrip("\n"))
        return self._opening(found) if found else None

    def all_in(self, text: str, start: int = 0) -> Iterator[tuple[int, SectionPattern]]:
        return (
            (found.start(), self._opening(found)) for found in self._pattern.finditer(text, start)
        )


class SectionPatterns:
    """Registries are read on first use, since most commands name few layers or none."""

    def __init__(self, extensions: Sequence[str] = ()) -> None:
        self._extensions = extensions

    @cached_property
    def _custom(self) -> tuple[list[SectionPattern], list[str]]:
        patterns: list[SectionPattern] = []
        problems = []
        for path in filter(os.path.lexists, self._extensions):
            from inspector.formats.registry.parse import load_registry

            try:
                patterns += _from_sections(load_registry(path).sections, custom=True)
            except InputError as error:
                problems.append(f"Layers are named without this registry: {error}")
        return patterns, problems

    @property
    def problems(self) -> list[str]:
        return self._custom[1]

    def _finder(self, tier: Tier, bundled: Iterable[SectionPattern]) -> PatternFinder:
        return PatternFinder(o for o in (*self._custom[0], *bundled) if o.tier in (None, tier))

    @cached_property
    def system(self) -> PatternFinder:
        return self._finder("system", _bundled())

    @cached_property
    def messages(self) -> PatternFinder:
        return self._finder("messages", _bundled())

    @cached_property
    def custom_system(self) -> PatternFinder:
        return self._finder("system", ())

    @cached_property
    def custom_messages(self) -> PatternFinder:
        return self._finder("messages", ())

    def named(self, name: str | None) -> Label | None:
        return next((opening.label for opening in _bundled() if opening.label.name == name), None)


def registry_files(project: str | None) -> tuple[str, ...]:
    """The registries that add to the bundled one, strongest first, existing or not."""
    folders = [Path(project), *Path(project).parents] if project else []
    own = [folder / FILE_NAME for folder in folders]
    nearest = next(filter(os.path.lexists, own), None)
    paths = (*own[:1], nearest, config_folder() / FILE_NAME)
    return tuple(dict.fromkeys(str(path) for path in paths if path))


@cache
def _bundled() -> list[SectionPattern]:
    import tomllib

    # A test validates this file, which spares every command the parser of users' registries.
    entries = tomllib.loads(BUNDLED.read_text(encoding="utf-8"))["section"]
    sections = convert(entries, list[_Recognised])
    variable = [
        SectionPattern(pattern, label, "messages")
        for pattern, label in framing.VARIABLE_OPENINGS.items()
    ]
    return [*_from_sections(sections, custom=False), *variable]


def _from_sections(sections: Iterable[Section | _Recognised], custom: bool) -> list[SectionPattern]:
    matches = [(match, section) for section in sections for match in section.match if match]
    return [
        SectionPattern(
            re.escape(match),
            Label(s.name, s.kind, s.group, changes=s.changes, version=s.version, note=s.note),
            s.tier,
            s.one_paragraph,
            custom,
        )
        for match, s in sorted(matches, key=lambda pair: -len(pair[0]))
    ]
