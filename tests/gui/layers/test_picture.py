from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, Qt

from inspector.features.demo.demo import prepare_demo
from inspector.features.layers import turn_view
from tests.support.window import choose, row_named, save_as

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(open_window):
    demo = prepare_demo()
    return open_window(demo.transcript, env=demo.env)


def slab(picture, name):
    band = next(band for band in picture.painter.geometry.bands if band.row.name == name)
    return QPoint(picture.width() // 2, round(band.middle))


@pytest.mark.parametrize("size", [(1280, 720), (700, 900)])
def test_the_whole_prompt_is_on_one_screen(window, settle, size, monkeypatch):
    monkeypatch.setattr(turn_view, "precise_available", lambda: True)  # Else a notice takes room.
    window.state.selection.select_turn(1)
    window.resize(*size)
    for turn in (24, 14):
        window.state.selection.select_turn(turn)
        settle()
        assert window.tab("layers").tree.verticalScrollBar().maximum() == 0


def test_the_picture_and_the_table_share_hover_and_selection(window, qtbot):
    tab = window.tab("layers")
    qtbot.mouseMove(tab.picture, slab(tab.picture, "Command output"))
    assert tab.tree.pointed_key == row_named(window, "Command output").key
    qtbot.mouseClick(tab.picture, LEFT, pos=slab(tab.picture, "File reads"))
    assert tab.tree.current.name == tab.detail.title.text() == "File reads"
    qtbot.keyClick(tab.tree, Qt.Key.Key_Down)
    assert tab.picture.current.name == "Command output"
    assert "Command output" in tab.picture.accessibleName()


def test_opening_a_slab_zooms_into_it_until_something_else_is_selected(window, qtbot, settle):
    tab = window.tab("layers")
    qtbot.mouseDClick(tab.picture, LEFT, pos=slab(tab.picture, "Command output"))
    assert tab.detail.title.text() == "Bash pip install -U ruff && make test lint, turn 23"
    qtbot.keyClick(tab.picture, Qt.Key.Key_End)
    window.state.selection.select_turn(23)
    settle()
    assert [row.name.endswith("make test-fast") for row in tab.picture.rows] == [True] * 3
    window.state.selection.show_layer(name="Project CLAUDE.md")
    settle()
    assert tab.picture.current.name == "Project CLAUDE.md"


def test_the_picture_works_by_keyboard(window, qtbot):
    picture = window.tab("layers").picture
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Down):
        qtbot.keyClick(picture, key)
    assert picture.current.name == "mcp__github__create_comment"
    qtbot.keyClick(picture, Qt.Key.Key_Escape)
    assert picture.current.name == "MCP server: github"
    assert not row_named(window, "mcp__github__create_comment")


def test_the_miss_explains_itself(window, qtbot, settle, shown_text):
    choose(window, "Next Cache Miss")
    settle()
    tab = window.tab("layers")
    qtbot.mouseClick(tab.picture, LEFT, pos=slab(tab.picture, "Cache broke here"))
    assert "mcp__tracker__add_comment was added" in shown_text(tab.detail)
    assert "Fix: " in shown_text(tab.detail)


def test_a_saved_picture_holds_none_of_the_conversation(window, tmp_path, monkeypatch):
    window.tab("layers").tree.expandAll()
    save_as(monkeypatch, tmp_path / "s.svg")
    choose(window, "Save Layers as SVG…")
    said = " ".join(ElementTree.parse(tmp_path / "s.svg").getroot().itertext())
    assert "File reads" in said
    assert "read from cache" in said
    for quoted in ("delivery.py", "make test", "booking doubled", "One marina"):
        assert quoted not in said
