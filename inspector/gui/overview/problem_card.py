"""The Overview's list of problems, each with its fix."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLayout

from inspector.clients import client_by_id
from inspector.features.overview import text as wording
from inspector.features.overview.problem import Problem
from inspector.gui.instructions.problem_list import SEVERITY_TONES
from inspector.gui.overview.navigation import Navigator
from inspector.gui.overview.section import BUTTON_WIDTH, PADDING, LinkLine, SectionCard, add_line
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Symbol, clear, column, row
from inspector.gui.widgets.controls import button, icon_button
from inspector.gui.widgets.labels import TextLabel, tooltip
from inspector.util.formatting import one_line

_SHOWN_AT_FIRST = 4
_SHOWN_AT_MOST = 200
_PLACE_WIDTHS = (110, 230)
_NARROW = 760  # pixels, below which a message goes under its place


class ProblemCard(SectionCard):
    """The problems that matter. Notes and dismissed problems are one click away."""

    def __init__(self, state: State, navigator: Navigator) -> None:
        self.fix_safe = button("", self._fix_safe)
        self.more = button("", self._toggle, "link")
        super().__init__(wording.CHECKING, self.more, self.fix_safe)
        self._state, self._navigator = state, navigator
        self._problems: list[Problem] | None = None
        self._proved = self._unfolded = False
        self._lines = self.add_column()
        self._narrow = False
        self._fill()
        state.dismissals.changed.connect(self._fill)

    def show_message(self, message: str) -> None:
        """Show that in place of the list."""
        self._problems, self._unfolded = None, False
        self.heading.setText(message)
        self._fill()

    def show_problems(self, problems: list[Problem], proved: bool) -> None:
        """Until their fixes are `proved`, none is offered."""
        if (problems, proved) != (self._problems, self._proved):
            self._problems, self._proved = problems, proved
            self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._narrow != (self.width() < _NARROW):
            self._narrow = not self._narrow
            self._fill()

    @property
    def has_list(self) -> bool:
        return self._problems is not None

    def _divided(self) -> tuple[list[Problem], list[Problem], list[Problem]]:
        """Those that matter, the notes, and the dismissed."""
        keys, problems = self._state.dismissals.keys, self._problems or []
        kept = [one for one in problems if one.key not in keys]
        return (
            [one for one in kept if one.severity != "note"],
            [one for one in kept if one.severity == "note"],
            [one for one in problems if one.key in keys],
        )

    def _fill(self) -> None:
        clear(self._lines)
        serious, notes, dismissed = self._divided()
        safe = sum(one.safe for one in serious)
        self.fix_safe.setText(wording.fix_safe(safe))
        self.fix_safe.setVisible(safe > 1)
        hidden = len(serious[_SHOWN_AT_FIRST:])
        self.more.setVisible(bool(hidden or notes or dismissed))
        if self._problems is None:
            return
        if hidden or notes or dismissed:
            more = wording.more(hidden, len(notes), len(dismissed))
            self.more.setText("Show fewer" if self._unfolded else more)
        terms = client_by_id(self._state.source.options.client).terms
        self.heading.setText(wording.heading(len(serious), len(notes), len(dismissed), terms))
        everything = [*serious, *notes, *dismissed]
        shown = everything[:_SHOWN_AT_MOST] if self._unfolded else serious[:_SHOWN_AT_FIRST]
        widest = max((self.fontMetrics().horizontalAdvance(p.place) for p in shown), default=0)
        width = min(max(round(widest * 1.1) + 20, _PLACE_WIDTHS[0]), _PLACE_WIDTHS[1])
        for problem in shown:
            add_line(self._lines, self._line(problem, problem in dismissed, width))

    def _line(self, problem: Problem, dismissed: bool, width: int) -> QHBoxLayout:
        show = partial(self._navigator.show_problem, problem)
        can_show = bool(problem.file or problem.transcript)
        place = LinkLine(problem.place, "", show if can_show else None, strong=True)
        message = TextLabel(one_line(problem.message, 400), "muted" if dismissed else "body", True)
        message.setToolTip(tooltip(problem.advice))
        dismiss = partial(self._state.dismissals.set, problem.key, not dismissed)
        if dismissed:
            action = button("Restore", dismiss)
        elif problem.fixes and self._proved:
            action = button(problem.action, partial(self._navigator.preview, problem.fixes))
        else:
            action = button("Show", show)
            action.setEnabled(can_show)
        close = icon_button("close", f"Dismiss this problem with {problem.place}", dismiss)
        close.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        close.setEnabled(not dismissed)
        action.setMinimumWidth(BUTTON_WIDTH)
        action.setAccessibleName(f"{action.text()} {problem.place}")
        symbol = Symbol("neutral" if dismissed else SEVERITY_TONES[problem.severity])
        if self._narrow:
            message.setContentsMargins(6, 0, 0, 4)
            words: QLayout = column(place, message, spacing=0)
        else:
            place.setFixedWidth(width)
            words = row(place, (message, 1), spacing=6)
        return row(symbol, (words, 1), action, close, margins=(PADDING, 6, 10, 6), spacing=6)

    def _toggle(self) -> None:
        self._unfolded = not self._unfolded
        self._fill()

    def _fix_safe(self) -> None:
        self._navigator.preview([p.fixes[0] for p in self._divided()[0] if p.safe], together=True)
