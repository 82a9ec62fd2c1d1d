"""The text that two instruction files both send at the start, and the edits that remove a copy."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.features.checks.duplicates import repeated_text
from inspector.features.checks.passages import Passage, statements
from inspector.features.fixes.project import Project
from inspector.model.fixes import Edit, ReplaceText
from inspector.model.load_result import SentFile


class Occurrence(NamedTuple):
    """One of the two places that hold some text."""

    file: str
    line: int | None
    removed: str  # the lines that `edits` remove; without any, the sentences that are repeated
    edits: tuple[Edit, ...]


class Duplicate(NamedTuple):
    """Text that is sent twice."""

    copy: Occurrence  # the one that is sent later
    original: Occurrence


def duplicates(project: Project) -> Iterator[Duplicate]:
    prose = project.at_start.checks().prose()
    passages = [Passage(f.path, text, f.path) for f, text in prose if isinstance(f, SentFile)]
    for repeats in repeated_text(passages):
        start, original, _ = repeats[0]
        texts = [repeat.text for repeat in repeats]
        later = _copy(start.passage, [repeat.start.line or 1 for repeat in repeats], texts)
        earlier = _copy(original.passage, [one.original.line or 1 for one in repeats], texts)
        yield Duplicate(later, earlier)


def _copy(passage: Passage, starts: Sequence[int], texts: Sequence[str]) -> Occurrence:
    """Only paragraphs and list items that are repeated in full are removed."""
    lines, found = re.split(r"(?<=\n)", passage.text), list(statements(passage.text))
    removed: dict[int, str] = {}
    for start, text in zip(starts, texts, strict=True):
        rest = _plain(text)
        for statement in (one for one in found if one.lines_before + 1 >= start):
            _, words, after = rest.partition(_plain(statement.text))
            if words:
                first, rest = statement.lines_before, after
                removed[first + 1] = "".join(lines[first : first + statement.line_count])
            elif statement.lines_before + 1 > start:
                break
    # From the bottom up, so that each edit leaves the line numbers of the next as they are.
    edits = tuple(ReplaceText(passage.name, removed[n], "", n) for n in sorted(removed)[::-1])
    return Occurrence(passage.name, starts[0], "".join(removed.values()) or "\n".join(texts), edits)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
