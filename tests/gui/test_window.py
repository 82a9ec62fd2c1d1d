import json
import traceback

import pytest
from PySide6.QtCore import QEvent, QMimeData, QObject, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSplitter,
    QWidget,
)

from inspector.features.demo.demo import prepare_demo
from inspector.features.registry.examples import example_copy
from inspector.gui import theme
from inspector.model.timeline import REGISTRY, SNAPSHOT
from tests.support.window import choose, row_named, rows, save_as, start_session

CONTROL = Qt.KeyboardModifier.ControlModifier
VIEWS = ("layers", "instructions", "turns", "cost")


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *held))


def listed(view):
    return [view.model().index(row, 0).data() for row in range(view.model().rowCount())]


def pick(menu, caption):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if caption in action.text()).trigger()


def submenu(window, title):
    return next(m for m in window.findChildren(QMenu) if m.title().replace("&", "") == title)


@pytest.fixture
def demo(open_window):
    demo = prepare_demo()
    return open_window(demo.transcript, env=demo.env)


def test_sessions_are_listed_newest_first_and_open_by_keyboard(
    open_window, env, project, qtbot, settle
):
    start_session(env, project, "old", day=1)
    path, _ = start_session(env, project, "new", turns=5, day=2)
    agent, _ = start_session(env, project, "new/subagents/agent-1", turns=2, sidechain=True)
    window = open_window(project)
    sessions = window.sidebar.list
    titles = [line.partition(",")[0] for line in listed(sessions)]
    assert titles[:2] == ["Overview", "Next session"]
    assert titles[2:] == ["Fri 2 Jan", "Session new", "Thu 1 Jan", "Session old"]
    assert "5 turns, <$0.01" in listed(sessions)[3]
    for expected, turns in ((path, 5), (agent, 2)):
        qtbot.keyClick(sessions, Qt.Key.Key_Down)
        settle()
        assert (window.state.source.timeline.path, window.state.selection.turn) == (
            str(expected),
            turns,
        )
    assert window.state.listing.project == str(project)


def test_turns_are_chosen_by_shortcut_button_and_number(open_window, env, project, qtbot, settle):
    window = open_window(start_session(env, project, turns=12)[0])
    stepper = window.tabs.stepper
    assert not stepper.on.isEnabled()
    qtbot.keyClick(window, Qt.Key.Key_BracketLeft, CONTROL)
    stepper.back.click()
    settle()
    assert window.state.results.turn_view.turn == stepper.number.value() == 10
    stepper.number.selectAll()
    qtbot.keyClicks(stepper.number, "3\r")
    settle()
    assert window.state.results.turn_view.turn == 3


def test_a_file_that_cannot_be_opened_leaves_what_was_open(open_window, project, tmp_path, settle):
    window = open_window(project)
    (bad := tmp_path / "<b>.json").write_bytes(b"\0\1")
    drop(window, bad)
    settle()
    assert "<b>.json: it is a binary file" in window.messages.error.detail.text()
    assert window.messages.error.isVisible()
    assert row_named(window, "Tools")
    body = {"model": "claude-sonnet-4-5", "messages": [{"role": "user", "content": "Hello"}]}
    bad.write_text(json.dumps(body))
    drop(window, bad)
    settle()
    assert window.tab("layers").detail.text.text == "Hello"
    assert not window.messages.isVisible()
    assert not window.sidebar.isVisible()


def test_a_missing_source_gives_the_start_page_and_the_cause(open_window, tmp_path, shown_text):
    text = shown_text(open_window(tmp_path / "gone"))
    with pytest.raises(FileNotFoundError) as missing:
        (tmp_path / "gone").stat()
    assert f"gone: {missing.value.strerror}" in text
    assert "Try the demo" in text


def test_the_start_page_lists_projects_and_opens_one(open_window, env, project, qtbot, settle):
    start_session(env, project)
    window = open_window(None)
    projects = window.focusWidget()
    assert [line.partition(",")[0] for line in listed(projects)] == ["app"]
    qtbot.keyClick(projects, Qt.Key.Key_Return)
    settle()
    assert window.state.source.timeline.path == str(project)


def test_the_demo_and_the_examples_open_from_the_menu(open_window, env, project, settle):
    window = open_window(project)
    choose(window, "Demo")
    settle()
    assert window.state.source.timeline.path == prepare_demo().transcript
    pick(submenu(window, "Examples"), "four-tier")
    settle()
    assert (window.state.source.timeline.kind, window.state.source.env) == (REGISTRY, env)


def test_another_model_changes_the_counts_and_is_no_edit(open_window, env, project, settle):
    window = open_window(start_session(env, project)[0])
    window.state.selection.select_turn(2)
    pick(window.top_bar.model.menu(), "Haiku 4.5")
    settle()
    assert window.state.results.turn_view.model.name == "Haiku 4.5"
    assert (window.state.selection.turn, window.state.source.previous) == (2, None)
    assert window.top_bar.model.text() == "Priced for Haiku 4.5"


