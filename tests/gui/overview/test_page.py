import json
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication

from inspector.features.demo.demo import prepare_demo
from inspector.formats.dismissed import dismissed_file, load_dismissed
from inspector.gui.instructions.store import VerdictStore
from inspector.gui.overview.section import LinkLine
from tests.support.spending import start_session, talk
from tests.support.window import choose

LOG = "test_invoices.py::test_rounding PASSED\n" * 2000


@pytest.fixture
def sessions(home, project):
    cheap = talk(start_session(home, project, "cheap", days=1), 1)
    costly = talk(start_session(home, project, "costly", days=3), 1)
    costly.title("Rework <b>invoices</b>")
    costly.prompt("Test it.")
    costly.call("Bash", {"command": "make test"}, LOG)
    talk(costly, 3)
    costly.wait(1800)
    talk(costly, 1)
    return cheap, costly


@pytest.fixture
def flawed(project):
    (project / "CLAUDE.md").write_text("Be brief.\n\nSee @docs/missing.md for more.\n")
    (project / "AGENTS.md").write_text("Use tabs, and keep every line short.\n")


def click(parent, name, settle):
    buttons = (one for one in parent.findChildren(QAbstractButton) if one.isVisible())
    (found,) = (one for one in buttons if name in (one.accessibleName() or one.text()))
    found.click()
    settle()


def links(page):
    return [line.words for line in page.spending.findChildren(LinkLine) if line.isVisible()]


def test_without_sessions_it_still_lists_problems(open_window, project, flawed, shown_text):
    page = open_window(project, "overview").tab("overview")
    text = shown_text(page)
    assert "2 things are not reaching Claude" in text
    assert text.index("docs/missing.md") < text.index("AGENTS.md")
    assert "No sessions in the last 7 days" in text


def test_a_dismissed_problem_stays_dismissed_when_its_line_moves(
    open_window, project, flawed, shown_text, settle
):
    page = open_window(project, "overview").tab("overview")
    click(page, "Dismiss this problem with CLAUDE.md:3", settle)
    assert "1 thing is not reaching" in shown_text(page)
    (project / "CLAUDE.md").write_text("New.\n\n" + (project / "CLAUDE.md").read_text())
    page = open_window(project, "overview").tab("overview")
    assert "docs/missing.md" not in shown_text(page)
    click(page, "Show 1 dismissed", settle)
    click(page, "Restore CLAUDE.md:5", settle)
    assert "2 things" in shown_text(page)
    assert not load_dismissed()


def test_a_broken_list_of_dismissals_is_named_and_kept(
    open_window, project, flawed, shown_text, settle
):
    dismissed_file().parent.mkdir(parents=True)
    dismissed_file().write_text("{oops")
    window = open_window(project, "overview")
    click(window.tab("overview"), "Dismiss this problem with AGENTS.md", settle)
    assert "dismissed.json" in shown_text(window)
    assert dismissed_file().read_text() == "{oops"


def test_a_warning_that_only_costs_tokens_is_a_note(open_window, project, shown_text, settle):
    rules = project / ".claude" / "rules"
    rules.mkdir(parents=True)
    (project / "app.py").write_text("")
    (rules / "one.md").write_text('---\nglobs: "*.py"\n---\nIndent with tabs.\n')
    page = open_window(project, "overview").tab("overview")
    assert "Only minor problems found for Claude Code" in shown_text(page)
    click(page, "Show 1 minor problem", settle)
    assert "ignores the key globs" in shown_text(page)


def test_the_safe_fixes_are_applied_and_undone_as_one(open_window, project, shown_text, settle):
    rules = project / ".claude" / "rules"
    rules.mkdir(parents=True)
    (project / "app.py").write_text("")
    for name in ("one", "two"):
        (rules / f"{name}.md").write_text(f'---\npaths: ["./*.py"]\n---\nRule {name}.\n')
    window = open_window(project, "overview")
    click(window.tab("overview"), "Fix the 2 safe ones", settle)
    click(QApplication.activeModalWidget(), "Apply", settle)
    assert "No problems found for Claude Code" in shown_text(window.tab("overview"))
    choose(window, "Undo Last Fix")
    settle()
    assert "2 things" in shown_text(window.tab("overview"))


def test_the_most_expensive_day_is_explained_and_a_cause_opens_its_layer(
    open_window, project, sessions, settle
):
    window = open_window(project, "overview")
    page = window.tab("overview")
    assert page.headline.text().startswith("2 sessions · $")
    assert links(page)[:2] == [
        "Rework <b>invoices</b>: the output of make test, sent 4 times",
        "Rework <b>invoices</b>: 1 cache miss after a pause of 30 min",
    ]
    asked = []
    window.state.selection.layer_requested.connect(asked.append)
    click(page, "the output of make test", settle)
    state = window.state
    assert (state.source.timeline.path, state.selection.turn) == (str(sessions[1].path), 3)
    assert not page.isVisible()
    assert state.results.turn_view.counted.layers[asked[-1].index].text == LOG


