"""The preview of a fix: its diff, its proved result, and the button that applies it."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QRadioButton, QWidget
from shiboken6 import isValid

from inspector.features.fixes.preview import Preview, confirmed
from inspector.features.fixes.project import Project
from inspector.features.fixes.selection import combined, in_sequence
from inspector.features.fixes.text import shown_diff, token_change
from inspector.gui import text as wording
from inspector.gui.state.state import State
from inspector.gui.widgets.action_dialog import ActionDialog
from inspector.gui.widgets.cards import Banner, clear, column, row
from inspector.gui.widgets.controls import CopyButton
from inspector.gui.widgets.labels import TextLabel, literal
from inspector.gui.widgets.text_marks import diff_marks
from inspector.gui.widgets.text_view import TextView
from inspector.model.errors import AppError
from inspector.model.fixes import Fix
from inspector.model.timeline import Progress
from inspector.util.formatting import one_line

_WIDTH = 640
_LONGEST_CHOICE = 80
_DIFF_LINES = range(3, 15)


class FixDialog(ActionDialog):
    """A dialog that shows the fixes which the proof confirms, and applies the chosen one."""

    def __init__(
        self,
        state: State,
        parent: QWidget,
        new_project: Callable[[], Project],
        find: Callable[[Project], Iterable[Fix]],
        together: bool = False,
    ) -> None:
        """With `together`, those of the fixes that are safe are applied as one."""
        super().__init__(parent, "Preview the fix", _WIDTH)
        self._state, self._new_project, self._find = state, new_project, find
        self._cwd, self._together = "", together
        self.preview: Preview | None = None
        self._choices = column(spacing=6)
        self.proved, self.caution = Banner("success"), Banner("warning")
        self.diff = TextView("The changes", numbers=False)
        copy = CopyButton(lambda: self.preview.diff if self.preview else "", "Copy patch")
        note = TextLabel("Only these files change, and Undo puts them back.", "muted", wrap=True)
        self._details = QWidget()
        parts = self._choices, self.proved, self.caution, self.diff, row((note, 1), copy)
        self._details.setLayout(column(*parts, spacing=12))
        self.body.addWidget(self._details)
        self._work_out()

    def _work_out(self) -> None:
        new_project, find, counter = self._new_project, self._find, self._state.results.counter
        together = self._together

        def work(_progress: Progress) -> tuple[str, list[Preview]]:
            project = new_project()
            if together:
                ids = [fix.id for fix in find(project)]
                safe = in_sequence(project, ids, counter, safe_only=True)
                return project.cwd, [combined(safe)] if safe else []
            return project.cwd, list(confirmed(project, find(project), counter))

        self._details.hide()
        self.go.setText("Apply")
        self.start("Checking the fix", work, lambda found: self._offer(*found))

    def _offer(self, cwd: str, previews: list[Preview]) -> None:
        self._cwd = cwd
        clear(self._choices)
        if not previews:
            self.outcome.show_message("", "The files have changed, and this fix no longer applies.")
            return
        self._details.show()
        for preview in previews if len(previews) > 1 else ():
            choice = QRadioButton(literal(one_line(preview.fix.title, _LONGEST_CHOICE)))
            choice.setChecked(preview is previews[0])
            choice.toggled.connect(partial(self._chosen, preview))
            self._choices.addWidget(choice)
            choice.show()  # Now, so that the dialog's height allows for it.
        title = one_line(previews[0].fix.title)
        self.heading.setText("Choose a fix" if len(previews) > 1 else title)
        middle = self.geometry().center().y()
        self._chosen(previews[0], True)
        # It opened small, and would otherwise grow off the bottom of the screen.
        self.move(
            self.x(), max(self.screen().availableGeometry().top(), middle - self.height() // 2)
        )
        self.go.setEnabled(True)

    def _chosen(self, preview: Preview, is_checked: bool) -> None:
        if not is_checked:
            return
        self.preview = preview
        outcome = f"{preview.result} {token_change(preview.token_delta)}"
        self.proved.show_message("After this fix", outcome.strip())
        self.caution.show_message("", "\n".join(preview.consequences))
        self.caution.setVisible(bool(preview.consequences))
        diff = shown_diff(preview.diff)
        self.diff.set_text(diff, diff_marks(diff))
        lines = min(max(diff.count("\n") + 2, _DIFF_LINES.start), _DIFF_LINES.stop)
        self.diff.setFixedHeight(lines * self.diff.area.fontMetrics().lineSpacing() + 24)
        self._details.updateGeometry()
        self.fit()

    def proceed(self) -> None:
        if not self.preview:
            self._work_out()
            return
        self.go.setEnabled(False)
        self.cancel.setEnabled(False)
        report = self._state.notifications.report
        # The write goes on if the dialog is closed meanwhile.
        self._state.fixing.apply(
            self._cwd,
            self.preview,
            lambda: self.accept() if isValid(self) else None,
            lambda error: (self.fail if isValid(self) else report)(error),
        )

    def fail(self, error: AppError) -> None:
        self.preview = None
        self._details.hide()
        self.outcome.show_message("", wording.failure(error, self._state.source.env.home))
        self.go.setText("Preview again")
        self.go.setEnabled(True)
        self.cancel.setEnabled(True)
        self.fit()
