from hypothesis import given
from hypothesis import strategies as st

from inspector.gui.turns.strip_geometry import StripGeometry, TurnBar, axis_top

GEOMETRIES = st.builds(StripGeometry, st.integers(1, 6000), st.just(54), st.integers(100, 2000))


@given(GEOMETRIES)
def test_every_turn_has_one_column_and_the_columns_fit(geometry):
    columns = range(geometry.columns)
    assert [t for n in columns for t in geometry.turns_in(n)] == list(range(1, geometry.turns + 1))
    edges = [edge for column in columns for edge in geometry.edges(column)]
    assert edges == sorted(set(edges))
    assert geometry.left <= edges[0] < edges[-1] <= geometry.left + geometry.width


@given(GEOMETRIES, st.floats(0, 1))
def test_pointing_at_a_turn_finds_its_column(geometry, share):
    turn = max(round(geometry.turns * share), 1)
    assert turn in geometry.turns_in(geometry.column_at(geometry.middle(geometry.column_of(turn))))


def test_a_miss_is_never_hidden_by_the_turns_that_share_its_column():
    bars = [TurnBar(read=1000)] * 5000
    bars[2500] = TurnBar(write=10, events=("miss",))
    bars[2501] = TurnBar(write=900, events=("resume",))
    geometry = StripGeometry(5000, 0, 600)
    assert geometry.spokesman(geometry.column_of(2501), bars) == 2501


@given(st.integers(20, 5_000_000))
def test_the_axis_holds_the_tallest_bar_with_little_to_spare(tallest):
    assert tallest <= axis_top(tallest) <= tallest * 1.3
