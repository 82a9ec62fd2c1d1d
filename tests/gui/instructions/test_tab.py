import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QAbstractButton

from inspector.features.files.review import FileRow
from inspector.gui.instructions.notice import NotLoadedNotice
from inspector.gui.search.page import SearchPage
from tests.support.proving import Played, put

FILES = {
    "CLAUDE.md": "Deploy on Tuesdays only.\n\n<!-- Hidden. -->\n\n@docs/style.md\n@docs/lost.md\n",
    "docs/style.md": "Keep <b>functions</b> short.\n",
    "api/CLAUDE.md": "Every endpoint returns JSON.\n",
    "api/routes.py": "routes = []\n",
    "AGENTS.md": "Run the linter.\n",
}
EDIT = {"CLAUDE.md": FILES["CLAUDE.md"].replace("Tuesdays", "Thursdays")}


@pytest.fixture(autouse=True)
def files(project):
    put(project, FILES)


@pytest.fixture
def open_tab(open_window):
    return lambda path: open_window(path, "instructions").tab("instructions")


@pytest.fixture
def press(settle):
    def press(widget, caption):
        buttons = widget.findChildren(QAbstractButton)
        next(b for b in buttons if b.isVisible() and b.text().startswith(caption)).click()
        settle()

    return press


def listed(tab):
    rows = (row for row in tab.files.values if isinstance(row, FileRow))
    return {row.name: (row.verdict.status, row.title) for row in rows}


def test_three_lists_open_on_the_first_fault(open_tab, project, shown_text, press):
    tab = open_tab(project)
    QAbstractItemModelTester(tab.files.model(), QAbstractItemModelTester.FailureReportingMode.Fatal)
    assert listed(tab) == {
        "CLAUDE.md": ("sent", "Sent at the start"),
        "docs/style.md": ("sent", "Sent at the start"),
        "api/CLAUDE.md": ("waiting", "Waits for a read"),
        "docs/lost.md": ("never", "Import not found"),
        "AGENTS.md": ("never", "Hidden by a CLAUDE.md file"),
    }
    assert tab.headline.text() == "2 of 5 files sent"
    assert "@docs/lost.md" in shown_text(tab.detail)
    assert (tab.detail.text.text, tab.detail.text.line) == (FILES["CLAUDE.md"], 6)
    press(tab.detail, "Copy as Markdown")
    assert QGuiApplication.clipboard().text().startswith("### `docs/lost.md`: Import not found")


def test_keys_step_over_the_bands(open_tab, project, qtbot, settle, press):
    tab = open_tab(project)
    qtbot.keyClick(tab.files, Qt.Key.Key_Up)
    settle()
    assert tab.detail.text.text == FILES["api/CLAUDE.md"]
    press(tab.detail, "What if it is read?")
    assert listed(tab)["api/CLAUDE.md"] == ("sent", "Sent after the read")
    assert tab.what_if.outcome.text() == "You would gain api/CLAUDE.md."


def test_the_walk_climbs_and_hangs_imports_under_their_importer(open_tab, project, press):
    tab = open_tab(project)
    press(tab, "Search order")
    rows = [drawn.row for drawn in tab.walk.values]
    assert [(row.text, row.depth) for row in rows[1:5]] == [
        ("CLAUDE.md", 0),
        ("docs/style.md", 1),
        ("docs/lost.md", 1),
        ("AGENTS.md", 0),
    ]
    assert "CLAUDE.local.md" in rows[5].text
    assert [row.note for row in rows if row.kind == "folder"] == [
        "working directory",
        "above the working directory",
        "your own",
        "managed policy",
        "auto memory",
    ]
    assert not tab.walk.grab().isNull()


def test_problems_lead_to_their_line_and_go_when_mended(open_tab, project, press, settle):
    tab = open_tab(project)
    press(tab, "Problems (2)")
    assert tab.problems.values[0].place == "CLAUDE.md:6"
    assert tab.detail.text.line == 6
    put(project, {"docs/lost.md": "Found.\n"})
    (project / "AGENTS.md").unlink()
    tab.state.source.refresh()
    settle()
    assert tab.empty.isVisible()
    assert tab.empty.title.text() == "No problems found"


def test_what_if_says_what_is_lost_and_changes_nothing(open_tab, project, press, qtbot, settle):
    tab = open_tab(project)
    before = listed(tab)

    def enter(field, text):
        field.setText(text)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle()
        return tab.what_if.outcome.text()

    press(tab, "What if…")
    assert (
        enter(tab.what_if.folder, "api")
        == "You would lose docs/style.md. You would gain api/CLAUDE.md."
    )
    assert "not a folder" in enter(tab.what_if.folder, "nowhere")
    enter(tab.what_if.folder, "")
    assert "not closed" in enter(tab.what_if.flags, "--add-dir 'a")
    assert enter(tab.what_if.flags, "claude --bare") == "You would lose CLAUDE.md, docs/style.md."
    press(tab, "What if…")
    assert listed(tab) == before


