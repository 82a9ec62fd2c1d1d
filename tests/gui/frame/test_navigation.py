import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QDialog

from inspector.features.demo.demo import prepare_demo
from inspector.gui.frame.tabs import VIEWS
from tests.support.window import choose


@pytest.fixture
def window(open_window):
    demo = prepare_demo()
    return open_window(demo.transcript, env=demo.env)


def test_keys_go_round_the_misses_and_through_the_sessions(window, qtbot, settle, shown_text):
    turns = []
    for _ in range(3):
        qtbot.keyClick(window, Qt.Key.Key_F8)
        turns.append(window.state.selection.turn)
    assert turns == [14, 18, 14]
    qtbot.keyClick(window, Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
    settle()
    assert window.state.source.timeline.path == window.state.listing.sessions[1].transcript
    choose(window, "Keyboard Shortcuts")
    assert "Next Cache Miss\nF8" in shown_text(window.findChild(QDialog))


def test_the_list_of_turns_shows_prompts_and_selects_a_turn(window, qtbot, settle):
    window.show_view("turns")
    settle()
    view = window.tab("turns").turns.view
    said = view.model().index(17, 0).data(Qt.ItemDataRole.AccessibleTextRole)
    assert said.startswith("Back from coffee.")
    assert "Miss" in said
    qtbot.keyClick(view, Qt.Key.Key_Up)
    assert window.state.selection.turn == 23


def test_no_button_is_cut_off_at_700_pixels(window, settle):
    window.resize(700, 900)
    for view in VIEWS:
        window.show_view(view)
        settle()
        assert window.width() == 700
        for button in filter(QAbstractButton.isVisible, window.findChildren(QAbstractButton)):
            assert button.mapTo(window, button.rect().topRight()).x() < 700, (view, button.text())


def test_a_narrow_window_shows_the_sidebar_in_place_of_the_tabs(window, settle):
    window.resize(700, 900)
    settle()
    assert not window.sidebar.isVisible()
    window.top_bar.sidebar.click()
    assert (window.sidebar.isVisible(), window.tabs.isVisible()) == (True, False)
    choose(window, "Next Session in the List")
    settle()
    assert (window.sidebar.isVisible(), window.tabs.isVisible()) == (False, True)
    window.resize(1280, 720)
    settle()
    assert window.sidebar.isVisible()
