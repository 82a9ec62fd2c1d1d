"""Finding the lines at which known sections begin: a client's own, and the user's."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from inspector.clients.rendered_sections import RenderedSections, section_label
from inspector.formats.registry.parse import load_registry
from inspector.formats.registry.types import FILE_NAME, Registry, Section
from inspector.model.errors import InputError
from inspector.model.parts import Label, Tier
from inspector.util.storage import config_folder


class SectionPattern(Struct, frozen=True):
    """The start of a line at which a known section begins."""

    regex: str
    label: Label
    tier: str | None = None
    one_paragraph: bool = False
    custom: bool = False  # the user's own, so trusted at the start of any line


class PatternFinder:
    """Finds openings in a text. The first of several that fit wins."""

    def __init__(self, patterns: Iterable[SectionPattern]) -> None:
        self._patterns = list(patterns)
        choice = "|".join(f"({pattern.regex})" for pattern in self._patterns) or "(?!)"
        self._pattern = re.compile(f"^(?:{choice})", re.MULTILINE)

    def _matched(self, found: re.Match[str]) -> SectionPattern:
        return self._patterns[(found.lastindex or 1) - 1]

    def first_in(self, text: str) -> SectionPattern | None:
        """The opening with which this text begins."""
        found = self._pattern.match(text.lstrip("\n"))
        return self._matched(found) if found else None

    def all_in(self, text: str, start: int = 0) -> Iterator[tuple[int, SectionPattern]]:
        return (
            (found.start(), self._matched(found)) for found in self._pattern.finditer(text, start)
        )


class SectionPatterns:
    """Registries are read on first use, since most commands name few layers or none."""

    def __init__(
        self, registries: Sequence[str], bundled: Callable[[], list[SectionPattern]]
    ) -> None:
        self._registries = registries
        self._bundled = bundled

    @cached_property
    def _loaded(self) -> tuple[list[Registry], list[str]]:
        registries, problems = [], []
        for path in filter(os.path.lexists, self._registries):
            try:
                registries.append(load_registry(path))
            except InputError as error:
                problems.append(f"Layers are named without this registry: {error}")
        return registries, problems

    @property
    def problems(self) -> list[str]:
        return self._loaded[1]

    @cached_property
    def rendered(self) -> RenderedSections:
        return RenderedSections(self._loaded[0])

    def _finder(self, tier: Tier, bundled: Iterable[SectionPattern]) -> PatternFinder:
        sections = (registry.sections for registry in self._loaded[0])
        custom = (one for each in sections for one in patterns_of_sections(each, custom=True))
        return PatternFinder(o for o in (*custom, *bundled) if o.tier in (None, tier))

    @cached_property
    def system(self) -> PatternFinder:
        return self._finder("system", self._bundled())

    @cached_property
    def messages(self) -> PatternFinder:
        return self._finder("messages", self._bundled())

    @cached_property
    def custom_system(self) -> PatternFinder:
        return self._finder("system", ())

    @cached_property
    def custom_messages(self) -> PatternFinder:
        return self._finder("messages", ())

    def label_with(self, section_id: str | None) -> Label | None:
        if section_id is None:
            return None
        return next(
            (pattern.label for pattern in self._bundled() if pattern.label.id == section_id), None
        )


def registry_files(project: str | None) -> tuple[str, ...]:
    """The registries that add to the bundled one, strongest first, existing or not."""
    folders = [Path(project), *Path(project).parents] if project else []
    own = [folder / FILE_NAME for folder in folders]
    nearest = next(filter(os.path.lexists, own), None)
    paths = (*own[:1], nearest, config_folder() / FILE_NAME)
    return tuple(dict.fromkeys(str(path) for path in paths if path))


def patterns_of_sections(sections: Iterable[Section], custom: bool) -> list[SectionPattern]:
    matches = [(match, section) for section in sections for match in section.match if match]
    return [
        SectionPattern(
            re.escape(match),
            section_label(s, None if custom else s.name),
            s.tier,
            s.one_paragraph,
            custom,
        )
        for match, s in sorted(matches, key=lambda pair: -len(pair[0]))
    ]
