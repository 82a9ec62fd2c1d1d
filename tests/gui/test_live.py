"""The real window, with real threads and a real watcher, while files change under it."""

import errno
import os
import signal

import pytest

from inspector.gui.instructions.store import VerdictStore
from inspector.tokens.worker import TokenizerPool, TokenizerProcess
from inspector.util.watcher import SystemEvents
from tests.support.systems import process_exists
from tests.support.window import row_named, start_session

ASK_THE_PROCESS = TokenizerProcess.__call__
REGISTRY = 'model = "claude-sonnet-4-5"\n\n[[section]]\nname = "identity"\ntext = "{}"\n'

pytestmark = pytest.mark.usefixtures("threads")


@pytest.fixture
def until(qtbot, settle):
    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=20_000)
        settle()

    return until


def save(path, text):
    """As editors do it."""
    draft = path.with_name("draft.tmp")
    draft.write_text(text)
    draft.replace(path)


def test_a_saved_file_is_highlighted_and_the_place_is_kept(open_window, project, until):
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    window = open_window(project)
    tab = window.tab("layers")
    tab.tree.expandAll()
    window.state.selection.show_layer(name="Bash")
    until(lambda: tab.tree.current.name == "Bash")
    tab.tree.verticalScrollBar().setValue(57)
    before = row_named(window, "Project CLAUDE.md").tokens

    save(project / "CLAUDE.md", "Use tabs.\nNever push to the main branch without a review.\n")
    until(lambda: row_named(window, "Project CLAUDE.md").delta)

    row = row_named(window, "Project CLAUDE.md")
    assert row.delta == row.tokens - before > 5
    assert tab.edits.detail.text() == f"Last edit: Project CLAUDE.md changed (+{row.delta} tokens)"
    assert tab.tree.current.name == "Bash"
    assert tab.tree.verticalScrollBar().value() == 57


def test_files_that_appear_and_go_are_followed(open_window, project, until):
    window = open_window(project)
    (project / ".claude/rules").mkdir(parents=True)
    (project / ".claude/rules/sql.md").write_text("Name every constraint.\n")
    until(lambda: row_named(window, "Project rule sql.md"))
    (project / ".claude/rules/sql.md").unlink()
    until(lambda: not row_named(window, "Project rule sql.md"))
    assert "Project rule sql.md removed (−" in window.tab("layers").edits.detail.text()


def test_a_new_file_in_an_existing_folder_is_listed(open_window, project, until):
    (project / "api/v1").mkdir(parents=True)
    window = open_window(project)
    window.show_view("instructions")
    store = VerdictStore.of(window.state)
    until(lambda: store.report)
    for folder in ("api/v1", "web/new"):
        (path := project / folder / "CLAUDE.md").parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Version every route.\n")
        until(lambda path=path: str(path) in store.review.watched.files)


def test_a_secret_masked_in_an_open_session_leaves_the_window(open_window, env, project, until):
    path, writer = start_session(env, project)
    writer.records = False
    writer.prompt("The key is hunter2.")
    writer.reply()
    results = open_window(path).state.results
    path.write_bytes(path.read_bytes().replace(b"hunter2", b"*******"))
    until(lambda: results.turn_view.counted.layers[-1].text == "The key is *******.")
    assert b"hunter2" not in str(results.turn_view.counted.request.body()).encode()


def test_a_growing_session_is_followed_only_from_its_last_turn(open_window, env, project, until):
    path, writer = start_session(env, project)
    state = open_window(path).state
    writer.prompt("Question 4")
    writer.reply()
    until(lambda: state.results.turn_view.turn == 4 and state.listing.open_session.turns == 4)
    state.selection.select_turn(2)
    writer.prompt("Question 5")
    writer.reply()
    until(lambda: len(state.results.cache_report.turns) == 5)
    assert state.selection.turn == state.results.turn_view.turn == 2


def test_a_new_session_appears_in_the_list(open_window, env, project, until):
    state = open_window(project).state
    start_session(env, project)
    until(lambda: [session.title for session in state.listing.sessions] == ["Session first"])


@pytest.mark.parametrize("harm", ["delete", "truncate"])
def test_a_transcript_that_is_lost_leaves_the_window_working(
    open_window, env, project, until, harm
):
    path, _ = start_session(env, project)
    whole = path.read_bytes()
    window = open_window(path)
    path.unlink() if harm == "delete" else path.write_bytes(b"")
    until(lambda: window.state.source.problem or window.state.selection.turn == 0)
    for view in ("instructions", "turns", "cost", "layers"):
        window.show_view(view)
        until(window.tab(view).isVisible)
    path.write_bytes(whole)
    until(lambda: window.state.selection.turn == 3 and not window.messages.isVisible())


def test_a_broken_registry_keeps_the_last_good_picture(open_window, tmp_path, until):
    (path := tmp_path / "prompt-sections.toml").write_text(REGISTRY.format("Be brief."))
    window = open_window(path)
    pane = window.tab("layers").detail
    save(path, REGISTRY.format("Be brief.") + "colour = 1\n")
    until(window.messages.stale.isVisible)
    assert "line 6" in window.messages.stale.title.text()
    assert pane.text.text.strip() == "Be brief."
    save(path, REGISTRY.format("Be kind."))
    until(lambda: pane.text.text.strip() == "Be kind.")
    assert not window.messages.isVisible()


def test_without_watches_it_says_so_and_refresh_works(open_window, project, until, monkeypatch):
    def exhausted(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(SystemEvents, "add", exhausted)
    window = open_window(project)
    banner = window.messages.unwatched
    assert banner.isVisible()
    assert "run out of file watches" in banner.title.text()
    (project / "CLAUDE.md").write_text("Use tabs.\n")
    window.messages.refresh.click()
    until(lambda: row_named(window, "Project CLAUDE.md"))


def test_counting_outlives_its_process_and_ends_with_the_window(
    open_window, project, until, monkeypatch
):
    monkeypatch.setattr(TokenizerProcess, "__call__", ASK_THE_PROCESS)
    (project / "CLAUDE.md").write_text(f"Never counted before: {project}\n")
    monkeypatch.setattr(TokenizerPool.__init__, "__defaults__", (1,))
    window = open_window(project)
    (process,) = window.state.results.tokenizer.processes
    first = process.pid
    os.kill(first, signal.SIGTERM)
    save(project / "CLAUDE.md", f"Nor has this been counted: {project}\n")
    until(lambda: window.state.source.previous and window.state.results.turn_view.counted.settled)
    second = process.pid
    assert second not in (None, first)
    window.close()
    assert not process_exists(second)
