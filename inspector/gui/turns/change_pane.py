"""One layer of a comparison: its name, what is to be said of it, and its text diff."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from inspector.diff import text as wording
from inspector.diff.layer_diff import text_diff
from inspector.diff.text_diff import TextDiff
from inspector.gui.jobs import Job
from inspector.gui.turns.change_list import STATUS_TONES
from inspector.gui.turns.diff_rows import Page, page_of
from inspector.gui.turns.diff_view import DiffView
from inspector.gui.ui_settings import ui_settings
from inspector.gui.widgets.cards import EmptyState, column, row
from inspector.gui.widgets.controls import CopyButton, Segmented
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel
from inspector.model.difference import LayerChange
from inspector.model.timeline import Progress

_SETTING = "diff-layout"
_PATIENCE_MS = 200


class ChangePane(QWidget):
    """Shows one layer's diff."""

    def __init__(self) -> None:
        super().__init__()
        self._change: LayerChange | None = None
        self._diff: TextDiff | None = None
        self._unfolded: frozenset[int] = frozenset()
        self._starts = [0]  # of each page up to the one shown
        self._end: int | None = None
        self._job = Job(self, "Comparing the text")
        # The last layer's text stays for a moment, which spares a flicker, but no longer.
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._show_waiting)
        self.name = ElidedLabel(role="heading")
        self.status = Pill()
        self.file = ElidedLabel(role="small")
        self.remarks = TextLabel(role="small", wrap=True, selectable=True)
        self.layouts = Segmented("Layout", {"split": "Side by side", "unified": "Unified"})
        self.layouts.set_value("unified" if ui_settings().value(_SETTING) == "unified" else "split")
        self.layouts.changed.connect(self._lay_out_anew)
        self.copy = CopyButton(self._copied)
        self.copy.setAccessibleName("Copy this layer's diff")
        self.view = DiffView()
        self.view.unfold_requested.connect(self._unfold)
        self.view.page_requested.connect(self._turn_page)
        self.empty = EmptyState()
        well = QFrame()
        well.setObjectName("well")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.view)
        self._pages.addWidget(self.empty)
        well.setLayout(column(self._pages, margins=(1, 5, 1, 5)))
        head = row(self.name, self.status, (self.file, 1), self.layouts, self.copy)
        head.addStrut(30)
        self.setLayout(column(head, self.remarks, (well, 1), margins=(16, 8, 20, 12), spacing=6))

    def show_change(self, change: LayerChange, file: str) -> None:
        known, self._change = self._change, change
        self.name.setText(change.layer.name)
        self.status.set(change.status, STATUS_TONES[change.status])
        self.file.setText(file)
        self._remark(" ".join(wording.remarks(change)))
        # Better counts arrive as a new comparison of the same texts.
        if known is None or _texts(known) != _texts(change):
            self._diff, self._unfolded, self._starts = None, frozenset(), [0]
            self._load()
            self._patience.start()

    def show_nothing(self, title: str, detail: str = "") -> None:
        self._job.cancel()
        self._change = None
        for label in (self.name, self.file):
            label.setText("")
        self.status.hide()
        self._remark("")
        self._show_empty(title, detail)

    def _remark(self, words: str) -> None:
        self.status.setVisible(self._change is not None)
        self.remarks.setText(words)
        self.remarks.setVisible(bool(words))

    def _show_waiting(self) -> None:
        if self._job.running and self._diff is None:
            self._show_empty("Comparing the text…", "")

    def _show_empty(self, title: str, detail: str) -> None:
        self._diff = None
        self.empty.set(title, detail)
        self._pages.setCurrentWidget(self.empty)
        self.layouts.hide()
        self.copy.hide()

    def _load(self, keep_place: bool = False) -> None:
        if (change := self._change) is None:
            return
        known, start, unfolded = self._diff, self._starts[-1], self._unfolded
        split = self.layouts.value == "split" and change.status == "changed"

        def work(progress: Progress) -> tuple[TextDiff, Page] | None:
            diff = known or text_diff(change)
            return (diff, page_of(diff, start, unfolded, split)) if diff else None

        self._job.start(work, partial(self._loaded, change, keep_place))

    def _loaded(
        self, change: LayerChange, keep_place: bool, result: tuple[TextDiff, Page] | None
    ) -> None:
        if result is None:
            self._show_empty("No text to show", wording.why_no_text(change))
            return
        self._diff, page = result
        self._end = page.end
        self._pages.setCurrentWidget(self.view)
        self.layouts.setVisible(change.status == "changed")
        self.copy.show()
        self.view.show_page(page, keep_place)

    def _lay_out_anew(self, layout: str) -> None:
        ui_settings().setValue(_SETTING, layout)
        self._load()

    def _unfold(self, first: int) -> None:
        self._unfolded |= {first}
        self._load(keep_place=True)

    def _turn_page(self, later: bool) -> None:
        if not self._job.running:
            self._starts = [*self._starts, self._end or 0] if later else self._starts[:-1]
            self._load()

    def _copied(self) -> str:
        if self._diff is None or self._change is None:
            return ""
        return self._diff.unified() or self._change.layer.text or ""


def _texts(change: LayerChange) -> tuple[object, ...]:
    sides = (side and (side.place, side.text, side.block) for side in (change.before, change.after))
    return change.status, change.layer.name, *sides
