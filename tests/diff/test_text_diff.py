import re

from hypothesis import given
from hypothesis import strategies as st

from inspector.diff.text_diff import TextDiff, changed_words
from inspector.model.difference import Fold

TEXTS = st.lists(st.sampled_from(["a", "b c", "b d", "", "e\r", "項目"]), max_size=30).map(
    "\n".join
)
LINES = st.text("ab .\\n項😀\t", max_size=200)


def patched(old, patch):
    lines, result, at = old.split("\n"), [], 0
    for row in patch.split("\n") if patch else ():
        if header := re.fullmatch(r"@@ -(\d+),(\d+) \+\d+,\d+ @@", row):
            start = int(header[1]) - bool(int(header[2]))
            result, at = result + lines[at:start], start
            continue
        if row[0] != "+":
            assert lines[at] == row[1:]
            at += 1
        result += [row[1:]] * (row[0] != "-")
    return "\n".join(result + lines[at:])


def marked(old, new):
    pairs = zip((old, new), changed_words(old, new), strict=True)
    return [[line[start:end] for start, end in marks] for line, marks in pairs]


@given(TEXTS, TEXTS)
def test_the_unified_diff_turns_one_text_into_the_other(old, new):
    assert patched(old, TextDiff(old, new).unified()) == new


@given(TEXTS, TEXTS)
def test_unfolded_rows_hold_every_line_once(old, new):
    diff = TextDiff(old, new)
    rows = list(diff.rows({row.first for row in diff.rows() if isinstance(row, Fold)}))
    assert "\n".join(row.old.text for row in rows if row.old) == old
    assert "\n".join(row.new.text for row in rows if row.new) == new


@given(LINES, LINES)
def test_what_is_not_marked_is_the_same_but_for_spaces(old, new):
    def rest(line, marks):
        kept = (c for n, c in enumerate(line) if not any(a <= n < b for a, b in marks))
        return "".join(kept).replace(" ", "")

    old_marks, new_marks = changed_words(old, new)
    assert rest(old, old_marks) == rest(new, new_marks)
    assert bool(old_marks or new_marks) == (old != new)


def test_whole_words_are_marked():
    assert marked("Speak like a pirate, always.", "Speak like a pilot, always.") == [
        ["pirate"],
        ["pilot"],
    ]


def test_a_script_without_spaces_is_marked_by_character():
    assert marked("请使用制表符缩进", "请使用空格缩进") == [["制表符"], ["空格"]]


def test_unchanged_runs_fold_around_three_lines_of_context():
    lines = [f"line {n}" for n in range(1, 31)]
    rows = list(TextDiff("\n".join(lines), "\n".join(lines).replace("line 15", "line X")).rows())
    assert (rows[0], rows[-1], len(rows)) == (Fold(1, 11), Fold(19, 12), 9)


def test_an_edited_line_is_paired_across_an_inserted_one():
    rows = TextDiff("Use tabs for indenting.", "Something new\nUse spaces for indenting.").rows()
    assert [(row.old and row.old.number, row.new.number) for row in rows] == [(None, 1), (1, 2)]


def test_one_change_in_a_huge_line_is_found():
    half = "word " * 500_000
    assert marked(half + "old " + half, half + "new " + half) == [["old"], ["new"]]
