"""The Layers tab."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from inspector.features.layers.outline import (
    SCREEN_ROWS,
    Outline,
    find_layer,
    first_choice,
    outline,
)
from inspector.features.layers.text import UNVERIFIED
from inspector.gui import text as wording
from inspector.gui.instructions.notice import NotLoadedNotice
from inspector.gui.jobs import Job
from inspector.gui.layers.detail import LayerDetail
from inspector.gui.layers.image import sandwich_image, sandwich_svg
from inspector.gui.layers.picture import SandwichPicture
from inspector.gui.layers.summary import Headings, Summary
from inspector.gui.layers.tree import SandwichTree
from inspector.gui.panel import Panel
from inspector.gui.state.selection import LayerRequest
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Banner, EmptyState, column, row, splitter, wrap_layout
from inspector.gui.widgets.desktop import choose_save_path, save_png
from inspector.model.errors import InputError
from inspector.util.storage import write_atomically

# So few take less time to fold than a job takes to start and report.
_FOLDED_IN_PLACE = 300
_SIDE_BY_SIDE = 900  # the least width at which the text is beside the sandwich, not below it
_LOW = 500  # In a taller tab, fewer layers are folded away.
_PER_SPARE_ROW = 40


class _Pane(QWidget):
    resized = Signal(int)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit(self.width())


class LayersTab(Panel):
    """The Layers tab."""

    pane_resized = Signal(int)  # the width of the text's side

    def __init__(self, state: State) -> None:
        super().__init__(state, state.results.turn_view_changed, state.results.cache_changed)
        self._job = Job(self)
        self._afresh = True
        self._room = SCREEN_ROWS
        self._asked: tuple[object, ...] = ()
        self._request: LayerRequest | None = None
        self.summary = Summary()
        self.tree = SandwichTree()
        self.picture = SandwichPicture(self.tree)
        self.detail = LayerDetail(state)
        self.edits = Banner("match")
        self.notices = Banner("neutral")
        self.empty = EmptyState()
        self._headings = Headings(self.tree)
        self._not_loaded = NotLoadedNotice(state)
        table = column(self._headings, (self.tree, 1), spacing=0)
        self.tree.setMinimumWidth(300)
        both = row((self.picture, 39), (table, 61), spacing=2)
        left = column(self.summary, (both, 1), margins=(0, 0, 0, 2), spacing=0)
        messages = (self.edits, self.notices, self._not_loaded)
        right = column((self.detail, 1), *messages, margins=(16, 7, 16, 7), spacing=6)
        pane = _Pane()
        pane.setMinimumWidth(320)
        pane.setLayout(right)
        pane.resized.connect(self.pane_resized)
        self._content = splitter(
            "layers",
            wrap_layout(left),
            pane,
            (70, 36),
            stack_below=_SIDE_BY_SIDE,
            stacked_sizes=(76, 24),
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)
        self.detail.hide()

        self.setFocusProxy(self.tree)
        self.tree.chosen.connect(self._show_detail)
        self.summary.switch.changed.connect(self.invalidate)
        state.source.opened.connect(self._forget)

        state.selection.layer_requested.connect(self._requested)

    def refresh(self) -> None:
        state, order, known = self.state, self.summary.order, self.state.results.cache_report
        shown, before = state.results.turn_view, state.results.previous_counted
        if shown is None:
            self._job.cancel()
            self._asked = ()
            self.empty.set(
                *(("", "") if state.selection.turn else ("No turns yet", wording.NO_TURNS))
            )
            self._pages.setCurrentWidget(self.empty)
            return
        # While a session grows, the report on its earlier turns still holds.
        holds = known and (known.timeline is shown.timeline or shown.timeline.kind.append_only)
        turns = known.turns if known and holds else ()
        report = turns[shown.turn - 1] if shown.turn <= len(turns) else None
        asked = shown, before, order, report, self._room
        if asked == self._asked and self._request is None:
            return
        self._job.cancel()
        self._asked, fold = asked, partial(outline, *asked)
        if len(shown.counted.layers) <= _FOLDED_IN_PLACE:
            self._show(fold())
        else:
            self._job.start(lambda _: fold(), self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Below the sandwich there is no room for this, and the Instructions tab has a badge.
        self._not_loaded.setVisible(self.width() >= _SIDE_BY_SIDE)
        spare = self.height() - _LOW if self.width() >= _SIDE_BY_SIDE else 0
        if (room := SCREEN_ROWS + max(spare, 0) // _PER_SPARE_ROW) != self._room:
            self._room = room
            self.invalidate()

    def save_picture(self, kind: str) -> None:
        """Ask where to save the sandwich as "png" or "svg"."""
        if self._pages.currentWidget() is not self._content:
            return
        try:
            made = sandwich_svg(self.tree) if kind == "svg" else sandwich_image(self.tree)
            name, pattern = f"layers.{kind}", f"{kind.upper()} (*.{kind})"
            if path := choose_save_path(self, "Save the layers", name, pattern):
                if isinstance(made, bytes):
                    write_atomically(path, [made])
                else:
                    save_png(made, path)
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
        self.picture.follow_table(afresh)
        request = self._request if shown.turn == self.state.selection.turn else None
        layers = shown.counted.layers
        wanted = None
        if request:
            self._request, wanted = None, request.index
            if wanted is None or wanted >= len(layers):
                wanted = find_layer(layers, request.file, request.name, request.text)
        if wanted is None and self.tree.current is None and before:
            wanted = folded.layer_of_key.get(before.key)
        if wanted is not None:
            self.tree.select(folded.path_to(wanted))
        elif self.tree.current is None and (first := first_choice(shown.counted)) is not None:
            path = folded.path_to(first)
            self.tree.select(path[: 1 + path[0].unfolded])  # which unfolds nothing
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

    def _show_detail(self) -> None:
        current, folded = self.tree.current, self.tree.outline
        self.detail.setVisible(current is not None)
        if current and folded:
            self.detail.show_row(current, folded)
