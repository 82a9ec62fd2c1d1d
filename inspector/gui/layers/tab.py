"""The Layers tab."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from inspector.features.layers.outline import Outline, find_layer, first_choice, outline
from inspector.features.layers.text import UNVERIFIED
from inspector.gui import text as wording
from inspector.gui.instructions.notice import NotLoadedNotice
from inspector.gui.jobs import Job
from inspector.gui.layers.detail import LayerDetail
from inspector.gui.layers.image import sandwich_image
from inspector.gui.layers.row_painter import MARGIN
from inspector.gui.layers.summary import Headings, Summary
from inspector.gui.layers.tree import SandwichTree
from inspector.gui.panel import Panel
from inspector.gui.state.selection import LayerRequest
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Banner, EmptyState, column, splitter, wrap_layout
from inspector.gui.widgets.desktop import choose_save_path, save_png
from inspector.model.errors import InputError

# So few take less time to fold than a job takes to start and report.
_FOLDED_IN_PLACE = 300


class _Pane(QWidget):
    resized = Signal(int)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit(self.width())


class LayersTab(Panel):
    """The Layers tab."""

    pane_resized = Signal(int)  # the width of the text's side

    def __init__(self, state: State) -> None:
        super().__init__(state, state.results.turn_view_changed)
        self._job = Job(self)
        self._afresh = True
        self._request: LayerRequest | None = None
        self.summary = Summary()
        self.tree = SandwichTree()
        self.detail = LayerDetail(state)
        self.edits = Banner("match")
        self.notices = Banner("neutral")
        self.empty = EmptyState()
        self._headings = Headings(self.tree)
        self._not_loaded = NotLoadedNotice(state)
        self._messages = wrap_layout(
            column(self.edits, self.notices, margins=(12, 6, 12, 10), spacing=6)
        )
        left = column(self.summary, self._headings, (self.tree, 1), self._messages, spacing=0)
        left.insertSpacing(2, 3)
        right = column((self.detail, 1), self._not_loaded, margins=(MARGIN - 4, 10, MARGIN - 4, 10))
        pane = _Pane()
        pane.setMinimumWidth(320)
        pane.setLayout(right)
        pane.resized.connect(self.pane_resized)
        self._content = splitter("layers", wrap_layout(left), pane, (630, 420))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)
        self.detail.hide()

        self.setFocusProxy(self.tree)
        self.tree.chosen.connect(self._show_detail)
        self.summary.order.changed.connect(self.invalidate)
        state.source.opened.connect(self._forget)

        state.selection.layer_requested.connect(self._requested)

    def refresh(self) -> None:
        state, ranked = self.state, self.summary.order.value == "size"
        shown, before = state.results.turn_view, state.results.previous_counted
        self._job.cancel()
        if shown is None:
            self.empty.set(
                *(("", "") if state.selection.turn else ("No turns yet", wording.NO_TURNS))
            )
            self._pages.setCurrentWidget(self.empty)
        elif len(shown.counted.layers) <= _FOLDED_IN_PLACE:
            self._show(outline(shown, before, ranked))
        else:
            self._job.start(lambda _: outline(shown, before, ranked), self._show)

    def save_picture(self) -> None:

        if self._pages.currentWidget() is not self._content:
            return
        try:
            image = sandwich_image(self.tree)
            if path := choose_save_path(self, "Save the sandwich", "layers.png", "PNG (*.png)"):
                save_png(image, path)
                self.state.notifications.notify(f"Saved {path}")
        except InputError as error:
            self.state.notifications.report(error)

    def _forget(self) -> None:
        self._afresh, self._request = True, None

    def _requested(self, request: LayerRequest) -> None:
        self._request = request
        self.invalidate()

    def _show(self, folded: Outline) -> None:
        shown = folded.turn_view
        self._pages.setCurrentWidget(self._content)
        self.summary.show_turn(shown)
        self._show_messages(folded)
        self._headings.update()
        afresh, self._afresh = self._afresh, False
        before = None if afresh else self.tree.current
        self.tree.show_outline(folded, afresh)
        request = self._request if shown.turn == self.state.selection.turn else None
        layers = shown.counted.layers
        wanted = None
        if request:
            self._request, wanted = None, request.index
            if wanted is None or wanted >= len(layers):
                wanted = find_layer(layers, request.file, request.name, request.text)
        if wanted is None and self.tree.current is None:
            wanted = folded.layer_with(before.key) if before else None
            wanted = first_choice(shown.counted) if wanted is None else wanted
        if wanted is not None:
            self.tree.select_layer(wanted)
        if afresh and not request:
            self.tree.scrollToTop()
        self._show_detail()
        if request and request.text:
            self.detail.point_at(request.text)

    def _show_messages(self, folded: Outline) -> None:
        shown = folded.turn_view
        counted = shown.counted.settled and shown.counted.tokens is not None
        edits = wording.last_edit(((e.name, e.status, e.delta) for e in folded.edits), counted)
        tone = "warning" if UNVERIFIED in shown.notices else "neutral"
        self.edits.show_message("", edits)
        self.edits.setVisible(bool(edits))
        self.notices.show_message("", " ".join(shown.notices), tone)
        self.notices.setVisible(bool(shown.notices))
        self._messages.setVisible(bool(edits or shown.notices))

    def _show_detail(self) -> None:
        row, folded = self.tree.current, self.tree.outline
        self.detail.setVisible(row is not None)
        if row and folded:
            self.detail.show_row(row, folded.turn_view)
