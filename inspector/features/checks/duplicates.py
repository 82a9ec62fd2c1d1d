"""Text that reaches the model twice."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from inspector.features.checks.passages import Passage, statements
from inspector.model.findings import Finding

# In bytes, which weighs scripts without spaces fairly. One short sentence is often said twice on
# purpose, and costs next to nothing.
_SHORTEST = 80
_QUOTED = 60

Count = Callable[[str], int | None]


class _Sentence(NamedTuple):
    passage: Passage
    line: int | None
    text: str


class Repeat(NamedTuple):
    """Consecutive sentences that were all said in one passage before."""

    start: _Sentence
    original: _Sentence
    text: str


_Said = dict[str, _Sentence]


def duplicate_findings(
    passages: Iterable[Passage], later: Iterable[Passage] = (), count: Count | None = None
) -> list[Finding]:
    """One finding for each pair of texts that shares prose, whatever its case and wrapping.

    `passages` reach the model together. Each of `later` may join them, but not the others of its
    kind. `count` gives a text's tokens, or None.
    """
    return [_finding(group, count) for group in repeated_text(passages, later)]


def repeated_text(passages: Iterable[Passage], later: Iterable[Passage] = ()) -> list[list[Repeat]]:
    """The repeats between each pair of texts."""
    said: _Said = {}
    groups = [group for passage in passages for group in _repeats(passage, said, said)]
    groups += [group for passage in later for group in _repeats(passage, said, {})]
    return groups


def _repeats(passage: Passage, before: _Said, own: _Said) -> Iterable[list[Repeat]]:
    """Grouped by where they were said first. New sentences are added to `own`."""
    by_source: dict[int, list[Repeat]] = {}
    for source, group in groupby(_with_originals(passage, before, own), _source):
        if source is not None:
            run = list(group)
            text = " ".join(copy.text for copy, _ in run)
            if len(text.encode(errors="replace")) >= _SHORTEST:
                by_source.setdefault(source, []).append(Repeat(*run[0], text))
    return by_source.values()


def _with_originals(
    passage: Passage, before: _Said, own: _Said
) -> Iterator[tuple[_Sentence, _Sentence]]:
    """Each sentence with its first occurrence, which may be itself."""
    for statement in statements(passage.text):
        for text in statement.sentences():
            sentence = _Sentence(passage, passage.line_after(statement.lines_before), text)
            key = " ".join(text.casefold().split())
            yield sentence, before.get(key) or own.setdefault(key, sentence)


def _source(pair: tuple[_Sentence, _Sentence]) -> int | None:
    copy, original = pair
    return None if copy is original else id(original.passage)


def _finding(repeats: list[Repeat], count: Count | None) -> Finding:
    start, original, text = repeats[0]
    quote = text if len(text) <= _QUOTED else text[: _QUOTED - 1].rstrip() + "…"
    if original.passage is not start.passage:
        where = f"in {original.passage.place(original.line)}"
    else:
        where = "above it" if original.line == start.line else f"at line {original.line}"
    whole = "\n".join(repeat.text for repeat in repeats)
    tokens = count(whole) if count else None
    size = f"{len(whole):,} characters" if tokens is None else f"{tokens:,} tokens"
    cost = f"With {len(repeats) - 1} more, that" if repeats[1:] else "That"
    return Finding(
        rule="duplicated-text",
        severity="warning",
        file=start.passage.file,
        line=start.line,
        message=f'"{quote}" in {start.passage.name} repeats a passage {where}. '
        f"{cost} adds {size} to every request that includes both.",
        fix="Keep one copy, which also stops the two from drifting apart.",
    )
