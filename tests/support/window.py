"""Made-up sessions on disk, and reading the window as its user would."""

from datetime import UTC, datetime

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QLineEdit

from tests.support.sessions import chat, new_session


def start_session(env, project, name="first", turns=3, day=1, **options):
    """The transcript's path, and a writer that goes on appending to it."""
    start = datetime(2026, 1, day, tzinfo=UTC)
    writer, path = new_session(env, project, name, start=start, **options)
    writer.title(f"Session {name}")
    chat(writer, turns, "Question")
    return path, writer


def rows(window):
    """The sandwich's rows that are not folded away."""
    tree = window.tab("layers").tree
    return [tree.row_at(index) for index in tree.shown_rows()]


def row_named(window, name):
    return next((row for row in rows(window) if row.name == name), None)


def choose(window, caption):
    """Pick an item of the menus."""
    [action] = [a for a in window.findChildren(QAction) if a.text().replace("&", "") == caption]
    assert action.isEnabled()
    action.trigger()


def save_as(monkeypatch, path):
    """Answer the next save dialogs with this path."""

    def answer(dialog):
        dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        return QFileDialog.DialogCode.Accepted

    monkeypatch.setattr(QFileDialog, "exec", answer)
