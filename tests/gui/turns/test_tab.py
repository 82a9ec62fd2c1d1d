import json
import subprocess

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QFileDialog

from tests.support.comparisons import dialogue, request, write_session


@pytest.fixture
def tab(tmp_path, project, open_window):
    session = write_session(tmp_path / "session.jsonl", project)
    return open_window(session, "turns").tab("turns")


@pytest.fixture
def choose(settle):
    def choose(tab, caption):
        tab.picker.menu.aboutToShow.emit()
        next(action for action in tab.picker.menu.actions() if action.text() == caption).trigger()
        settle()

    return choose


@pytest.fixture
def of_requests(tmp_path, open_window):
    def of_requests(*bodies):
        (path := tmp_path / "requests.jsonl").write_text("\n".join(map(json.dumps, bodies)))
        return open_window(path, "turns").tab("turns")

    return of_requests


def rows(view):
    return [view.model().index(row, 0).data() for row in range(view.model().rowCount())]


def enter(view, row, qtbot, settle):
    view.setCurrentIndex(view.model().index(row, 0))
    qtbot.keyClick(view, Qt.Key.Key_Return)
    settle()


def test_it_opens_on_the_last_turn_and_steps_back_through_the_misses(tab, settle, shown_text):
    assert "Turn 5 → Turn 6" in shown_text(tab)
    assert "Nothing earlier changed" in tab.lead.sentence.text()
    tab.earlier_miss.click()
    settle()
    assert "expired" in tab.lead.sentence.text()
    tab.earlier_miss.click()
    settle()
    for words in (
        "Miss 1 of 2",
        "Cache miss",
        "became “Speak like a pilot.”",
        "$",
        "Recorded",
        "Predicted",
    ):
        assert words in shown_text(tab)
    assert not tab.earlier_miss.isEnabled()


def test_the_changed_layer_is_shown_folded_in_either_layout(tab, settle, qtbot):
    tab.state.selection.select_turn(3)
    settle()
    view = tab.pane.view
    assert tab.pane.name.text() == "Harness"
    assert rows(view)[0] == "Show 18 unchanged lines"
    assert rows(view)[4] == "-Speak like a parrot.\n+Speak like a pilot."
    tab.pane.layouts.set_value("unified")
    tab.pane.layouts.changed.emit("unified")
    settle()
    assert rows(view)[4:6] == ["-Speak like a parrot.", "+Speak like a pilot."]
    enter(view, 0, qtbot, settle)
    assert rows(view)[:2] == [" # Harness", " Rule 0."]


def test_a_miss_is_copied_as_markdown(tab, settle):
    tab.state.selection.select_turn(3)
    settle()
    tab.copy.click()
    assert QGuiApplication.clipboard().text().startswith("### Cache miss")


def test_the_first_turn_has_its_usage_and_says_that_nothing_came_before(tab, settle, shown_text):
    tab.state.selection.select_turn(1)
    settle()
    assert "This is the first turn" in shown_text(tab)
    assert "Recorded" in shown_text(tab)


def test_any_two_turns(tab, choose, settle):
    choose(tab, "Another turn")
    tab.picker.turn.setValue(2)
    settle()
    assert (tab.title.text(), tab.shown.difference.tier) == ("Turn 2 → Turn 6", "system")


def test_a_session_and_the_next(tab, project, choose):
    (project / "CLAUDE.md").write_text("Use tabs.")
    choose(tab, "Next session")
    assert tab.title.text().endswith("→ Next session")
    added = [change.layer.name for change in tab.shown.changes if change.status == "added"]
    assert "Project CLAUDE.md" in added


def test_a_file_and_a_file_that_cannot_be_read(tab, tmp_path, choose, monkeypatch, shown_text):
    other = write_session(tmp_path / "other.jsonl", turns=2)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    choose(tab, "A file…")
    assert (tab.shown.before.turn, tab.shown.difference.layer) == (2, "Harness")
    other.write_text("{}")
    choose(tab, "A file…")
    assert "other.jsonl" in shown_text(tab.empty)


def test_an_edit_while_watching_and_a_revision(
    project, open_window, choose, settle, shown_text, qtbot
):
    (project / "CLAUDE.md").write_text("Use tabs.")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", "-C", project, *command], check=True)
    tab = open_window(project, "turns").tab("turns")
    assert "Nothing to compare yet" in shown_text(tab)
    for words in ("Use spaces.", "Use four spaces."):
        (project / "CLAUDE.md").write_text(words)
        tab.state.source.refresh()
        settle()
    assert rows(tab.pane.view) == ["-Use spaces.\n+Use four spaces."]
    assert "does not break the cache of a running session" in tab.lead.sentence.text()
    choose(tab, "A git revision")
    assert rows(tab.pane.view) == ["-Use tabs.\n+Use four spaces."]
    tab.picker.revision.setText("nowhere")
    qtbot.keyClick(tab.picker.revision, Qt.Key.Key_Return)
    settle()
    assert "nowhere" in shown_text(tab.empty)


def test_a_long_run_of_layers_folds_into_one_row(of_requests, settle):
    tab = of_requests(request(), request(messages=dialogue("Hello.", *map(str, range(40)))))
    tree = tab.list.tree
    QAbstractItemModelTester(
        tree.model(), QAbstractItemModelTester.FailureReportingMode.Warning, tree
    )
    assert rows(tree) == ["User message", "Conversation"]
    tree.setCurrentIndex(tree.model().index(39, 0, tree.model().index(1, 0)))
    settle()
    assert rows(tab.pane.view) == ["+39"]


def test_a_long_diff_comes_in_pages(of_requests, qtbot, settle):
    texts = ("\n".join(f"{word} {n}" for n in range(600)) for word in ("line one", "line two"))
    view = of_requests(*(request(system="# Rules\n" + words) for words in texts)).pane.view
    enter(view, len(view.rows) - 1, qtbot, settle)
    assert rows(view)[:2] == ["Show the lines before", "-line one 249\n+line two 249"]
    enter(view, 0, qtbot, settle)
    assert rows(view)[0] == " # Rules"


def test_lines_are_copied_as_they_are_in_the_request(of_requests, qtbot):
    view = of_requests(request(system="<b>a b"), request(system="<b>a\u00a0b")).pane.view
    assert rows(view) == ["-<b>a·b\n+<b>a‹U+00A0›b"]
    view.selectAll()
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == "-<b>a b\n+<b>a\u00a0b"


def test_quick_steps_on_threads_end_on_the_last_turn_chosen(tab, threads, settle):
    for turn in (1, 5, 2, 4, 3):
        tab.state.selection.select_turn(turn)
        QGuiApplication.processEvents()
    settle()
    assert (tab.title.text(), tab.pane.name.text()) == ("Turn 2 → Turn 3", "Harness")


def test_every_row_can_be_clicked(tab):
    tree = tab.list.tree
    for row in range(tree.model().rowCount()):
        index = tree.model().index(row, 0)
        tree.collapse(index)
        tree.clicked.emit(index)
        assert tree.isExpanded(index) or not tree.model().hasChildren(index)
