from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.features.layers.rows import OutlineRow
from inspector.gui.layers.geometry import THINNEST, SandwichGeometry


def rows_of(sizes):
    """A number is a slab of that many tokens, and a word is a row of that kind."""
    return [
        OutlineRow(kind=size, key=str(n), name="")
        if isinstance(size, str)
        else OutlineRow(kind="layer", key=str(n), name="", layers=(n,), tokens=size)
        for n, size in enumerate(sizes)
    ]


SIZES = st.lists(
    st.integers(0, 200_000) | st.sampled_from(["breakpoint", "miss", "left-out"]), max_size=300
)


@given(SIZES, st.integers(50, 1200))
def test_the_bands_fill_the_height_in_order_and_can_all_be_hit(sizes, height):
    geometry = SandwichGeometry(rows_of([1, *sizes]), 10, height)
    assert geometry.bands[0].top == 10
    assert geometry.bands[-1].bottom == pytest.approx(10 + height)
    assert all(one.bottom < other.top for one, other in pairwise(geometry.bands))
    assert all(geometry.band_at(band.middle) is band for band in geometry.bands)
    assert geometry.band_at(0) is geometry.band_at(height + 20) is None


@given(SIZES)
def test_slabs_that_are_not_thin_share_one_scale(sizes):
    bands = SandwichGeometry(rows_of(sizes), 0, 600).bands
    scales = [b.height / b.row.tokens for b in bands if b.row.tokens and b.height > THINNEST]
    assert scales == pytest.approx(scales[:1] * len(scales))


def test_a_tiny_layer_stays_visible():
    assert SandwichGeometry(rows_of([100_000, 1]), 0, 400).bands[1].height == THINNEST


def test_layers_that_were_not_counted_are_equally_tall():
    first, second = SandwichGeometry(rows_of([None, None]), 0, 400).bands
    assert first.height == second.height > 100


def test_a_stretch_of_tokens_ends_at_the_edges_of_slabs():
    geometry = SandwichGeometry(rows_of([300, "breakpoint", 100]), 0, 400)
    first, _, second = geometry.bands
    assert geometry.span(0, 300) == (first.top, first.bottom)
    assert geometry.span(300, 350) == (second.top, second.middle)
