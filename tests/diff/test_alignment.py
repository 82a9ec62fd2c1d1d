from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from inspector.diff import alignment
from inspector.diff.alignment import align, in_order

ITEMS = st.lists(st.integers(0, 12), max_size=25)


@given(ITEMS, ITEMS, st.sampled_from([4, 10_000]))
def test_runs_tile_both_sides_and_alternate(monkeypatch, old, new, cells):
    monkeypatch.setattr(alignment, "_MAX_CELLS", cells)
    runs = align(old, new)
    assert [i for run in runs for i in run.old] == list(range(len(old)))
    assert [j for run in runs for j in run.new] == list(range(len(new)))
    assert all(one.same != other.same for one, other in pairwise(runs))
    for run in runs:
        assert run.same == ([old[i] for i in run.old] == [new[j] for j in run.new])


def test_scattered_edits_in_a_long_text_stay_small():
    old = list(range(60_000))
    new = [-n if n % 1000 == 1 else n for n in old]
    assert [len(run.new) for run in align(old, new) if not run.same] == [1] * 60


@given(st.permutations(range(7)))
def test_in_order_keeps_the_longest_rising_chain(numbers):
    chain = [number for number, _ in in_order([(number, 0) for number in numbers])]
    assert chain == sorted(chain) == [number for number in numbers if number in chain]
    assert not any(list(c) == sorted(c) for c in combinations(numbers, len(chain) + 1))
