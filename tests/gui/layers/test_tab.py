import json
import sys

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QPushButton

from inspector.gui.layers import detail
from tests.support.window import choose, row_named, rows, save_as, start_session


@pytest.fixture
def window(open_window, project):
    (project / "CLAUDE.md").write_text("<!-- a\nnote -->\n# Rules\n\nUse <b>tabs</b>.\n")
    return open_window(project)


def click(qtbot, window, name, x=200):
    tree = window.tab("layers").tree
    index = next(index for index in tree.shown_rows() if tree.row_at(index).name == name)
    tree.scrollTo(index)
    spot = QPoint(x, tree.visualRect(index).center().y())
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def test_a_project_opens_on_its_instruction_file(window, shown_text):
    tab = window.tab("layers")
    assert tab.detail.title.text() == "Project CLAUDE.md"
    assert tab.detail.text.text == "# Rules\n\nUse <b>tabs</b>."
    assert f"{window.state.results.turn_view.counted.total:,} tokens" in shown_text(tab)
    assert not tab.detail.provenance.isVisible()
    tab.detail.copy.click()
    assert QGuiApplication.clipboard().text() == tab.detail.text.text
    tab.detail.framing.click()
    assert tab.detail.text.text.startswith("Contents of ")


def test_a_typical_layer_says_why_it_has_no_text(window, qtbot, shown_text):
    click(qtbot, window, "Built-in tools")
    assert "typical size" in shown_text(window.tab("layers").detail)
    assert row_named(window, "Built-in tools").estimated


@pytest.mark.qt_log_level_fail("WARNING")
@pytest.mark.qt_log_ignore("This plugin does not support")
def test_folds_open_by_mouse_and_by_keyboard(window, qtbot):
    tree = window.tab("layers").tree
    QAbstractItemModelTester(
        tree.model(), QAbstractItemModelTester.FailureReportingMode.Warning, tree
    )
    assert not row_named(window, "Bash")
    click(qtbot, window, "Built-in tools", x=24)
    click(qtbot, window, "Bash")
    assert window.tab("layers").detail.title.text() == "Bash"
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left):
        qtbot.keyClick(tree, key)
    assert tree.current.name == "Built-in tools"
    assert not row_named(window, "Bash")
    qtbot.keyClick(tree, Qt.Key.Key_Right)
    assert row_named(window, "Bash")


def test_ranking_by_size_keeps_the_selection(window, settle):
    tab = window.tab("layers")
    tab.summary.switch.findChildren(QPushButton)[2].click()
    settle()
    sizes = [row.tokens for row in rows(window)]
    assert sizes[:5] == sorted(sizes, reverse=True)[:5]
    assert sum(sizes) == window.state.results.turn_view.counted.total
    assert rows(window)[0].name == "Built-in tools"
    assert tab.tree.current.name == "Project CLAUDE.md"


def test_the_editor_opens_at_the_line_in_the_file(window, project, monkeypatch):
    opened = []
    monkeypatch.setattr(detail, "open_in_editor", lambda *where: opened.append(where))
    pane = window.tab("layers").detail
    pane.text.reveal(pane.text.text.index("tabs"))
    pane.open.click()
    assert opened == [(str(project / "CLAUDE.md"), 5)]


def test_a_breakpoint_too_short_to_cache_is_explained(open_window, tmp_path, qtbot, shown_text):
    system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    body = {
        "model": "claude-sonnet-4-5",
        "system": system,
        "messages": [{"role": "user", "content": "Hi"}],
    }
    (path := tmp_path / "request.json").write_text(json.dumps(body))
    window = open_window(path)
    click(qtbot, window, "Cache breakpoint 1")
    assert "too short to cache" in row_named(window, "Cache breakpoint 1").detail
    assert "ignores this breakpoint" in shown_text(window.tab("layers").detail)


def test_another_tab_can_point_at_words_deep_in_a_fold(open_window, env, project, settle):
    path, _ = start_session(env, project, turns=160)
    window = open_window(path, view="cost")
    window.state.selection.show_layer(text="answer 77")
    settle()
    assert window.state.selection.view == "layers"
    assert window.tab("layers").detail.text.text == "answer 77"
    assert window.tab("layers").detail.title.text() == "Assistant message, turn 77"


def test_the_sandwich_is_saved_whole_as_a_picture(window, tmp_path, monkeypatch, qtbot):
    click(qtbot, window, "Built-in tools", x=24)
    save_as(monkeypatch, tmp_path / "s.png")
    choose(window, "Save Layers as PNG…")
    assert QImage(str(tmp_path / "s.png")).height() > 2 * 24 * len(rows(window))
    save_as(monkeypatch, tmp_path / "no/s.png")
    choose(window, "Save Layers as PNG…")
    assert "could not be written" in window.messages.error.detail.text()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_text_is_spelled_out(open_window, project, qtbot):
    (project / ".claude/rules").mkdir(parents=True)
    (project / ".claude/rules/caf\udce9\x1b.md").write_text("Be kind.")
    window = open_window(project)
    assert window.tab("layers").detail.text.text == "Be kind."
    assert window.tab("layers").detail.title.text().endswith("\\x1b.md")