def test_layout_theme_and_recent_sources_are_remembered(open_window, project, settle):
    first = open_window(None)
    drop(first, project)
    settle()
    first.findChild(QSplitter, "layers").moveSplitter(520, 1)
    choose(first, "Turn Strip")
    pick(submenu(first, "Appearance"), "Dark")
    assert theme.changes().dark
    first.close()
    second = open_window(None)
    pick(submenu(second, "Open Recent"), "app")
    settle()
    assert second.state.source.timeline.path == str(project)
    assert not second.menus.strip.isChecked()
    assert second.findChild(QSplitter, "layers").sizes()[0] == pytest.approx(520, abs=2)


def test_a_long_path_keeps_its_end_among_the_recent_sources(open_window, project, settle):
    (deep := project / ("long" * 20) / "shop").mkdir(parents=True)
    window = open_window(None)
    drop(window, deep)
    settle()
    (menu := submenu(window, "Open Recent")).aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == ["…" + str(deep)[-79:]]


def test_find_goes_to_the_focused_text_or_else_to_the_search_box(demo, qtbot):
    qtbot.keyClick(demo.focusWidget(), Qt.Key.Key_F, CONTROL)
    assert demo.focusWidget() is demo.top_bar.search
    text = demo.tab("layers").detail.text
    text.setFocus()
    qtbot.keyClick(demo.focusWidget(), Qt.Key.Key_F, CONTROL)
    assert demo.focusWidget() is text.query


def test_the_layers_are_copied_as_markdown(demo, settle):
    choose(demo, "Copy Layers as Markdown")
    settle()
    assert "Project CLAUDE.md" in QGuiApplication.clipboard().text()


def test_tab_moves_through_the_window_from_top_to_bottom(demo, qtbot, settle):
    demo.show_view("turns")
    settle()
    demo.top_bar.source.setFocus()
    names = []
    while not names or demo.focusWidget() is not demo.top_bar.source:
        qtbot.keyClick(demo.focusWidget(), Qt.Key.Key_Tab)
        names.append(demo.focusWidget().accessibleName())
        assert len(names) < 40
    landmarks = ["Sessions", "Views", "Turn", "Layers that differ", "Tokens per turn"]
    assert [name for name in names if name in landmarks] == landmarks


def test_an_export_reopens_with_the_same_rows(demo, qtbot, settle, tmp_path, monkeypatch):
    path = tmp_path / "snapshot.json"
    save_as(monkeypatch, path)
    before = [(row.name, row.tokens) for row in rows(demo) if row.kind in ("group", "breakpoint")]
    qtbot.keyClick(demo, Qt.Key.Key_E, CONTROL)
    settle()
    demo.findChild(QDialog).save.click()
    settle()
    drop(demo, path)
    settle()
    assert demo.state.source.timeline.kind == SNAPSHOT
    after = [(row.name, row.tokens) for row in rows(demo) if row.kind in ("group", "breakpoint")]
    assert after == before


def test_no_part_flashes_up_as_a_window_of_its_own(open_window, qapp, settle):
    strays = []

    class Lookout(QObject):
        def eventFilter(self, watched, event):
            if (
                event.type() == QEvent.Type.Show
                and isinstance(watched, QWidget)
                and watched.isWindow()
            ):
                strays.append(f"{type(watched).__name__} from {traceback.format_stack()[-2]}")
            return False

    demo, lookout = prepare_demo(), Lookout()
    window = open_window(None)
    qapp.installEventFilter(lookout)
    for path in (demo.transcript, demo.project, example_copy("six-layer")):
        window.state.source.open(path, demo.env)
        for view in VIEWS:
            settle()
            window.show_view(view)
        window.state.selection.search("Keep money in whole cents")
    settle()
    qapp.removeEventFilter(lookout)
    assert not strays, "".join(strays)


def test_every_tab_fits_a_small_screen_names_its_controls_and_shows_text_as_text(
    demo, qtbot, settle
):
    kinds = (
        QAbstractButton
        | QAbstractItemView
        | QAbstractSpinBox
        | QComboBox
        | QLineEdit
        | QPlainTextEdit
    )
    for number, view in enumerate(VIEWS):
        qtbot.keyClick(demo, Qt.Key(Qt.Key.Key_1 + number), CONTROL)
        settle()
        assert demo.tab(view).isVisible()
        needed = demo.centralWidget().minimumSizeHint()
        assert needed.width() <= 1280
        assert needed.height() <= 690
        for widget in filter(QWidget.isVisible, demo.findChildren(QWidget)):
            inner = isinstance(widget, QHeaderView) or isinstance(widget.parent(), kinds)
            if isinstance(widget, kinds) and not inner:
                caption = isinstance(widget, QAbstractButton) and widget.text()
                assert widget.accessibleName() or caption, (view, widget)
            if isinstance(widget, QLabel):
                assert widget.textFormat() == Qt.TextFormat.PlainText, (view, widget.text())
    assert not demo.messages.isVisible()


@pytest.mark.qt_log_level_fail("WARNING")
@pytest.mark.qt_log_ignore("This plugin does not support")
def test_each_tab_first_opens_without_a_warning_from_qt(demo, settle):
    for view in VIEWS:
        demo.state.selection.show_view(view)
        settle()
        assert demo.tab(view).isVisible()
