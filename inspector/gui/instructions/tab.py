"""The Instructions tab: which files reach the model, and why the others do not."""

from PySide6.QtWidgets import QPushButton, QStackedWidget

from inspector.clients import client_by_id
from inspector.features.files import text as wording
from inspector.features.files.review import FileReport, FileReview, FileRow, review_what_if
from inspector.features.files.who_reads.table import is_other_clients_file
from inspector.features.why.file_text import caveats
from inspector.gui.instructions.detail import FileDetail
from inspector.gui.instructions.file_list import FileList
from inspector.gui.instructions.problem_list import ProblemList, ProblemRow
from inspector.gui.instructions.reader_view import ReaderView
from inspector.gui.instructions.store import VerdictStore
from inspector.gui.instructions.walk_view import WalkView
from inspector.gui.instructions.what_if import WhatIfBar
from inspector.gui.jobs import Job
from inspector.gui.panel import Deferred, Panel
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import (
    Banner,
    EmptyState,
    column,
    row,
    scrolling,
    splitter,
    wrap_layout,
)
from inspector.gui.widgets.controls import Segmented, button
from inspector.gui.widgets.labels import ElidedLabel, TextLabel, tooltip
from inspector.model.errors import AppError
from inspector.model.findings import Finding
from inspector.model.timeline import Progress
from inspector.model.watched import Watched

_READERS = "readers"
_LISTS = {
    "files": "Files",
    "extensions": "Extensions",
    "walk": "Search order",
    "problems": "Problems",
    _READERS: "Who reads what",
}


