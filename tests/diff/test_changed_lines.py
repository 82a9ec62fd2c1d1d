import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.diff.changed_lines import MAX_LINE, unified_lines
from inspector.diff.text_diff import TextDiff
from inspector.util.formatting import escape_controls


def lines(old, new, limit=20):
    return list(unified_lines(TextDiff(old, new), limit))


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("a", "a  ", ["-a", "+a··"]),
        ("\ta", "  a", ["-→a", "+··a"]),
        ("a", "a\r", ["-a", "+a\\r"]),
        ("caf\u00e9", "cafe\u0301", ["-caf‹U+00E9›", "+cafe‹U+0301›"]),
        ("a", "\ufeffa", ["-a", "+‹U+FEFF›a"]),
    ],
)
def test_invisible_differences_show(old, new, shown):
    assert lines(old, new) == shown


@given(*[st.text("a \t\r\u00a0\u200b\x1b\u202e", max_size=6)] * 2)
def test_lines_that_differ_never_look_the_same_and_hold_no_controls(old, new):
    shown = lines(old, new)
    assert len({line[1:] for line in shown}) == (1 if old == new else 2)
    assert all(escape_controls(line) == line for line in shown)


def test_a_huge_line_is_cut_around_its_change():
    half = "word " * 500_000
    was, now = lines(half + "old " + half, half + "new " + half)
    assert " old " in was
    assert " new " in now
    assert len(now) < MAX_LINE
    assert now.count("characters …") == 2


def test_a_long_diff_says_that_it_is_cut():
    assert (
        lines(None, "\n".join("abcdef"), 2)[-1] == "@@ cut here; in all, 0 removed and 6 added @@"
    )
