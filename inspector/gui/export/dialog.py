"""Choose what to export, look it over, and save it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QProgressBar, QWidget

from inspector.features.export import text as wording
from inspector.features.export.job import Choice, Export
from inspector.features.export.preview import SHOWN_BYTES, ExportPreview, preview
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.widgets import desktop
from inspector.gui.widgets.cards import Banner, column, row
from inspector.gui.widgets.controls import Segmented, button
from inspector.gui.widgets.labels import TextLabel
from inspector.gui.widgets.text_view import TextView
from inspector.model.errors import AppError
from inspector.model.timeline import Timeline


class ExportDialog(QDialog):
    """The Export dialog.

    It keeps to the timeline that it was opened on, so the file is what the preview showed.
    """

    def __init__(self, state: State, timeline: Timeline, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._timeline, self._turn = state, timeline, state.selection.turn
        self._job = Job(self, "Exporting")
        self._export: Export | None = None
        self._shown: ExportPreview | None = None
        self._build()
        self.form.changed.connect(self._prepare)
        self.scope.changed.connect(self._prepare)
        self.redact.toggled.connect(self._prepare)
        self.view.changed.connect(self._show_text)
        self.finished.connect(self._job.cancel)
        self.resize(880, 600)
        self._prepare()

    def _build(self) -> None:
        count = len(self._timeline.requests)
        self.form = Segmented("Format", {"snapshot": "Snapshot", "request": "Request body"})
        self.scope = Segmented(
            "Turns", {"one": f"Turn {self._turn}", "all": f"All {count:,} turns"}
        )
        self.redact = QCheckBox("&Redact, for a public bug report")
        self.redact.setChecked(self._timeline.redacted)
        self.about = TextLabel(role="muted", wrap=True)
        self.warning = Banner()
        self._redact_now = self.warning.add_action("Redact", self._choose_redacted)
        self.view = Segmented("Preview", {"layers": "Layers", "file": "File"})
        self.text = TextView("Preview", numbers=False)
        self.status = TextLabel(role="small")
        self._busy = QProgressBar(maximum=0, textVisible=False)
        self._busy.setFixedWidth(90)
        self._busy.setAccessibleName("Working")
        self.save = button("Save…", self._save, "primary")
        self.save.setDefault(True)
        footer = row(self._busy, (self.status, 1), button("Cancel", self.reject), self.save)
        self.setLayout(
            column(
                row(self.form, self.scope, None, self.redact, spacing=12),
                self.about,
                self.warning,
                row(TextLabel("What will be written", "strong"), None, self.view),
                (self.text, 1),
                footer,
                margins=20,
                spacing=12,
            )
        )
        self.scope.setVisible(count > 1)

    def _choose_redacted(self) -> None:
        self.form.set_value("snapshot")
        self.redact.setChecked(True)
        self.redact.setFocus()

    def _prepare(self) -> None:
        as_request = self.form.value == "request"
        choice = Choice(
            form="request" if as_request else "snapshot",
            turn=self._turn,
            all_turns=self.scope.value == "all",
            redact=self.redact.isChecked() and not as_request,
        )
        with QSignalBlocker(self.redact):
            self.redact.setChecked(choice.redact)
        self._allow_choices(True)
        self.about.setText(wording.about(choice.form, choice.redact))
        self.warning.hide()
        self._export = self._shown = None
        self._show_text()
        self._wait("Preparing the preview…")
        state = self._state
        export = Export(
            self._timeline, choice, state.results.counter, state.source.env, state.source.options
        )
        failed = partial(self._fail, "This cannot be exported")
        self._job.start(partial(preview, export), partial(self._show, export), failed)

    def _wait(self, doing: str | None) -> None:
        self._busy.setVisible(doing is not None)
        self.status.setText(doing or "")
        self.save.setEnabled(doing is None and self._export is not None)

    def _show(self, export: Export, shown: ExportPreview) -> None:
        self._export, self._shown = export, shown
        self._wait(None)
        self._show_text()
        self.status.setText(
            wording.preview_facts(_contents(export), shown.size, shown.measured, SHOWN_BYTES)
        )
        self._redact_now.setVisible(bool(shown.secrets))
        if cautions := [*filter(None, [shown.secrets]), *shown.caveats]:
            title = "Check it before you share it" if shown.secrets else "About this export"
            self.warning.show_message(title, "\n".join(cautions), "warning")

    def _show_text(self) -> None:
        if self._shown and self.view.value == "file":
            self.text.set_text(self._shown.start)
        else:
            self.text.set_text(self._shown.outline if self._shown else "")

    def _save(self) -> None:
        if (export := self._export) is None:
            return
        choice = export.choice
        lines = choice.form == "request" and choice.all_turns
        ending = "jsonl" if lines else "json"
        turn = f"-turn-{self._turn}" if self.scope.isVisible() and not choice.all_turns else ""
        name = f"{choice.form}{turn}{'-redacted' if choice.redact else ''}.{ending}"
        kinds = f"{'JSON lines' if lines else 'JSON'} (*.{ending})"
        if path := desktop.choose_save_path(self, "Export", name, kinds):
            self._wait("Saving…")
            self._allow_choices(False)
            failed = partial(self._fail, "Nothing was saved")
            self._job.start(partial(export.write, path), partial(self._saved, export, path), failed)

    def _allow_choices(self, allowed: bool) -> None:
        self.scope.setEnabled(allowed)
        self.form.setEnabled(allowed and not self._timeline.redacted)
        self.redact.setEnabled(self.form.isEnabled() and self.form.value == "snapshot")

    def _saved(self, export: Export, path: str, _: None) -> None:
        seen = self._shown.caveats if self._shown else ()
        unseen = [caveat for caveat in export.caveats() if caveat not in seen]
        self._state.notifications.notify(
            " ".join([f"Saved {_contents(export)} as {path}.", *unseen])
        )
        self.accept()

    def _fail(self, title: str, error: AppError) -> None:
        self._wait(None)
        self._allow_choices(True)
        self._redact_now.hide()
        self.warning.show_message(title, str(error), "danger")


def _contents(export: Export) -> str:
    return wording.contents(export.choice.form, list(export.turns), export.choice.redact)
