import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication

from inspector.features.export.job import Export
from inspector.gui.export.dialog import ExportDialog
from tests.support.exports import MARK, valid, varied_session
from tests.support.sessions import chat, new_session
from tests.support.window import choose, save_as


@pytest.fixture
def target(tmp_path, monkeypatch):
    path = tmp_path / "out" / "saved.json"
    path.parent.mkdir()
    save_as(monkeypatch, path)
    return path


@pytest.fixture
def transcript(env, tmp_path):
    return varied_session(env, tmp_path)[1]


@pytest.fixture
def dialog_on(open_state, show):
    def dialog_on(path):
        state = open_state(path)
        return show(ExportDialog(state, state.source.timeline))

    return dialog_on


@pytest.fixture
def press(settle):
    def press(dialog, caption):
        buttons = dialog.findChildren(QAbstractButton)
        [button] = [b for b in buttons if b.text().replace("&", "") == caption and b.isVisible()]
        assert button.isEnabled()
        button.click()
        settle()

    return press


def test_the_menu_exports_the_selected_turn(open_window, transcript, target, settle, qtbot):
    window = open_window(transcript)
    window.state.selection.select_turn(2)
    choose(window, "Export Snapshot or Request…")
    settle()
    qtbot.keyClick(window.findChild(ExportDialog), Qt.Key.Key_Return)
    settle()
    assert [turn["number"] for turn in valid(target.read_bytes())["turns"]] == [2]
    assert window.findChild(ExportDialog) is None


def test_what_is_saved_is_what_the_preview_showed(dialog_on, transcript, target, press):
    dialog = dialog_on(transcript)
    assert f"We fixed {MARK}" in dialog.text.text
    press(dialog, "All 5 turns")
    press(dialog, "Redact, for a public bug report")
    assert "mcp__server-1__tool-2" in dialog.text.text
    assert MARK not in dialog.text.text
    assert dialog.status.text().startswith("A redacted snapshot of 5 turns: ")
    press(dialog, "File")
    previewed = dialog.text.text
    press(dialog, "Save…")
    assert target.read_text() == previewed


def test_request_bodies_cannot_pass_for_redacted(dialog_on, transcript, target, press):
    dialog = dialog_on(transcript)
    press(dialog, "Redact, for a public bug report")
    press(dialog, "Request body")
    assert not dialog.redact.isChecked()
    assert not dialog.redact.isEnabled()
    press(dialog, "All 5 turns")
    press(dialog, "Save…")
    assert [len(json.loads(line)["tools"]) for line in target.read_text().splitlines()] == [2] * 5


def test_a_secret_is_pointed_out_with_the_way_round_it(dialog_on, env, project, press, shown_text):
    writer, path = new_session(env, project)
    chat(writer, 1, "Use postgres://shop:opensesame@db for")
    dialog = dialog_on(path)
    assert "a password in a URL in “User message” (turn 1)" in shown_text(dialog)
    press(dialog, "Request body")
    press(dialog, "Redact")
    assert "opensesame" not in dialog.text.text
    assert "may contain secrets" not in shown_text(dialog)


def test_a_failed_save_can_be_tried_again(dialog_on, transcript, target, press, shown_text):
    dialog = dialog_on(transcript)
    target.parent.rmdir()
    press(dialog, "Save…")
    assert f"Nothing was saved\n{target}: it could not be written" in shown_text(dialog)
    target.parent.mkdir()
    press(dialog, "Save…")
    valid(target.read_bytes())


def test_cancelling_a_save_leaves_nothing(
    dialog_on, transcript, target, threads, settle, monkeypatch
):
    dialog, writing, cancelled = dialog_on(transcript), threading.Event(), threading.Event()

    def slow(self, progress):
        yield b"{"
        writing.set()
        cancelled.wait(20)
        progress(1, 2)

    monkeypatch.setattr(Export, "chunks", slow)
    dialog.save.click()
    assert writing.wait(20)
    dialog.reject()
    cancelled.set()
    settle()
    assert list(target.parent.iterdir()) == []


def test_the_layers_are_copied_as_markdown(open_window, transcript):
    choose(open_window(transcript), "Copy Layers as Markdown")
    assert "| Compaction summary |" in QApplication.clipboard().text()


@pytest.mark.parametrize(
    ("view", "words"),
    [("layers", "tokens"), ("instructions", "CLAUDE.md"), ("turns", "compact"), ("cost", "$")],
)
def test_a_redacted_snapshot_opens_on_every_tab(
    cli, open_window, transcript, target, shown_text, view, words
):
    cli.run("export", transcript, "--all", "--redact", "--count=quick", "-o", target)
    shown = shown_text(open_window(target, view).tab(view))
    assert words in shown
    assert MARK not in shown
    assert "Traceback" not in cli.errors
