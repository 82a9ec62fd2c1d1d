"""The Overview's list of what could be cut."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton

from inspector.features.savings import text as wording
from inspector.features.savings.saving import Saving, Savings
from inspector.features.usage.period import Period
from inspector.features.usage.text import money
from inspector.gui import theme
from inspector.gui.overview.navigation import Navigator
from inspector.gui.overview.section import BUTTON_WIDTH, PADDING, SectionCard, add_line
from inspector.gui.widgets.cards import clear, column, row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import ElidedLabel, TextLabel, tooltip
from inspector.util.formatting import number

_FIGURE_WIDTH = 58
_SHOWN_AT_FIRST = 6
_CHOICES = 10  # of a group's members, in the preview of its fix
_MARGINS = (PADDING, 9, 12, 9)
WORKING = "Looking through the sessions for what they never used…"


class SavingsCard(SectionCard):
    """Each saving with its tokens per request, its cost in the period, and its fix."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__("What you could cut")
        self._navigator = navigator
        self._shown: tuple[tuple[Saving, ...], str] | None = None
        self._unfolded = False
        self.summary = TextLabel(WORKING, "muted", wrap=True)
        self.summary.setContentsMargins(PADDING, 0, PADDING, 12)
        self.body.addWidget(self.summary)
        self._lines = self.add_column()
        self.body.addStretch(1)

    def show_message(self, message: str) -> None:
        """Show that in place of the list."""
        self._shown = None
        self.summary.setText(message)
        clear(self._lines)

    def show_savings(self, savings: Savings, evidence: Period, period_caption: str) -> None:
        self.summary.setText(wording.summary(savings, evidence))
        if (savings.items, period_caption) != self._shown:
            self._shown = savings.items, period_caption
            self._fill()

    def _fill(self) -> None:
        assert self._shown
        clear(self._lines)
        items, period_caption = self._shown
        if not items:
            return
        tokens, cost = _figure("Tokens", "caption"), _figure(period_caption, "caption")
        tokens.setToolTip(tooltip("Tokens saved in every request"))
        cost.setToolTip(tooltip("What those tokens cost in the period, at API prices"))
        shown = items if self._unfolded else items[:_SHOWN_AT_FIRST]
        actions = [self._action(saving) for saving in shown]
        width = max(BUTTON_WIDTH, *(action.sizeHint().width() for action in actions))
        margins = (PADDING, 0, _MARGINS[2] + width + 10, 6)
        self._lines.addLayout(row(None, tokens, cost, margins=margins, spacing=10))
        for saving, action in zip(shown, actions, strict=True):
            action.setFixedWidth(width)
            add_line(self._lines, _line(saving, action))
        if more := len(items) - len(shown):
            link = button(f"Show {more:,} more", self._unfold, "link")
            add_line(self._lines, row(link, None, margins=(PADDING - 4, 6, PADDING, 7)))

    def _action(self, saving: Saving) -> QPushButton:
        if saving.fixes:
            choices = (saving, *saving.members[:_CHOICES])
            fixes = [replace(f, token_delta=-one.tokens) for one in choices for f in one.fixes]
            preview = partial(self._navigator.preview, fixes)
            action = button(wording.action(saving), preview)
        else:
            action = button("Show", partial(self._navigator.show_file, saving.file, saving.line))
        action.setAccessibleName(f"{action.text()} {wording.title(saving)}")
        return action

    def _unfold(self) -> None:
        self._unfolded = True
        self._fill()


def _line(saving: Saving, action: QPushButton) -> QHBoxLayout:
    why = ElidedLabel(wording.evidence(saving), "small")
    names = ", ".join(one.name for one in saving.members)
    why.setToolTip(tooltip(f"{wording.explanation(saving)} {names}"))
    words = column(ElidedLabel(wording.title(saving), "strong"), why, spacing=2)
    figures = _figure(number(saving.tokens)), _figure(money(saving.usd or None))
    return row((words, 1), *figures, action, margins=_MARGINS, spacing=10)


def _figure(text: str, role: str = "body") -> TextLabel:
    label = TextLabel(text, role)
    if role == "body":
        label.setFont(theme.font(13))
    label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    label.setMinimumWidth(_FIGURE_WIDTH)
    return label
