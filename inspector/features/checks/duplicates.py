"""Text that reaches the model twice."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from inspector.features.checks.passages import ITEM, Passage, statements
from inspector.model.findings import Finding

# In bytes, which weighs scripts without spaces fairly. One short sentence is often said twice on
# purpose, and costs next to nothing.
_SHORTEST = 80
_QUOTED = 60
_HEADING = re.compile(r"(#{1,6})[ \t]")

Count = Callable[[str], int | None]


class Sentence(NamedTuple):
    """A sentence, with the line that its paragraph or list item starts on."""

    passage: Passage
    line: int | None
    text: str
    heading: str  # as in `Statement`


class Repeat(NamedTuple):
    """Consecutive sentences that were all said in one passage before."""

    start: Sentence
    original: Sentence
    text: str


_Said = dict[str, Sentence]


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


def repeated_lines(repeats: Sequence[Repeat], starts: Sequence[Sentence]) -> dict[int, str]:
    """The paragraphs and list items of one copy that are repeated in full, by their first line.

    `starts` has the sentence that each repeat starts with in that copy. A heading that has
    nothing else under it is included, and text that introduces something else is not.
    """
    text = starts[0].passage.text
    lines, found = _lines(text), list(statements(text))
    repeated: dict[int, str] = {}
    for repeat, sentence in zip(repeats, starts, strict=True):
        rest, start = _plain(repeat.text), sentence.line or 1
        for statement in (one for one in found if one.lines_before + 1 >= start):
            _, words, after = rest.partition(_plain(statement.text))
            if words:
                first, rest = statement.lines_before, after
                repeated[first + 1] = "".join(lines[first : first + statement.line_count])
            elif statement.lines_before + 1 > start:
                break
    gone = _line_numbers(repeated)
    for first in sorted(repeated, reverse=True):
        if not gone.issuperset(_introduced(lines, first, repeated[first])):
            gone -= _line_numbers({first: repeated.pop(first)})
    return repeated | _emptied_headings(lines, _line_numbers(repeated))


def _introduced(lines: Sequence[str], first: int, statement: str) -> Iterator[int]:
    """The lines that depend on a statement: those nested in it, and what follows its colon."""
    depth, end = _indent(statement), first + len(_lines(statement[:-1]))
    is_lead_in = statement.rstrip().rstrip("*_").endswith(":")
    takes_list = is_lead_in and not ITEM.match(statement)
    for number in range(end, len(lines) + 1):
        if not (line := lines[number - 1]).strip():
            continue
        if not (is_lead_in or _indent(line) > depth or (takes_list and ITEM.match(line))):
            return
        is_lead_in = False
        yield number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _line_numbers(repeated: dict[int, str]) -> set[int]:
    return {n for first, lines in repeated.items() for n, _ in enumerate(_lines(lines[:-1]), first)}


def _emptied_headings(lines: Sequence[str], gone: set[int]) -> dict[int, str]:
    """The headings that would have nothing left under them without those lines."""
    emptied: dict[int, str] = {}
    # From the bottom up: the level of the next line that stays (7 for text), and whether any
    # line before that one goes.
    level_below, lost = 0, False
    for number, line in reversed(list(enumerate(lines, 1))):
        if number in gone:
            lost = True
        elif line.strip():
            heading = _HEADING.match(line)
            if heading and lost and level_below <= len(heading[1]):
                emptied[number] = line
            else:
                level_below, lost = len(heading[1]) if heading else 7, False
    return emptied


def _lines(text: str) -> list[str]:
    return re.split(r"(?<=\n)", text)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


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
) -> Iterator[tuple[Sentence, Sentence]]:
    """Each sentence with its first occurrence, which may be itself."""
    for statement in statements(passage.text):
        for text in statement.sentences():
            line = passage.line_after(statement.lines_before)
            sentence = Sentence(passage, line, text, statement.heading)
            key = _plain(text)
            yield sentence, before.get(key) or own.setdefault(key, sentence)


def _source(pair: tuple[Sentence, Sentence]) -> int | None:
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
    tokens = _tokens(repeats, whole, count) if count else None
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


def _tokens(repeats: list[Repeat], whole: str, count: Count) -> int | None:
    """Whole lines are counted in their place and with their markup, as their removal is."""
    repeated = repeated_lines(repeats, [repeat.start for repeat in repeats])
    if len(_plain("".join(repeated.values()))) < len(_plain(whole)):
        return count(whole)
    text = repeats[0].start.passage.text
    gone = _line_numbers(repeated)
    kept = "".join(line for number, line in enumerate(_lines(text), 1) if number not in gone)
    before, after = count(text), count(kept)
    return None if before is None or after is None else before - after
