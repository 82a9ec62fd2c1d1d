"""The text that two instruction files both send at the start, and the edits that remove a copy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.features.checks.duplicates import Repeat, Sentence, repeated_lines, repeated_text
from inspector.features.checks.passages import Passage
from inspector.features.fixes.project import Project
from inspector.model.fixes import Edit, ReplaceText
from inspector.model.load_result import SentFile


class Occurrence(NamedTuple):
    """One of the two places that hold some text."""

    file: str
    line: int | None
    removed: str  # the lines that `edits` remove; without any, the sentences that are repeated
    edits: tuple[Edit, ...]
    headings: tuple[str, ...]  # the heading or lead-in above each of its repeats
    is_whole_file: bool


class Duplicate(NamedTuple):
    """Text that is sent twice."""

    copy: Occurrence  # the one that is sent later
    original: Occurrence


def duplicates(project: Project) -> Iterator[Duplicate]:
    prose = project.at_start.checks().prose()
    passages = [Passage(f.path, text, f.path) for f, text in prose if isinstance(f, SentFile)]
    for repeats in repeated_text(passages):
        later = _copy(repeats, [repeat.start for repeat in repeats])
        earlier = _copy(repeats, [repeat.original for repeat in repeats])
        yield Duplicate(later, earlier)


def _copy(repeats: Sequence[Repeat], starts: Sequence[Sentence]) -> Occurrence:
    """Only paragraphs and list items that are repeated in full are removed."""
    name, removed = starts[0].passage.name, repeated_lines(repeats, starts)
    # From the bottom up, so that each edit leaves the line numbers of the next as they are.
    edits = tuple(ReplaceText(name, removed[n], "", n) for n in sorted(removed)[::-1])
    text = "".join(removed.values()) or "\n".join(repeat.text for repeat in repeats)
    headings = tuple(start.heading.strip("#: \t") for start in starts)
    is_whole = bool(edits) and len(text.split()) == len(starts[0].passage.text.split())
    return Occurrence(name, starts[0].line or 1, text, edits, headings, is_whole)
