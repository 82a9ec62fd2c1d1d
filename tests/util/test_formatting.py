from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.util.formatting import duration, one_line, share, short_path, usd


@pytest.mark.parametrize(
    ("amount", "shown"),
    [("0", "$0.00"), ("0.00004", "<$0.0001"), ("0.0045", "$0.0045"), ("-1234.5", "−$1,234.50")],
)
def test_small_amounts_stay_apart(amount, shown):
    assert usd(Decimal(amount)) == shown


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(59, "59 s"), (300, "5 min"), (3599, "1 h"), (4000, "1 h 7 min"), (200_000, "2 days")],
)
def test_durations(seconds, shown):
    assert duration(seconds) == shown


def test_a_small_share_is_not_shown_as_none():
    assert [share(n, 10_000) for n in (0, 1, 250)] == ["0%", "<0.1%", "2.5%"]


def test_paths_are_shortened_only_at_a_folders_edge():
    paths = ("/h/app/a.md", "/h/app2/a.md", "/home/a.md")
    assert [short_path(p, "/h", "/h/app") for p in paths] == ["a.md", "~/app2/a.md", "/home/a.md"]
    paths = (r"C:\h\app\d\a.md", r"C:\h\b.md", r"D:\c.md")
    assert [short_path(p, r"C:\h", r"C:\h\app") for p in paths] == ["d/a.md", "~/b.md", r"D:\c.md"]


@given(st.text(st.characters(max_codepoint=0x2100) | st.just("\ud83d")))
def test_one_line_holds_no_control_and_can_be_encoded(text):
    line = one_line(text, 20)
    assert len(line.splitlines()) <= 1
    assert len(line) <= 20
    assert not any(byte < 0x20 or byte == 0x7F for byte in line.encode())
