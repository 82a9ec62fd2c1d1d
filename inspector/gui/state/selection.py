"""What the user has selected: the turn, the tab, and a layer or sentence to show."""

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from inspector.gui.state.source import SourceLoader
from inspector.model.request import Request

OVERVIEW = "overview"


class LayerRequest(Struct, frozen=True):
    """A layer to select, by whichever of these is known, and some text to mark in it."""

    index: int | None
    file: str | None
    name: str | None
    text: str | None


class Selection(QObject):
    """The selected turn and tab. The last turn stays selected as a session grows."""

    turn_changed = Signal()
    turn_chosen = Signal()  # by the user, as against by a change on disk
    view_changed = Signal()
    layer_requested = Signal(object)  # a LayerRequest
    query_changed = Signal()

    def __init__(self, source: SourceLoader) -> None:
        super().__init__(source)
        self.turn = 0  # counted from 1; 0 while there is none
        self.view = "layers"
        self.overview = False  # the project's Overview is shown in place of the tabs
        self.query = ""  # while there is one, its matches fill the Instructions tab
        self._source = source
        self._count = 0
        source.replaced.connect(self._follow)

    @property
    def request(self) -> Request | None:
        timeline = self._source.timeline
        return timeline.requests[self.turn - 1] if timeline and self.turn else None

    def select_turn(self, turn: int) -> None:
        if turn != self.turn and 1 <= turn <= self._count:
            self.turn = turn
            self.turn_chosen.emit()
            self.turn_changed.emit()

    def show_view(self, view: str) -> None:
        """Show a tab, or `OVERVIEW`."""
        shown = (self.view, True) if view == OVERVIEW else (view, False)
        if shown != (self.view, self.overview):
            self.view, self.overview = shown
            self.view_changed.emit()

    def show_layer(
        self,
        index: int | None = None,
        file: str | None = None,
        name: str | None = None,
        text: str | None = None,
    ) -> None:
        self.show_view("layers")
        self.layer_requested.emit(LayerRequest(index, file, name, text))

    def search(self, sentence: str) -> None:
        """Show the matches of some words. With none, the search ends."""
        if sentence != self.query:
            self.query = sentence
            self.query_changed.emit()
        if sentence:
            self.show_view("instructions")

    def _follow(self, another_source: bool) -> None:
        timeline, before = self._source.timeline, self.turn
        count = len(timeline.requests) if timeline else 0
        if another_source:
            self.turn = self._source.first_turn or count
            self.overview = False
        else:
            self.turn = count if before == self._count else min(before, count)
        self._count = count
        if another_source or self.turn != before:
            self.turn_changed.emit()
