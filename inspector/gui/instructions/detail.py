"""One file: its verdict, the fix, and its text with what is lost of it marked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from inspector.clients.reasons import Advice
from inspector.features.export.markdown_verdict import file_markdown
from inspector.features.extensions import text as extension_text
from inspector.features.files import text as wording
from inspector.features.files.review import FileReview, FileRow
from inspector.features.fixes.sources import file_fixes
from inspector.features.layers.text import PROVENANCE
from inspector.features.why.file_text import file_advice, name, outdated_line, terms
from inspector.features.why.outdated_sessions import RecentSessions
from inspector.features.why.query import placed
from inspector.gui.fixes.button import FixButton, with_ids
from inspector.gui.instructions.file_list import row_tone
from inspector.gui.instructions.problem_list import SEVERITY_TONES, ProblemRow
from inspector.gui.instructions.verdict_cards import (
    PROVENANCE_TONES,
    facts_grid,
    fix_button,
    fix_card,
    labelled_grid,
    open_file,
)
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import clear, column, row, scrolling, wrap_layout
from inspector.gui.widgets.controls import CopyButton, Segmented, button
from inspector.gui.widgets.labels import ElidedLabel, Pill, TextLabel, tooltip
from inspector.gui.widgets.text_marks import Mark, diff_marks
from inspector.gui.widgets.text_view import TextView
from inspector.model.extensions import KIND_NAMES
from inspector.model.load_result import MarkedSource
from inspector.model.verdicts import FileVerdict, OutdatedSession, Subject

_LONGEST_TITLE = 28
_MOST_MARKS = 2000
_MOST_SESSIONS = 3


class FileDetail(QWidget):
    """Shows one file's verdict, fix and text."""

    read_supposed = Signal(str)

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._path: str | None = None
        self._file: FileVerdict | None = None
        self._subject: Subject | None = None
        self._marked: list[Mark] = []  # the line that the user came for
        self._loading = Job(self)
        self._asking = Job(self)
        self._recent = RecentSessions()
        self._dismissed = False
        self._head = column(spacing=8)
        self._sessions = column(spacing=0)
        self._switch = row()
        self.text = TextView("The file's text")
        self.diff = TextView("Changes since it was sent", numbers=False)
        self._facts = column()
        self._nothing = TextLabel(role="muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.setMinimumHeight(130)
        self._pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._keyed = {
            "text": self.text,
            "diff": self.diff,
            "facts": scrolling(wrap_layout(column(self._facts, None, margins=(0, 4, 0, 0)))),
        }
        for page in (*self._keyed.values(), self._nothing):
            self._pages.addWidget(page)
        self._page, self._has_text = "text", True
        parts = (self._head, self._sessions, self._switch, (self._pages, 1))
        self.setLayout(column(*parts, margins=(20, 12, 20, 12)))

    def show_file(
        self, review: FileReview, shown: FileRow, subject: Subject, is_open: bool, line: int | None
    ) -> None:
        """Show a file. `is_open`: the verdict is on the request that the other tabs show."""
        file, turn_view = shown.verdict, self._state.results.turn_view
        if is_open and turn_view:
            file = placed(file, turn_view.counted)
        path, before = file.path, self._file
        fresh = before is None or before.path != path
        if extension := file.extension:
            is_same = before and before.extension and before.extension.id == extension.id
            own_line = (extension.cause and extension.cause.line) or extension.line
            line = line or (None if is_same else own_line)
        if file.skipped and file.skipped.missing and file.importer and not file.text:
            path, line = file.importer, file.line if fresh else line
        if fresh:
            self._path = None
            self._page = "diff" if file.change and not line else "text"
            clear(self._sessions)
        # Building it anew would take the keyboard's focus away.
        if file != before or subject != self._subject or shown.dismissed != self._dismissed:
            self._file, self._subject, self._dismissed = file, subject, shown.dismissed
            self._present(file, shown, subject)
            is_titled = path == file.path and not file.extension
            self._caption.setText("" if is_titled or not path else name(path, subject))
        self._load(review, subject, path, line, file.text)
        self._asking.start(partial(review.outdated, file, self._recent), self._show_sessions)

    def _present(self, file: FileVerdict, shown: FileRow, subject: Subject) -> None:
        provenance = Pill(file.provenance, PROVENANCE_TONES.get(file.provenance, "neutral"))
        provenance.setToolTip(tooltip(PROVENANCE[file.provenance]))
        outcome = Pill(shown.title, row_tone(shown))
        copy = CopyButton(partial(_markdown, file, subject), "Copy as Markdown")
        is_curable = file.skipped or file.garbled
        find = partial(file_fixes, path=file.path)
        fix = fix_button(self._state, subject, find) if is_curable else None
        if extension := file.extension:
            advice = extension_text.advice(extension, subject)
            fix = fix_button(self._state, subject, with_ids(*(one.id for one in advice.fixes)))
            kind = Pill(KIND_NAMES[extension.kind])
            self._describe(shown.name, (kind, outcome, provenance), copy, advice, fix)
            self._head.addLayout(labelled_grid(extension_text.facts(extension, subject)))
        else:
            self._describe(shown.name, (outcome, provenance), copy, file_advice(file, subject), fix)
        pages = {"text": "File"}
        if file.change and (diff := file.change.diff):
            pages["diff"] = "Changes"
            self.diff.set_text(diff, diff_marks(diff))
        clear(self._facts)
        if file.placement:
            pages["facts"] = "In the prompt"
            self._facts.addLayout(facts_grid(file.placement, subject, whole_file=True))
        links = self._links(file, subject)
        if key := shown.problem_key:
            toggle = partial(self._state.dismissals.set, key, not shown.dismissed)
            links.append(button("Restore" if shown.dismissed else "Dismiss", toggle, "link"))
            links[-1].setToolTip(
                tooltip("A dismissed file is left out of the badge and the Overview")
            )
        self._offer(pages, links)

    def show_problem(self, review: FileReview, problem: ProblemRow, subject: Subject) -> None:
        finding, self._file = problem.finding, None
        severity = Pill(finding.severity, SEVERITY_TONES[finding.severity])
        copy = CopyButton(lambda: f"{problem.place}: {finding.message} {finding.fix}")
        fix = fix_button(self._state, subject, lambda _: finding.fixes) if finding.fixes else None
        advice = Advice(finding.message, (fix and finding.remedy) or finding.fix)
        self._describe(problem.place, (severity, Pill(finding.rule)), copy, advice, fix)
        self._asking.cancel()
        clear(self._sessions)
        self._offer({"text": "File"}, ())
        self._load(review, subject, finding.file or "", finding.line, None)

    def _describe(
        self,
        title: str,
        pills: Sequence[Pill],
        copy: QWidget,
        advice: Advice,
        fix: FixButton | None,
    ) -> None:
        clear(self._head)
        short = os.path.basename(title) if len(title) > _LONGEST_TITLE else title
        whole = ElidedLabel(title if short != title else "", "mono")
        self._head.addLayout(row((ElidedLabel(short, "title"), 1), copy))
        self._head.addLayout(row(*pills, (whole, 1), spacing=6))
        self._head.addWidget(TextLabel(advice.explanation, wrap=True, selectable=True))
        if advice.remedy:
            self._head.addWidget(fix_card(advice, fix))

    def _links(self, file: FileVerdict, subject: Subject) -> list[QWidget]:
        state, links = self._state, list[QWidget]()
        if file.placement:
            index = file.placement.position - 1
            links.append(button("Show layer", lambda: state.selection.show_layer(index), "link"))
        trigger = file.skipped and file.skipped.trigger
        if trigger and file.status == "waiting" and state.listing.project:
            links.append(
                button("What if it is read?", partial(self.read_supposed.emit, trigger), "link")
            )
            links[-1].setToolTip(
                tooltip(f"As if {terms(subject).agent} had read {name(trigger, subject)}")
            )
        return links

    def _offer(self, pages: dict[str, str], links: Sequence[QWidget]) -> None:
        clear(self._switch)
        self._page = self._page if self._page in pages else "text"
        if len(pages) > 1:
            switch = Segmented("What to show of the file", pages)
            switch.set_value(self._page)
            switch.changed.connect(self._turn_to)
            self._switch.addWidget(switch)
        self._caption = ElidedLabel(role="mono")
        self._switch.addWidget(self._caption, 1)
        for link in links:
            self._switch.addWidget(link)
        self._open = button("Open file", self._open_file, "link")
        self._switch.addWidget(self._open)
        self._turn_to(self._page)

    def _turn_to(self, page: str) -> None:
        self._page = page
        empty = page == "text" and not self._has_text
        self._pages.setCurrentWidget(self._nothing if empty else self._keyed[page])

    def _open_file(self) -> None:
        if self._path:
            open_file(self._state, self._path, self.text.line)

    def _load(
        self, review: FileReview, subject: Subject, path: str, line: int | None, sent: str | None
    ) -> None:
        same, self._path = path == self._path, path

        def loaded(marked: MarkedSource | None) -> None:
            self._open.setVisible(marked is not None and not path.startswith("<"))
            text = marked.source if marked else sent or ""
            self._has_text = bool(text)
            self._nothing.setText(wording.no_text(subject))
            # What is lost of an instruction file says nothing of a skill's or a hook's.
            is_extension = self._file is not None and self._file.extension is not None
            marks = _loss_marks(marked, subject) if marked and not is_extension else []
            start = sum(len(one) + 1 for one in text.split("\n", line)[: line - 1]) if line else 0
            if line or not same:
                self._marked = [Mark(start, start + 1, "match", whole_line=True)] if line else []
            marks += self._marked
            self.text.set_text(text, marks, "markdown", keep_place=same)
            cut = (one.start for one in (marked.dropped if marked else ()) if "cut" in one.reason)
            if line or not same:
                self.text.reveal(min(start or next(cut, 0), len(text)))
            self._turn_to(self._page)

        self._loading.start(lambda _: review.source(path) if path else None, loaded)

    def _show_sessions(self, sessions: list[OutdatedSession]) -> None:
        clear(self._sessions)
        for session in sessions[:_MOST_SESSIONS]:
            link = button("Open", partial(self._state.source.open, session.transcript), "link")
            link.setAccessibleName(f"Open the session {session.title}")
            label = ElidedLabel(outdated_line(session), "small")
            label.set_tone("warning")
            self._sessions.addLayout(row((label, 1), link))
        if rest := sessions[_MOST_SESSIONS:]:
            more = TextLabel(f"and {len(rest)} more", "small")
            more.setToolTip(tooltip("\n".join(map(outdated_line, rest))))
            self._sessions.addWidget(more)


def _markdown(file: FileVerdict, subject: Subject) -> str:

    return file_markdown(file, subject)


def _loss_marks(marked: MarkedSource, subject: Subject) -> list[Mark]:
    return [
        Mark(
            one.start,
            one.end,
            "warning" if one.reason == "garbled" else "removed",
            wording.loss_tip(one, subject),
            strike=one.reason != "garbled",
            note=wording.loss_note(one, subject),
        )
        for one in marked.dropped[:_MOST_MARKS]
    ]
