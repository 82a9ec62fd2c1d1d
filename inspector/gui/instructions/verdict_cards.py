"""The fix and the facts of a verdict, as the tab and the search's answer both show them."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.clients.reasons import Advice
from inspector.features.why import sentence_text as wording
from inspector.gui.fixes.button import FindFixes, FixButton
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import Card, column, row
from inspector.gui.widgets.controls import CopyButton
from inspector.gui.widgets.desktop import open_in_editor
from inspector.gui.widgets.labels import TextLabel
from inspector.model.errors import InputError
from inspector.model.fixes import Fix
from inspector.model.verdicts import Placement, Subject

PROVENANCE_TONES = {"recorded": "success", "predicted": "info"}


def fix_card(advice: Advice, fix: FixButton | None = None) -> QWidget:
    """The remedy in words. The button takes the place of copying once it has a fix to offer."""
    card = Card("neutral")
    words = column(TextLabel(advice.remedy, wrap=True, selectable=True), spacing=4)
    snippet = None if fix and isinstance(advice.action, Fix) else advice.snippet
    if snippet:
        words.addWidget(TextLabel(snippet, "mono", wrap=True, selectable=True))
    copy = CopyButton(lambda: snippet or advice.remedy)
    copy.setAccessibleName("Copy the fix")
    line = row(TextLabel("Fix", "strong"), (words, 1), copy, spacing=10)
    if fix:
        line.addWidget(fix)
        fix.offered.connect(copy.hide)
    card.body.setContentsMargins(12, 7, 8, 7)
    card.body.addLayout(line)
    return card


def fix_button(state: State, subject: Subject, find: FindFixes) -> FixButton | None:
    """None unless the verdict is on a project of this machine, unlike a snapshot's."""
    cwd = subject.cwd if state.listing.project else None
    return FixButton(state, cwd, find) if cwd else None


def labelled_grid(facts: Sequence[tuple[str, str]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(5)
    grid.setColumnStretch(1, 1)
    for line, (label, fact) in enumerate(facts):
        grid.addWidget(TextLabel(label, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(TextLabel(fact, wrap=True, selectable=True), line, 1)
    return grid


def facts_grid(placement: Placement, subject: Subject, whole_file: bool = False) -> QGridLayout:
    facts = wording.placement_facts(placement, whole_file)
    for index, found in enumerate(placement.similar_instructions):
        fact = f"{wording.similar_heading(found, subject)}: {wording.quoted(found.text)}"
        facts.append(("" if index else "Similar instructions", fact))
    grid = labelled_grid(facts)
    if placement.similar_instructions:
        grid.addWidget(TextLabel(wording.SIMILARITY_NOTE, "small", wrap=True), len(facts), 1)
    return grid


def open_file(state: State, path: str, line: int | None) -> None:
    try:
        open_in_editor(path, line)
    except InputError as error:
        state.notifications.report(error)
