"""Made-up sessions on disk, and reading the window as its user would."""

from datetime import UTC, datetime
from pathlib import Path

from PySide6.QtGui import QAction

from inspector.dialect.locations import folder_name, projects_folder
from inspector.dialect.transcript_writer import TranscriptWriter


def start_session(host, project, name="first", turns=3, day=1, file=None):
    """The transcript's path, and a writer that goes on appending to it."""
    path = file or Path(projects_folder(host), folder_name(str(project)), f"{name}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)

    def append(line):
        with path.open("ab") as transcript:
            transcript.write(line)

    start = datetime(2026, 1, day, tzinfo=UTC)
    writer = TranscriptWriter(
        append, str(project), session_id=name, start=start, sidechain=file is not None
    )
    writer.title(f"Session {name}")
    for turn in range(1, turns + 1):
        writer.prompt(f"Question {turn}")
        writer.reply(f"Answer {turn}")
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
