"""Text that reaches the model twice."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from inspector.analysis.checks.passages import Passage, statements
from inspector.model.findings import Finding

# In bytes, which weighs scripts without spaces fairly. One short sentence is often said twice on
# purpose, and costs next to nothing.
_SHORTEST = 80
_QUOTED = 60


class _Sentence(NamedTuple):
    passage: Passage
    line: int | None
    text: str


def duplicate_findings(passages: Iterable[Passage]) -> list[Finding]:
    """For texts that reach the model together: one finding for each pair that shares prose.

    Letter case and wrapping are ignored, and so is code.
    """
    findings = []
    first_said: dict[str, _Sentence] = {}
    for passage in passages:
        by_source: dict[int, list[list[tuple[_Sentence, _Sentence]]]] = {}
        for source, group in groupby(_with_originals(passage, first_said), _source):
            run = list(group)
            if (
                source
                and sum(len(copy.text.encode(errors="replace")) for copy, _ in run) >= _SHORTEST
            ):
                by_source.setdefault(source, []).append(run)
        findings += [_finding(*runs[0][0], len(runs) - 1) for runs in by_source.values()]
    return findings


def _with_originals(
    passage: Passage, first_said: dict[str, _Sentence]
) -> Iterator[tuple[_Sentence, _Sentence]]:
    """Each sentence with its first occurrence, which may be itself."""
    for statement in statements(passage.text):
        for text in statement.sentences():
            sentence = _Sentence(passage, passage.line_after(statement.lines_before), text)
            yield sentence, first_said.setdefault(" ".join(text.casefold().split()), sentence)


def _source(pair: tuple[_Sentence, _Sentence]) -> int | None:
    copy, original = pair
    return None if copy is original else id(original.passage)


def _finding(copy: _Sentence, original: _Sentence, more: int) -> Finding:
    quote = copy.text if len(copy.text) <= _QUOTED else copy.text[: _QUOTED - 1].rstrip() + "…"
    others = f" So {'do' if more > 1 else 'does'} {more} more." if more else ""
    if original.passage is not copy.passage:
        where = f"in {original.passage.place(original.line)}"
    else:
        where = "above it" if original.line == copy.line else f"at line {original.line}"
    return Finding(
        rule="duplicated-text",
        severity="warning",
        file=copy.passage.file,
        line=copy.line,
        message=f'"{quote}" in {copy.passage.name} repeats a passage {where}.{others}',
        fix="Keep one copy: every request pays for both, and they can drift apart.",
    )
