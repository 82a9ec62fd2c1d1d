"""The Settings dialog."""

import os
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QLineEdit, QWidget

from inspector.formats.settings import load_settings, save_settings
from inspector.gui.text import failure
from inspector.gui.ui_settings import ui_settings
from inspector.gui.widgets.cards import Banner, column, row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel
from inspector.model.errors import InputError


class SettingsDialog(QDialog):
    """The Settings dialog.

    Raises InputError if the settings cannot be read, so that they are never written over.
    """

    def __init__(self, parent: QWidget) -> None:
        self._before = load_settings()
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.setMinimumWidth(560)
        self.folder = QLineEdit(
            self._before.client_config_folder or "", placeholderText="~/.claude"
        )
        self.client = QLineEdit(
            self._before.client_path or "", placeholderText="claude, on the PATH"
        )
        self.editor = QLineEdit(str(ui_settings().value("editor", "")), placeholderText="Automatic")
        self.problem = Banner("danger")
        self.save = button("Save", self._save, "primary")
        self.save.setDefault(True)
        fields = (
            self._field(
                "Claude Code's configuration folder",
                self.folder,
                "Holds its settings and sessions. If CLAUDE_CONFIG_DIR is set, it takes "
                "precedence.",
                lambda: QFileDialog.getExistingDirectory(self, "Configuration folder"),
            ),
            self._field(
                "Claude Code's program",
                self.client,
                "Run only when you start a dry run.",
                lambda: QFileDialog.getOpenFileName(self, "Claude Code's program")[0],
            ),
            self._field(
                "Text editor",
                self.editor,
                "A program, or a command such as: code --goto {file}:{line}",
            ),
        )
        buttons = row(None, button("Cancel", self.reject), self.save)
        self.setLayout(column(*fields, self.problem, None, buttons, margins=20, spacing=16))

    def _field(
        self, name: str, field: QLineEdit, hint: str, choose: Callable[[], str] | None = None
    ) -> QLayout:
        field.setAccessibleName(name)
        field.setAccessibleDescription(hint)
        line = row((field, 1))
        if choose:
            browse = button("Choose…", lambda: field.setText(choose() or field.text()))
            browse.setAccessibleName(f"Choose {name}")
            line.addWidget(browse)
        return column(
            TextLabel(name, "strong"), line, TextLabel(hint, "small", wrap=True), spacing=4
        )

    def _save(self) -> None:
        try:
            folder = _existing(self.folder.text(), os.path.isdir, "folder")
            client = _existing(self.client.text(), os.path.isfile, "program")
            save_settings(replace(self._before, client_config_folder=folder, client_path=client))
        except InputError as error:
            self.problem.show_message("", failure(error, os.path.expanduser("~")))
        else:
            ui_settings().setValue("editor", self.editor.text().strip())
            self.accept()


def _existing(typed: str, exists: Callable[[str], bool], noun: str) -> str | None:
    """A pasted path often comes with spaces or quotes around it."""
    path = os.path.expanduser(typed.strip().strip("\"'"))
    if path and not os.path.isabs(path):
        raise InputError(f"give the {noun}'s full path", path)
    if path and not exists(path):
        raise InputError(f"there is no such {noun}", path)
    return path or None