class InstructionsTab(Panel):
    """The Instructions tab."""

    def __init__(self, state: State) -> None:
        store = VerdictStore.of(state)
        super().__init__(
            state,
            store.changed,
            store.file_requested,
            state.results.turn_view_changed,
            state.listing.changed,
        )
        self._store = store
        self._review: FileReview | None = None
        self._report: FileReport | None = None
        self._findings: list[Finding] | None = None
        self._supposed_for: FileReview | None = None
        self._path: str | None = None
        self._problem: ProblemRow | None = None
        self._supposing = Job(self, "Predicting the session")
        self._checking = Job(self, "Checking the files")
        self.headline, self.basis = TextLabel(role="title"), ElidedLabel(role="muted")
        self.lists = Segmented("What to list", _LISTS)
        self._buttons = dict(zip(_LISTS, self.lists.findChildren(QPushButton), strict=True))
        self._buttons["extensions"].setToolTip(tooltip(wording.EXTENSIONS))
        self.lists.set_offered(_READERS, False)
        self.readers = Deferred(lambda: ReaderView(state))
        self.what_if_button = button("What if…")
        self.what_if_button.setCheckable(True)
        self.what_if, self.notice = WhatIfBar(state), Banner("info")
        self.files, self.extensions = FileList("Instruction files"), FileList("Extensions")
        self.walk, self.problems = WalkView(), ProblemList()
        self._views = {
            "files": self.files,
            "extensions": self.extensions,
            "walk": self.walk,
            "problems": self.problems,
        }
        self.empty, self.detail = EmptyState(), FileDetail(state)
        self._lay_out()
        self.lists.changed.connect(self._show_list)
        for view in (self.files, self.extensions):
            view.chosen.connect(lambda chosen: self._choose(chosen.key))
        self.walk.chosen.connect(lambda chosen: self._choose(chosen.row.path))
        self.problems.chosen.connect(self._choose_problem)
        self.what_if_button.toggled.connect(self._toggle_what_if)
        self.what_if.changed.connect(self._suppose)
        self.detail.read_supposed.connect(self._suppose_read)
        state.source.opened.connect(self._start_afresh)

    def _lay_out(self) -> None:
        self._stack = QStackedWidget()
        for page in (self.empty, *self._views.values(), self.readers):
            self._stack.addWidget(page)
        head = column(
            row(self.headline, (self.basis, 1), spacing=10),
            row(self.lists, None, self.what_if_button),
            self.what_if,
            self.notice,
            margins=(20, 14, 14, 2),
        )
        self._side = scrolling(self.detail)
        left = wrap_layout(column(head, (self._stack, 1), spacing=2))
        self.setLayout(column(splitter("instructions", left, self._side, (56, 44))))
        self.what_if.hide()

    def refresh(self) -> None:
        store = self._store
        self.what_if_button.setVisible(self.state.listing.project is not None)
        if store.report:
            self.lists.set_offered(_READERS, self._has_other_tools(store.report))
        if store.wanted:
            self.what_if_button.setChecked(False)
            self._turn_to_row(store.wanted[0], store.report)
        if not self.what_if.value:
            self._show(store.review, store.report)
        elif self._supposed_for is not store.review:
            self._suppose()

    def _turn_to_row(self, key: str | None, report: FileReport | None) -> None:
        """Show the list that has this file or extension."""
        rows = report.extension_rows if report else ()
        is_extension = any(key in (one.key, one.verdict.path) for one in rows)
        self.lists.set_value("extensions" if is_extension else "files")

    def _has_other_tools(self, report: FileReport) -> bool:
        listing, client = self.state.listing, report.verdicts.subject.client
        return listing.project is not None and (
            any(one.client for one in listing.sessions)
            or client_by_id(client) is not client_by_id(None)
            or any(is_other_clients_file(one.verdict.path, client) for one in report.rows)
        )

    def _start_afresh(self) -> None:
        self._path = self._problem = None
        self.what_if_button.setChecked(False)

    def _toggle_what_if(self, on: bool) -> None:
        self.what_if.setVisible(on)
        if on:
            self.what_if.folder.setFocus()
        else:
            self.what_if.reset()

    def _suppose_read(self, path: str) -> None:
        self.what_if_button.setChecked(True)
        self.what_if.suppose_read(path)

    def _suppose(self) -> None:
        state, what_if, project = self.state, self.what_if.value, self.state.listing.project
        env, counter, options = state.source.env, state.results.counter, state.source.options
        self._supposed_for = self._store.review
        if not what_if or project is None:
            self._supposing.cancel()
            state.watching.follow("what-if", Watched())
            self.what_if.show_outcome("")
            self.invalidate()
            return

        def work(progress: Progress) -> FileReview:
            review = review_what_if(what_if, project, env, counter, options, progress)
            review.count()
            return review

        def done(review: FileReview) -> None:
            self.what_if.show_outcome(review.consequence)
            if review.changed and self._path not in review.changed:
                self._path = review.changed[0]
                self._turn_to_row(self._path, review.report)
            state.watching.follow("what-if", review.watched)
            self._show(review, review.report)

        def failed(error: AppError) -> None:
            self.what_if.show_outcome(str(error), failed=True)
            self._show(self._store.review, self._store.report)

        self._supposing.start(work, done, failed)

    def _show(self, review: FileReview | None, report: FileReport | None) -> None:
        if review is not self._review:
            self._checking.cancel()
            if review:
                counter = self.state.results.counter
                self._checking.start(lambda _: review.findings(counter), self._show_findings)
        before, self._review, self._report = self._report, review, report
        self.headline.setText(wording.headline(report.verdicts) if report else "")
        self.basis.setText("")
        self.notice.hide()
        if not report:
            self._findings = None
            self._buttons["problems"].setText(_LISTS["problems"])
            self._show_list()
            return
        subject = report.verdicts.subject
        supposed = review is not self._store.review
        self.basis.setText(wording.basis(report.verdicts, supposed))
        self.basis.setToolTip(tooltip(wording.method(subject)))
        if notes := " ".join((*caveats(subject), wording.unchecked_extensions(subject))).strip():
            self.notice.show_message("", notes)
        if before is None and self._path is None and self.lists.value == "files":
            # The tab opens on the list that holds what was asked for, or the first problem.
            flawed = next((one.key for one in report.all_rows if one.attention), None)
            self._turn_to_row(self._store.wanted[0] if self._store.wanted else flawed, report)
        if report != before:
            self.files.show_files(report)
            self.extensions.show_extensions(report)
            count = f" ({len(report.extension_rows):,})" if report.extension_rows else ""
            self._buttons["extensions"].setText(_LISTS["extensions"] + count)
            self.walk.show_walk(report.walk)
        self._show_list(reveal=before is None or supposed)

    def _show_findings(self, findings: list[Finding] | None) -> None:
        if self._report and findings != self._findings:
            self._findings = findings
            self.problems.show_findings(findings or (), self._report.verdicts.subject)
            count = f" ({len(findings):,})" if findings else ""
            self._buttons["problems"].setText(_LISTS["problems"] + count)
        if self.lists.value == "problems":
            self._show_list()

    def _show_list(self, *_: object, reveal: bool = True) -> None:
        shown, report, problem = self.lists.value, self._report, self._store.problem
        if shown == _READERS:
            self._stack.setCurrentWidget(self.readers)
            self._side.hide()
            return
        view = self._views[shown]
        filled = bool(report and view.values and (shown != "problems" or self._findings))
        self._stack.setCurrentWidget(view if filled else self.empty)
        self._side.setVisible(filled and bool(shown != "walk" or (report and report.rows)))
        if not report:
            self.empty.set(
                *(("The files could not be checked", str(problem)) if problem else ("",))
            )
        elif not filled:
            self.empty.set(*self._why_empty(shown, report))
        elif shown == "problems":
            known = self._problem in view.values
            self._choose_problem(self._problem if known else view.values[0])
        else:
            (path, line), self._store.wanted = self._store.wanted or (self._path, None), None
            self._choose(path, line, reveal or path != self._path)

    def _why_empty(self, shown: str, report: FileReport) -> tuple[str, str]:
        if shown == "files":
            return (
                wording.no_files(report.verdicts.subject) if report.walk else wording.NOT_A_PROJECT
            )
        if shown == "walk":
            return wording.NO_WALK
        if shown == "extensions":
            return wording.no_extensions(report.verdicts.subject)
        if self._checking.running:
            return "", "Checking…"
        return wording.NOT_CHECKED if self._findings is None else wording.NO_PROBLEMS

    def _choose(self, path: str | None, line: int | None = None, reveal: bool = True) -> None:
        review, report = self._review, self._report
        if not (review and report):
            return
        view = self.extensions if self.lists.value == "extensions" else self.files
        rows = report.extension_rows if view is self.extensions else report.rows
        if not rows:
            return
        named = [one for one in rows if path in (one.key, one.verdict.path)]
        chosen = min(named or rows, key=_urgency)
        self._path = chosen.key
        view.select_key(self._path, reveal)
        self.walk.select_path(self._path, reveal)
        is_open = review is self._store.review
        self.detail.show_file(review, chosen, report.verdicts.subject, is_open, line)

    def _choose_problem(self, problem: ProblemRow | None) -> None:
        self._problem = problem
        if problem and self._review and self._report:
            self.problems.select(lambda one: one == problem)
            self.detail.show_problem(self._review, problem, self._report.verdicts.subject)


def _urgency(shown: FileRow) -> tuple[bool, bool, bool]:
    status = shown.verdict.status
    is_meant = status == "never" and not shown.attention  # as another tool's file is
    return not shown.attention, is_meant, status == "sent"
