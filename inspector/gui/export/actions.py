"""What the Export menu does."""

from PySide6.QtWidgets import QWidget

from inspector.features.export.markdown_sandwich import sandwich_markdown
from inspector.gui.export.dialog import ExportDialog
from inspector.gui.state.state import State
from inspector.gui.widgets.desktop import copy_text


def export_dialog(state: State, parent: QWidget) -> None:
    if state.source.timeline and state.selection.turn:
        ExportDialog(state, state.source.timeline, parent).open()


def copy_markdown(state: State) -> None:
    if state.source.timeline and state.results.turn_view:
        copy_text(
            sandwich_markdown(state.source.timeline, state.results.turn_view, state.source.env.home)
        )
        state.notifications.notify(
            "Copied the layers as Markdown, with their names and paths but no text"
        )
