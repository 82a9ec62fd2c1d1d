"""The fields that try another start, with no change on disk."""

import os

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QGridLayout, QLineEdit

from inspector.features.files.review import LoadWhatIf
from inspector.gui.icons import icon
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Card, column, row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel
from inspector.util.formatting import short_path

_HINT = "See what the next session would get if it started differently. Nothing on disk changes."


class WhatIfBar(Card):
    """The fields that try another working directory, other flags, a read or a tool call."""

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__("info")
        self._state = state
        self.value = LoadWhatIf()
        self.folder = QLineEdit(placeholderText="the project's folder")
        self.flags = QLineEdit(placeholderText="--add-dir ../shared")
        self.read = QLineEdit(placeholderText="src/api/routes.py")
        self.call = QLineEdit(placeholderText="Bash(git push)")
        self._fields = (self.folder, self.flags, self.read, self.call)
        self.outcome = TextLabel(_HINT, wrap=True, selectable=True)
        fields = QGridLayout()
        fields.setHorizontalSpacing(12)
        for place, (caption, field) in enumerate(
            (
                ("Start in", self.folder),
                ("With these flags", self.flags),
                ("After the agent reads", self.read),
                ("On the tool call", self.call),
            )
        ):
            field.setAccessibleName(caption)
            field.editingFinished.connect(self._apply)
            fields.addLayout(
                column(TextLabel(caption, "caption"), field, spacing=3), *divmod(place, 2)
            )
        for field, name, choose in (
            (self.folder, "folder", self._choose_folder),
            (self.read, "file", self._choose_read),
        ):
            action = field.addAction(icon(name), QLineEdit.ActionPosition.TrailingPosition)
            action.setToolTip(f"Choose a {name}")
            action.triggered.connect(choose)
        self.body.setContentsMargins(12, 8, 12, 8)
        self.body.addLayout(fields)
        self.body.addLayout(row((self.outcome, 1), button("Reset", self.reset, "link")))

    def reset(self) -> None:
        for field in self._fields:
            field.clear()
        self._apply()

    def suppose_read(self, path: str) -> None:
        self._fill(self.read, path)

    def show_outcome(self, text: str, failed: bool = False) -> None:
        self.outcome.setText(text or _HINT)
        self.outcome.set_tone("danger" if failed else None)

    def _apply(self) -> None:
        value = LoadWhatIf(*(field.text().strip() for field in self._fields))
        if value != self.value:
            self.value = value
            self.changed.emit()

    def _fill(self, field: QLineEdit, path: str) -> None:
        if path:
            field.setText(short_path(os.path.normpath(path), cwd=self._state.listing.project))
            self._apply()

    def _choose_folder(self) -> None:
        start = self._state.listing.project or ""
        self._fill(self.folder, QFileDialog.getExistingDirectory(self, "Start in", start))

    def _choose_read(self) -> None:
        start = self._state.listing.project or ""
        self._fill(self.read, QFileDialog.getOpenFileName(self, "After the agent reads", start)[0])
