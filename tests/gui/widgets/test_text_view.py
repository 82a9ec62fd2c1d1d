import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from inspector.gui.widgets.text_marks import Mark
from inspector.gui.widgets.text_rows import TextRows
from inspector.gui.widgets.text_view import TextView

AWKWARD = "<name> __init__\r\n😀 no\xa0break \x1b[31m\u2028\u202e 日本語\rend\n"


@pytest.fixture
def view(show):
    return show(TextView("Text"))


def loaded(qtbot, view):
    qtbot.waitUntil(lambda: view.area.rows.done, timeout=30_000)


@given(
    st.lists(st.sampled_from(["a", "😀", "\n", "\r\n", "\r", "\u2029", "x" * 1999]), max_size=12)
)
def test_rows_tile_the_text_and_offsets_survive_the_round_trip(pieces):
    rows = TextRows(text := "".join(pieces))
    shown = rows.take().split("\n")
    assert rows.done
    assert len(shown) == len(rows.starts)
    assert max(map(len, shown)) <= 2000
    assert "".join(text[slice(*rows.span(n))] for n in range(len(shown))) == text
    assert rows.lines[-1] == text.count("\n") + 1
    for offset in {0, len(text) // 2, len(text)}:
        row = rows.row_at(offset)
        assert rows.offset(row, rows.column(row, offset)) == offset


@pytest.mark.parametrize("text", [AWKWARD, "y" * 4500 + "\n😀"], ids=["awkward", "long line"])
def test_copying_gives_the_text_as_it_is(view, text, qtbot):
    view.set_text(text, syntax="markdown")
    view.area.selectAll()
    qtbot.keyClick(view.area, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == text


def test_markup_and_controls_are_shown_and_not_obeyed(view):
    view.set_text(AWKWARD, syntax="markdown")
    assert view.area.toPlainText().startswith("<name> __init__\n")
    assert "␛[31m" in view.area.toPlainText()
    assert view.area.blockCount() == 3


def test_a_mark_after_an_emoji_covers_its_own_word(view, settle):
    view.set_text("😀😀 word rest", [Mark(3, 7, "match")])
    settle()
    [marked] = view.area.document().firstBlock().layout().formats()
    assert (marked.start, marked.length) == (5, 4)


def test_find_steps_through_the_matches_in_any_case(view, qtbot):
    view.set_text("one\nTwo 😀\nthree two\n")
    view.start_find()
    qtbot.keyClicks(view.query, "two")
    assert (view.tally.text(), view.line) == ("1 of 2", 2)
    qtbot.keyClick(view.query, Qt.Key.Key_Return)
    assert (view.tally.text(), view.line) == ("2 of 2", 3)
    assert view.area.textCursor().selectedText() == "two"
    qtbot.keyClicks(view.query, "(")
    assert view.tally.text() == "No matches"
    qtbot.keyClick(view.query, Qt.Key.Key_Escape)
    assert not view.query.isVisible()


def test_the_end_of_a_five_megabyte_line_can_be_found(view, qtbot):
    view.set_text("first\n" + "x" * 5_000_000 + "needle")
    assert not view.area.rows.done
    view.start_find()
    view.query.setText("needle")
    loaded(qtbot, view)
    assert view.area.textCursor().selectedText() == "needle"
    assert view.line == 2


def test_an_edited_text_keeps_its_place(view, qtbot, settle):
    text = "".join(f"line {n}\n" for n in range(2000))
    view.set_text(text)
    loaded(qtbot, view)
    view.area.verticalScrollBar().setValue(1500)
    view.set_text(text + "more", keep_place=True)
    loaded(qtbot, view)
    assert view.area.firstVisibleBlock().text() == "line 1500"
