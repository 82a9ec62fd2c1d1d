"""Two texts line by line, with the changed words marked."""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate, zip_longest

from inspector.diff.alignment import Run, align
from inspector.diff.layer_equality import common_prefix
from inspector.model.difference import DiffLine, Fold, LinePair, Marks

CONTEXT = 3
MAX_WORD_DIFF = 200_000  # characters; a longer changed stretch of one line is marked whole
_MOST_HELD = 300  # lines with no counterpart, so that a first page never waits for a whole text
_LOOK_AHEAD = 24  # lines searched for the counterpart of a changed line
_SAMPLE = 400
# Scripts that are written without spaces are compared character by character.
# It is compiled on first use, as its ranges would add milliseconds to the start of every command.
_WORD = r"(?s)[^\W\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff]{1,80}|\\.|."


class TextDiff:
    """Two texts, compared line by line.

    None stands for a text that is absent, as that of an added layer before.
    """

    def __init__(self, old: str | None, new: str | None) -> None:
        self._old, self._new = ([] if text is None else text.split("\n") for text in (old, new))
        self._runs = align(self._old, self._new)
        self.has_both = old is not None and new is not None

    @property
    def removed(self) -> int:
        return sum(len(run.old) for run in self._runs if not run.same)

    @property
    def added(self) -> int:
        return sum(len(run.new) for run in self._runs if not run.same)

    def rows(self, unfolded: Collection[int] = ()) -> Iterator[LinePair | Fold]:
        """The rows to show. `unfolded` holds the `first` of each fold to show in full."""
        for run, folds in self._with_folds():
            if folds and run.new.start + 1 not in unfolded:
                yield Fold(run.new.start + 1, len(run.new))
            else:
                yield from self._same_rows(run) if run.same else self._changed_rows(run)

    def unified(self) -> str:
        """The hunks of a unified diff."""
        hunks: list[list[Run]] = [[]]
        for run, folds in self._with_folds():
            if folds:
                hunks.append([])
            else:
                hunks[-1].append(run)
        changed = (hunk for hunk in hunks if not all(run.same for run in hunk))
        return "\n".join(line for hunk in changed for line in self._hunk(hunk))

    def _hunk(self, runs: list[Run]) -> Iterator[str]:
        old = range(runs[0].old.start, runs[-1].old.stop)
        new = range(runs[0].new.start, runs[-1].new.stop)
        yield f"@@ -{old.start + bool(old)},{len(old)} +{new.start + bool(new)},{len(new)} @@"
        for run in runs:
            if not run.same:
                yield from ("-" + self._old[i] for i in run.old)
            yield from ((" " if run.same else "+") + self._new[j] for j in run.new)

    def _with_folds(self) -> Iterator[tuple[Run, bool]]:
        """Each run with whether it folds, as the middle of a long unchanged one does."""
        for index, run in enumerate(self._runs):
            start = CONTEXT if index else 0
            end = len(run.new) - (CONTEXT if index < len(self._runs) - 1 else 0)
            if not run.same or end - start < 2 or len(self._runs) == 1:
                yield run, False
                continue
            if start:
                yield Run(True, run.old[:start], run.new[:start]), False
            yield Run(True, run.old[start:end], run.new[start:end]), True
            if end < len(run.new):
                yield Run(True, run.old[end:], run.new[end:]), False

    def _same_rows(self, run: Run) -> Iterator[LinePair]:
        for i, j in zip(run.old, run.new, strict=True):
            yield LinePair(DiffLine(i + 1, self._old[i]), DiffLine(j + 1, self._new[j]), same=True)

    def _changed_rows(self, run: Run) -> Iterator[LinePair]:
        """A removed and an added line share a row, with marks, if they are one line edited."""
        i, j = run.old.start, run.new.start
        only_pair = len(run.old) == len(run.new) == 1
        for x in run.old:
            near = range(j, min(j + _LOOK_AHEAD, run.new.stop))
            y = next((y for y in near if only_pair or _alike(self._old[x], self._new[y])), None)
            if y is not None:
                yield from self._unrelated(range(i, x), range(j, y))
                old, new = self._old[x], self._new[y]
                old_marks, new_marks = changed_words(old, new)
                yield LinePair(DiffLine(x + 1, old, old_marks), DiffLine(y + 1, new, new_marks))
                i, j = x + 1, y + 1
            elif x - i == _MOST_HELD:
                yield from self._unrelated(range(i, x + 1), range(0))
                i = x + 1
        yield from self._unrelated(range(i, run.old.stop), range(j, run.new.stop))

    def _unrelated(self, old: range, new: range) -> Iterator[LinePair]:
        for i, j in zip_longest(old, new):
            yield LinePair(
                None if i is None else DiffLine(i + 1, self._old[i]),
                None if j is None else DiffLine(j + 1, self._new[j]),
            )


def _alike(old: str, new: str) -> bool:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(old[:_SAMPLE].strip(), new[:_SAMPLE].strip()) >= 0.6


def changed_words(old: str, new: str) -> tuple[Marks, Marks]:
    """The stretches of each line that the other lacks, widened to whole words."""
    start = common_prefix(old, new)
    tail = common_prefix(old[start:][::-1], new[start:][::-1])
    if max(len(old), len(new)) - tail - start > MAX_WORD_DIFF:
        return _marks([(start, len(old) - tail)], old), _marks([(start, len(new) - tail)], new)
    # Far enough back and on to hold the whole of the first and last changed words.
    start, tail = max(start - 80, 0), max(tail - 80, 0)
    was, now = (re.compile(_WORD).findall(line, start, len(line) - tail) for line in (old, new))
    old_at, new_at = (list(accumulate(map(len, words), initial=start)) for words in (was, now))
    changed = [run for run in align(was, now) if not run.same]
    return (
        _marks([(old_at[run.old.start], old_at[run.old.stop]) for run in changed], old),
        _marks([(new_at[run.new.start], new_at[run.new.stop]) for run in changed], new),
    )


def _marks(stretches: list[tuple[int, int]], line: str) -> Marks:
    """Neighbours with just a space between them read better as one."""
    marks: list[tuple[int, int]] = []
    for start, end in stretches:
        if start == end:
            continue
        if marks and start - marks[-1][1] == 1 and line[start - 1] == " ":
            start = marks.pop()[0]
        marks.append((start, end))
    return tuple(marks)
