"""Blocking a command or a path: the entry to edit, what it would have stopped, and its diff."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.features.audit import text as wording
from inspector.features.audit.proposal import BlockRequest, Proposal, propose
from inspector.features.fixes.project import Project
from inspector.features.fixes.text import shown_diff
from inspector.gui import theme
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import column, row
from inspector.gui.widgets.controls import CopyButton, Segmented, button
from inspector.gui.widgets.labels import TextLabel
from inspector.gui.widgets.text_marks import diff_marks
from inspector.gui.widgets.text_view import TextView
from inspector.model.errors import AppError
from inspector.model.tool_calls import Audience, Ban, ToolCall

_PAUSE_MS = 300
_MOST_DIFF_LINES = 12
_AUDIENCES: dict[str, Audience] = {one: one for one in wording.AUDIENCES}
_CAPTIONS = {key: wording.AUDIENCES[one] for key, one in _AUDIENCES.items()}


class BlockPane(QWidget):
    """Offers a deny entry for a rule or a call, and applies it."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._job = state, Job(self, "Trying the entry")
        self._asked: tuple[str, tuple[Ban, ...], tuple[ToolCall, ...]] = ("", (), ())
        self.proposal: Proposal | None = None
        self.heading, self.outcome = (
            TextLabel(role="heading"),
            TextLabel(wrap=True, selectable=True),
        )
        self.limits = TextLabel(role="muted", wrap=True)
        self.entry = QLineEdit()
        self.entry.setAccessibleName("The deny entry, which you can edit")
        self.entry.setFont(theme.mono())
        self.audience = Segmented("Who the block applies to", _CAPTIONS)
        self.diff = TextView("The changes", numbers=False)
        self.apply = button("Apply", self._apply, "primary")
        copy = CopyButton(self._patch, "Copy patch")
        self._change = QWidget()
        self._change.setLayout(column(self.diff, self.limits, row(self.apply, copy, None)))
        parts = self.heading, self.outcome, self.entry, row(self.audience, None), self._change
        self.setLayout(column(*parts, margins=(0, 0, 0, 14), spacing=10))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._work_out)
        self.entry.textEdited.connect(self._edited)
        self.audience.changed.connect(self._work_out)
        for signal in (state.fixing.applied, state.fixing.undone):
            signal.connect(self._work_out)

    def offer(
        self, title: str, cwd: str, bans: Sequence[Ban], whom: Audience, calls: Sequence[ToolCall]
    ) -> None:
        """`calls` are those that the entry is meant to stop."""
        self.heading.setText(title)
        is_same = self._asked[:2] == (cwd, tuple(bans))
        self._asked = cwd, tuple(bans), tuple(calls)
        if not is_same:
            self.entry.setText("")
            self.audience.set_value(whom)
            self.outcome.setText("Trying it on the recorded calls…")
            self._change.hide()
        self.show()
        self._work_out()

    def _edited(self) -> None:
        self._job.cancel()
        self.apply.setEnabled(False)
        self._pause.start()

    def _work_out(self, *_: object) -> None:
        cwd, bans, calls = self._asked
        if self.isHidden() or not bans:
            return
        source, text = self._state.source, self.entry.text() if self.entry.isModified() else None
        request = BlockRequest(bans, _AUDIENCES[self.audience.value], calls, text)
        project = partial(Project, cwd, source.env, source.options)
        self.apply.setEnabled(False)
        self._job.start(
            lambda progress: propose(project(), request, progress), self._show, self._fail
        )

    def _show(self, proposal: Proposal) -> None:
        self.proposal = proposal
        if not self.entry.isModified():
            self.entry.setText(proposal.entries)
        self.outcome.setText(proposal.outcome)
        self.limits.setText(proposal.limits)
        self._change.setVisible(proposal.preview is not None)
        if proposal.preview:
            diff = shown_diff(proposal.preview.diff)
            self.diff.set_text(diff, diff_marks(diff))
            lines = min(diff.count("\n") + 2, _MOST_DIFF_LINES)
            self.diff.setFixedHeight(lines * self.diff.area.fontMetrics().lineSpacing() + 24)
            self.apply.setEnabled(True)

    def _fail(self, error: AppError) -> None:
        self.proposal = None
        self.outcome.setText(f"This cannot be applied: {error}.")
        self._change.hide()

    def _patch(self) -> str:
        return self.proposal.preview.diff if self.proposal and self.proposal.preview else ""

    def _apply(self) -> None:
        if self.proposal and self.proposal.preview:
            self.apply.setEnabled(False)
            self._state.fixing.apply(
                self._asked[0], self.proposal.preview, lambda: None, self._fail
            )