def test_a_session_follows_edits_on_disk(open_tab, env, project, threads, qtbot, shown_text):
    Played(env, project, "older").writer.title("The older one")
    tab = open_tab(Played(env, project).path)
    assert listed(tab)["CLAUDE.md"] == ("sent", "Sent since turn 1")
    qtbot.keyClick(tab.files, Qt.Key.Key_Home)
    assert tab.files.currentIndex().row() == 1
    put(project, EDIT)
    qtbot.waitUntil(lambda: "The older one" in shown_text(tab.detail), timeout=30_000)
    assert listed(tab)["CLAUDE.md"] == ("sent", "Changed since")
    assert "+Deploy on Thursdays only." in tab.detail.diff.text


def test_the_verdicts_are_those_of_the_chosen_turn(open_tab, env, project, settle):
    session = Played(env, project)
    session.read("api/routes.py")
    session.compact()
    tab = open_tab(session.path)
    for turn, title in (
        (4, "Lost at compaction"),
        (3, "Sent since turn 3"),
        (1, "Waits for a read"),
    ):
        tab.state.selection.select_turn(turn)
        settle()
        assert listed(tab)["api/CLAUDE.md"][1] == title


@pytest.mark.parametrize("redact", [False, True])
def test_a_snapshot_reopens_without_the_files(
    cli, open_window, env, project, redact, settle, shown_text
):
    session, saved = Played(env, project), project.parent / "saved.json"
    put(project, EDIT)
    cli.run("export", session.path, "--count=quick", "-o", saved, *["--redact"] * redact)
    shutil.rmtree(project)
    window = open_window(saved, "instructions")
    tab = window.tab("instructions")
    assert [title for _, title in listed(tab).values()] == [
        "Changed since",
        "Sent since turn 1",
        "Waits for a read",
        "Import not found",
        "Hidden by a CLAUDE.md file",
    ]
    tab.files.chosen.emit(next(row for row in tab.files.values if isinstance(row, FileRow)))
    assert ("Thursdays" in tab.detail.diff.text) != redact
    assert tab.walk.values
    window.state.selection.search("Deploy on Tuesdays only.")
    settle()
    said = shown_text(window.findChild(SearchPage))
    assert ("was redacted" if redact else "Sent since turn 1") in said


def test_a_source_without_files_says_so(open_tab, project):
    put(project, {"r.json": '{"model": "m", "messages": [{"role": "user", "content": "Hi."}]}'})
    assert open_tab(project / "r.json").empty.title.text() == "No instruction files in this source"


def test_the_layers_tab_links_here(open_window, project, press, shown_text):
    window = open_window(project)
    notice = window.findChild(NotLoadedNotice)
    assert "2 instruction files need a look" in shown_text(notice)
    press(notice, "See why")
    assert window.state.selection.view == "instructions"
    assert "docs/lost.md" in shown_text(window.tab("instructions").detail)


@pytest.mark.parametrize(
    ("sentence", "headline"),
    [
        (
            "deploy on thursdays only",
            "Your latest session never got this; the next one will get it.",
        ),
        ("deploy on tuesdays only", "Your latest session has this; the next one will not get it."),
        ("Keep <b>functions</b> short", "Your latest session has this; so will the next one."),
        ("Run the linter.", "Your latest session never got this; nor will the next one."),
        (
            "returns JSON",
            "Your latest session never got this; the next one gets it only after a read or write.",
        ),
        ("zebra", "This text is not in any file, and was not sent."),
        ("...", "Nothing was searched: the text to find contains no word."),
    ],
)
def test_the_search_answers_for_both_sessions(
    open_state, show, env, project, settle, sentence, headline
):
    Played(env, project)
    put(project, EDIT)
    state = open_state(project)
    answer = show(SearchPage(state))
    state.selection.search(sentence)
    settle()
    assert answer.headline.text() == headline


def test_an_answer_can_be_copied_and_leads_to_its_layer(open_window, project, press, settle):
    window = open_window(project, "instructions")
    window.state.selection.search("Keep <b>functions</b> short.")
    settle()
    answer = window.findChild(SearchPage)
    press(answer, "Copy as Markdown")
    copied = QGuiApplication.clipboard().text()
    assert r"Keep \<b\>functions" in copied
    assert "Next session: Will be sent" in copied
    press(answer, "Show in the prompt")
    assert window.state.selection.view == "layers"
