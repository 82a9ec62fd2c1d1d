"""Line up two sequences, in time and memory that grow little faster than their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

_MAX_CELLS = 25_000_000  # of one exact alignment: 3 MB, and a few milliseconds


class Run(NamedTuple):
    """A stretch that two sequences have in common."""

    same: bool
    old: range
    new: range


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Run]:
    """Runs that tile both sequences, by turns the same and different.

    The result is a shortest edit while the differing stretch has under 5,000 items a side. A longer
    one is first cut at the items that occur once in each.
    """
    numbers: dict[Hashable, int] = {}
    a, b = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    runs: list[Run] = []
    i = j = 0
    for x, y, size in _matches(a, b, range(len(a)), range(len(b)), may_cut=True):
        if not size:
            continue
        if (x, y) != (i, j):
            runs.append(Run(False, range(i, x), range(j, y)))
        elif runs:
            x, y, size = runs[-1].old.start, runs[-1].new.start, size + len(runs.pop().old)
        runs.append(Run(True, range(x, x + size), range(y, y + size)))
        i, j = x + size, y + size
    if (i, j) != (len(a), len(b)):
        runs.append(Run(False, range(i, len(a)), range(j, len(b))))
    return runs


def _matches(
    a: list[int], b: list[int], old: range, new: range, may_cut: bool
) -> Iterator[tuple[int, int, int]]:
    """(start in a, start in b, length) of the equal stretches within these ranges."""
    head = _equal_items(a, b, old, new)
    yield old.start, new.start, head
    old, new = old[head:], new[head:]
    tail = _equal_items(a, b, old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    if 0 < len(old) * len(new) <= _MAX_CELLS:
        from rapidfuzz.distance import Indel

        edits = Indel.editops(a[old.start : old.stop], b[new.start : new.stop])
        for block in edits.as_matching_blocks():
            yield old.start + block.a, new.start + block.b, block.size
    elif old and new and may_cut:
        i, j = old.start, new.start
        for x, y in _anchors(a, b, old, new):
            if x > i and y > j:
                yield from _matches(a, b, range(i, x), range(j, y), may_cut=False)
            yield x, y, 1
            i, j = x + 1, y + 1
        yield from _matches(a, b, range(i, old.stop), range(j, new.stop), may_cut=False)
    yield old.stop, new.stop, tail


def _equal_items(a: list[int], b: list[int], old: range, new: range) -> int:
    unequal = (n for n, (i, j) in enumerate(zip(old, new, strict=False)) if a[i] != b[j])
    return next(unequal, min(len(old), len(new)))


def _anchors(a: list[int], b: list[int], old: range, new: range) -> list[tuple[int, int]]:
    in_old, in_new = Counter(a[i] for i in old), Counter(b[j] for j in new)
    where = {a[i]: i for i in old if in_old[a[i]] == 1 == in_new[a[i]]}
    return in_order([(where[b[j]], j) for j in new if b[j] in where])


def in_order(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most of these pairs, taken as they come, whose first numbers rise."""
    ends: list[int] = []  # for each length, the lowest number that a rising chain can end in
    lengths = []
    for number, _ in pairs:
        length = bisect_left(ends, number)
        ends[length : length + 1] = [number]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
