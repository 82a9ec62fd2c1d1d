"""A dialog for an action that reaches beyond reading: it explains, works, and can be cancelled."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QProgressBar, QWidget

from inspector.gui.jobs import Job, activity
from inspector.gui.widgets.cards import Banner, column, row, scrolling, wrap_layout
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel
from inspector.model.errors import AppError
from inspector.model.timeline import Progress

T = TypeVar("T")
_TALLEST = 660


def bullets(lines: Iterable[str], role: str = "body") -> QLayout:
    listed = column(spacing=4)
    for line in lines:
        dot = TextLabel("•", "muted")
        dot.setAlignment(Qt.AlignmentFlag.AlignTop)
        listed.addLayout(
            row(dot, (TextLabel(line, role, wrap=True, selectable=True), 1), spacing=7)
        )
    return listed


class ActionDialog(QDialog):
    """Fill `body`, and call `fit` after showing or hiding any of it."""

    def __init__(self, parent: QWidget, title: str, width: int) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFixedWidth(width)
        self.heading = TextLabel(title, "title", wrap=True)
        self.body = column(spacing=14)
        self.outcome = Banner("danger")
        self.status = TextLabel(role="muted", wrap=True)
        self.bar = QProgressBar()
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(90)
        self.bar.hide()
        self.cancel = button("Cancel", self.reject)
        self.go = button("", self.proceed, "primary")
        self._job = Job(self)
        self._measured = False
        self._page = wrap_layout(column(self.heading, self.body, None, margins=(20, 18, 20, 0)))
        buttons = row(self.bar, (self.status, 1), self.cancel, self.go, spacing=10)
        self._foot = wrap_layout(
            column(self.outcome, buttons, margins=(20, 14, 20, 18), spacing=14)
        )
        area = scrolling(self._page)
        area.setMinimumHeight(1)
        self.setLayout(column((area, 1), self._foot, spacing=0))
        self.finished.connect(self._job.cancel)
        activity().changed.connect(self._advance)

    def proceed(self) -> None:
        """What the primary button does."""
        raise NotImplementedError

    def fail(self, error: AppError) -> None:
        raise NotImplementedError

    def start(
        self,
        status: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        measured: bool = False,
    ) -> None:
        """Run the dialog's work.

        With no `status` it is over too soon to be shown. `measured`: its progress is known.
        """

        def end(then: Callable[[], object]) -> None:
            self._show_work("")
            then()
            self.fit()

        self.go.setEnabled(False)
        self._measured = measured
        self._job.label = status
        self._show_work(status)
        self._job.start(
            work,
            lambda result: end(lambda: done(result)),
            lambda error: end(lambda: self.fail(error)),
        )

    def _show_work(self, status: str) -> None:
        self.status.setText(status and f"{status}…")
        self.bar.setRange(0, 0)
        self.bar.setVisible(bool(status))
        if status:
            self.outcome.hide()
            self.cancel.setText("Cancel")
            self.cancel.setFocus()
            self.fit()

    def _advance(self) -> None:
        label, fraction = activity().current() or ("", None)
        if self._measured and label == self._job.label and fraction:
            self.bar.setRange(0, 100)
            self.bar.setValue(round(fraction * 100))

    def fit(self) -> None:
        for layout in self.findChildren(QLayout):
            layout.invalidate()
        page, foot = (_height(part, self.width()) for part in (self._page, self._foot))
        self._foot.setFixedHeight(foot)
        self.setFixedHeight(min(page + foot, _TALLEST))


def _height(widget: QWidget, width: int) -> int:
    wrapped = widget.heightForWidth(width)
    return wrapped if wrapped >= 0 else widget.sizeHint().height()