def test_a_miss_opens_its_turn(open_window, project, sessions, settle):
    window = open_window(project, "overview")
    click(window.tab("overview"), "1 cache miss", settle)
    assert (window.state.selection.view, window.state.selection.turn) == ("turns", 6)


def test_the_chart_works_by_keyboard_and_by_session(open_window, project, sessions, settle, qtbot):
    page = open_window(project, "overview").tab("overview")
    chart = page.spending.chart
    assert len(chart.bars) == 7
    qtbot.keyClick(chart, Qt.Key.Key_Right)
    settle()
    assert page.spending.scope.text().startswith("Yesterday: $")
    qtbot.keyClick(chart, Qt.Key.Key_Escape)
    assert page.spending.scope.text().startswith("In the last 7 days: $")
    click(page.spending.grouping, "Session", settle)
    assert [bar.key for bar in chart.bars] == ["costly", "cheap"]
    assert links(page)[1].startswith("1 cache miss")
    click(page.period, "Today", settle)
    assert not chart.isVisible()


def test_it_follows_a_session_and_names_a_corrupt_one(
    open_window, project, sessions, settle, shown_text
):
    window = open_window(project, "overview")
    page = window.tab("overview")
    before = page.headline.text()
    talk(sessions[0], 20)
    sessions[0].path.with_name("broken.jsonl").write_text("not JSON\n")
    choose(window, "Refresh")
    settle()
    assert page.headline.text() != before
    assert "broken.jsonl, line 1" in shown_text(page)


def test_a_project_opens_on_its_layers_and_then_where_it_was_left(
    open_window, project, sessions, settle
):
    def place(window):
        selection = window.state.selection
        return window.state.source.timeline.path, selection.overview or selection.view

    window = open_window(project)
    assert place(window) == (str(project), "layers")
    window.sidebar.list.setCurrentIndex(window.sidebar.list.model().index(0, 0))
    window = open_window(project)
    assert place(window) == (str(project), True)
    click(window.tab("overview"), "1 cache miss", settle)
    assert place(open_window(project)) == (str(sessions[1].path), "turns")
    assert place(open_window(project, model="opus")) == (str(project), "layers")


def test_the_start_page_shows_recent_spending(open_window, project, sessions):
    window = open_window(None)
    assert " in 7 days" in window._start_page.list.model().index(0, 0).data()


def test_a_dismissal_holds_in_the_overview_and_in_the_instructions_tab(
    open_window, project, flawed, settle, shown_text
):
    hook = {"type": "command", "command": "./missing.sh"}
    (project / ".claude").mkdir()
    settings = json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})
    (project / ".claude" / "settings.json").write_text(settings)
    window = open_window(project, "overview")
    page, badges = window.tab("overview"), []
    window.state.notifications.badge_changed.connect(lambda _, count: badges.append(count))
    click(page, "Dismiss this problem with CLAUDE.md:3", settle)
    assert badges[-1] == 2
    click(page, "Dismiss this problem with .claude", settle)
    assert badges[-1] == 1
    VerdictStore.of(window.state).show_file(str(project / "AGENTS.md"))
    settle()
    click(window.tab("instructions"), "Dismiss", settle)
    assert badges[-1] == 0
    assert "Restore" in shown_text(window.tab("instructions"))
    choose(window, "Overview")
    settle()
    assert "Show 3 dismissed" in shown_text(page)


def test_the_demo_has_something_to_cut_and_a_cut_takes_effect(open_window, settle, shown_text):
    demo = prepare_demo.__wrapped__()
    window = open_window(demo.project, "overview", env=demo.env)
    card = window.tab("overview").savings
    for title in ("MCP server github", "Rule .claude", "3 skills", "Repeated text"):
        assert title in shown_text(card)
    for action in card.findChildren(QAbstractButton):
        assert not action.isVisible() or action.width() >= action.sizeHint().width()
    promised = re.search(r"Never called in 8 sessions\n([\d,]+)", shown_text(card))[1]
    click(card, "Turn off… MCP server github", settle)
    dialog = QApplication.activeModalWidget()
    assert f"It saves {promised} tokens in each request." in shown_text(dialog)
    click(dialog, "Apply", settle)
    assert "github" not in shown_text(card)
    choose(window, "Undo Last Fix")
    settle()
    assert "github" in shown_text(card)
