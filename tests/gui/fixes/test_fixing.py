import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QScrollArea

from inspector.features.demo.demo import prepare_demo
from inspector.gui.fixes.dialog import FixDialog
from inspector.gui.jobs import WriteJob, activity, finish_writes
from tests.support.loading import write
from tests.support.window import choose

FILES = {"CLAUDE.md": "Keep it short.\n", "AGENTS.md": "Use tabs.\n"}


def visible(window, caption):
    buttons = window.findChildren(QAbstractButton)
    return [one for one in buttons if one.isVisible() and one.text() == caption]


@pytest.fixture
def click(settle):
    def click(window, caption):
        visible(window, caption)[0].click()
        settle()

    return click


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("source", ["project", "transcript"])
def test_the_demo_takes_two_clicks_to_fix_and_one_to_undo(open_window, click, shown_text, source):
    prepare_demo.cache_clear()
    demo = prepare_demo()
    before = contents(demo.project)
    window = open_window(getattr(demo, source), "instructions", demo.env)
    click(window, "Fix…")
    assert contents(demo.project) == before
    click(window, "Apply")
    assert "is sent at the start of every new session" in shown_text(window)
    assert contents(demo.project) != before
    click(window, "Undo")
    assert contents(demo.project) == before


def test_a_file_that_changed_since_the_preview_is_refused(open_window, project, click, shown_text):
    write(project, FILES)
    window = open_window(project, "instructions")
    click(window, "Fix…")
    click(window, "Copy patch")
    assert "+@AGENTS.md" in QGuiApplication.clipboard().text()
    write(project, {"CLAUDE.md": "Mine.\n"})
    click(window, "Apply")
    assert "changed since the preview" in shown_text(window.findChild(FixDialog))
    assert (project / "CLAUDE.md").read_text() == "Mine.\n"
    click(window, "Preview again")
    click(window, "Apply")
    assert (project / "CLAUDE.md").read_text() == "Mine.\n\n@AGENTS.md\n"


def test_another_window_can_undo(open_window, project, click, settle):
    write(project, FILES)
    first = open_window(project, "instructions")
    click(first, "Fix…")
    click(first, "Apply")
    first.close()
    choose(open_window(project), "Undo Last Fix")
    settle()
    assert (project / "CLAUDE.md").read_text() == FILES["CLAUDE.md"]


def test_a_fix_that_the_proof_rejects_has_no_button(open_window, project):
    write(project, FILES | {"CLAUDE.md": "```\nAn open fence swallows the import.\n"})
    assert not visible(open_window(project, "instructions"), "Fix…")


def test_no_write_is_dropped_by_a_newer_one_or_by_closing(threads):
    owner, go, written = QObject(), threading.Event(), []
    job = WriteJob(owner)
    for number in range(3):
        job.start(lambda _, number=number: go.wait() and number, written.append)
    activity().cancel_all()
    go.set()
    finish_writes()
    assert written == [0, 1, 2]


def test_a_choice_of_fixes_fits_without_scrolling(open_window, project, click):
    write(project, {"AGENTS.md": "Use pnpm.\n", "CLAUDE.md.txt": "@a.md\n", "a.md": "Use tabs.\n"})
    window = open_window(project, "instructions")
    click(window, "Fix…")
    assert not window.findChild(FixDialog).findChild(QScrollArea).verticalScrollBar().maximum()
    click(window, "Import CLAUDE.md.txt from AGENTS.md")
    click(window, "Apply")
    assert (project / "AGENTS.md").read_text() == "Use pnpm.\n\n@CLAUDE.md.txt\n"
