"""The panel's lists: what is left out, what is stale, and what the checks found."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from inspector.features.registry import text as wording
from inspector.features.registry.results import LeftOut
from inspector.gui.widgets.cards import Card, Symbol, clear, column, row, wrap_layout
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel, tooltip
from inspector.model.findings import Finding
from inspector.sources.registry.source import Stale
from inspector.util.formatting import one_line

T = TypeVar("T")
EditCallback = Callable[
    [str | None, int | None], None
]  # a file, or None for the registry, and a line

SEVERITY_TONES = {"error": "danger", "warning": "warning", "note": "info"}
_MOST_SHOWN = 50
_LONGEST_MESSAGE = 600


class EntryList(QWidget, Generic[T]):
    """Hidden while it is empty, and rebuilt only when its entries change."""

    def __init__(self, title: str, draw: Callable[[T], QWidget]) -> None:
        super().__init__()
        self._title, self._draw = title, draw
        self._entries: Sequence[T] = ()
        self._box = column(spacing=8)
        self.setLayout(self._box)
        self.hide()

    def show_entries(self, entries: Sequence[T]) -> None:
        if entries == self._entries:
            return
        self._entries = entries
        clear(self._box)
        if self._title:
            self._box.addLayout(heading(self._title, TextLabel(f"{len(entries):,}", "small")))
        for entry in entries[:_MOST_SHOWN]:
            self._box.addWidget(self._draw(entry))
        if more := len(entries[_MOST_SHOWN:]):
            self._box.addWidget(TextLabel(f"and {more:,} more", "small"))
        self.setVisible(bool(entries))


def heading(title: str, *beside: QWidget) -> QLayout:
    return row(TextLabel(title, "strong"), None, *beside, margins=(0, 6, 0, 0))


def left_out_entry(edit: EditCallback, left_out: LeftOut) -> QWidget:
    top = row(ElidedLabel(left_out.name, "muted"), spacing=6)
    if left_out.what == "tool":
        top.addWidget(Pill("tool"))
    top.addStretch(1)
    if left_out.line:
        top.addWidget(_link(f"line {left_out.line}", left_out.name, edit, None, left_out.line))
    return wrap_layout(
        column(top, TextLabel(wording.why_left_out(left_out), "small", wrap=True), spacing=0)
    )


def stale_entry(stale: Stale) -> QWidget:
    card = _card("info", row(Symbol("info"), (ElidedLabel(stale.name, "strong"), 1), spacing=6))
    card.body.addWidget(TextLabel(wording.staleness(stale), wrap=True))
    return card


def finding_entry(edit: EditCallback, finding: Finding) -> QWidget:
    tone = SEVERITY_TONES[finding.severity]
    title = TextLabel(finding.severity.capitalize(), "strong")
    title.setToolTip(tooltip(finding.rule))
    top = row(Symbol(tone), title, None, spacing=6)
    if finding.file:
        name = os.path.basename(finding.file)
        in_registry = name.endswith(".toml") and finding.line
        place = f"line {finding.line}" if in_registry else one_line(name, 18)
        top.addWidget(_link(place, finding.rule, edit, finding.file, finding.line))
    card = _card(None if finding.severity == "note" else tone, top)
    for text, role in ((finding.message, "body"), (finding.fix, "small")):
        card.body.addWidget(TextLabel(_breakable(text), role, wrap=True))
    return card


def _breakable(text: str) -> str:
    """A digest is wider than the panel, and a label wraps only between words."""
    words = one_line(text, _LONGEST_MESSAGE).split(" ")
    return " ".join("\u200b".join(word) if len(word) > 28 else word for word in words)


def _card(tone: str | None, top: QLayout) -> Card:
    card = Card(tone)
    card.body.setContentsMargins(10, 8, 10, 10)
    card.body.setSpacing(4)
    card.body.addLayout(top)
    return card


def _link(
    caption: str, subject: str, edit: EditCallback, file: str | None, line: int | None
) -> QPushButton:
    link = button(caption, partial(edit, file, line), "link")
    link.setAccessibleName(f"Edit {subject}, {caption}")
    return link
