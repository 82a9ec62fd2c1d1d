"""Try a registry under other variables, compare two sets of them, and read its checks."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QStackedWidget, QWidget

from inspector.features.registry import text as wording
from inspector.features.registry.results import RegistryOutline, RegistryReview
from inspector.features.registry.review import RegistryReviewer
from inspector.gui.jobs import Job
from inspector.gui.panel import Panel
from inspector.gui.registry import entries
from inspector.gui.registry.comparison import ComparisonView
from inspector.gui.registry.entries import EntryList, heading
from inspector.gui.registry.order import OrderView
from inspector.gui.registry.variables import VariableForm
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import (
    Banner,
    LayoutItem,
    column,
    divider,
    row,
    scrolling,
    wrap_layout,
)
from inspector.gui.widgets.controls import Segmented, button
from inspector.gui.widgets.desktop import open_in_editor
from inspector.gui.widgets.labels import Pill, TextLabel
from inspector.model.errors import InputError
from inspector.model.layers import Measure
from inspector.model.timeline import Progress

T = TypeVar("T")

_PAGES = {"variables": "Variables", "compare": "Compare", "checks": "Checks"}
_MARGIN = 14


class RegistryPanel(Panel):
    """Set A is the one that the window shows. While the file is broken, all stays as it was."""

    def __init__(self, state: State) -> None:
        super().__init__(
            state, state.source.changed, state.selection.turn_changed, state.results.counter_changed
        )
        self.setAccessibleName("Registry")
        self._design: RegistryReviewer | None = None
        self._outline: RegistryOutline | None = None
        self._second: dict[str, str] | None = None  # set B; a copy of A when it is first shown
        self._reading = Job(self)
        self._reviewing = Job(self, "Checking the registry")
        self._comparing = Job(self, "Comparing")

        self._tally = Pill()
        self._choice = Segmented("Registry page", _PAGES)
        self._choice.changed.connect(self.show_page)
        for part in (self._choice, *self._choice.findChildren(QPushButton)):
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._pages = QStackedWidget()
        for page in (self._variables_page(), self._compare_page(), self._checks_page()):
            self._pages.addWidget(page)
        edit = button("Edit", partial(self._edit, None, None), "link")
        edit.setAccessibleName("Edit the registry")
        title = row(TextLabel("Registry", "heading"), self._tally, None, edit)
        top = column(title, self._choice, margins=(_MARGIN, 12, _MARGIN, 10), spacing=10)
        self.setLayout(column(top, divider(), (self._pages, 1), spacing=0))
        state.source.opened.connect(self._forget)

    def _variables_page(self) -> QWidget:
        self._form = VariableForm("")
        self._form.edited.connect(self._set_variable)
        self._reset = button(
            "Reset", partial(self._set, variables={}, dynamic_to_user=None), "link"
        )
        self._reset.setAccessibleName("Reset the variables to the file's")
        self._to_user = QCheckBox("dynamic_to_user")
        self._to_user.clicked.connect(self._set_to_user)
        self._outside = QCheckBox("Allow files outside its folder")
        self._outside.clicked.connect(lambda on: self._set(allow_outside=on))
        self._outside_box = _explained(self._outside, wording.ALLOW_OUTSIDE)
        self._stale_list = EntryList("Frozen and stale", entries.stale_entry)
        self._left_out = EntryList("Left out", partial(entries.left_out_entry, self._edit))
        return _page(
            heading("Variables", self._reset),
            self._form,
            _explained(self._to_user, wording.DYNAMIC_TO_USER),
            self._outside_box,
            self._stale_list,
            self._left_out,
        )

    def _compare_page(self) -> QWidget:
        self._comparison = ComparisonView()
        self._pair = VariableForm("in set A", "in set B")
        self._pair.edited.connect(self._set_variable)
        titles = [(TextLabel(title, "strong"), 1) for title in ("A (shown)", "B")]
        # The answer stays in view while the variables scroll.
        answer = column(self._comparison, margins=(_MARGIN, 8, _MARGIN, 10))
        form = _page(row(*titles), self._pair)
        return wrap_layout(column(answer, divider(), (form, 1), spacing=0))

    def _checks_page(self) -> QWidget:
        self._findings = EntryList("", partial(entries.finding_entry, self._edit))
        self._order = OrderView()
        self._all_clear = Banner("success")
        return _page(self._all_clear, self._findings, self._order)

    def show_page(self, name: str) -> None:
        self._choice.set_value(name)
        self._pages.setCurrentIndex(list(_PAGES).index(name))
        self._show_values()
        self._compare()

    def refresh(self) -> None:
        state = self.state
        if not (state.source.timeline and state.source.timeline.kind.has_variables):
            return
        path, env, options, turn = (
            state.source.timeline.path,
            state.source.env,
            state.source.options,
            state.selection.turn,
        )

        def read(progress: Progress) -> tuple[RegistryReviewer, RegistryOutline]:
            design = RegistryReviewer(path, env, options, progress)
            return design, design.outline(turn)

        # The window reads the same file, and reports its faults.
        self._reading.start(read, self._show_outline, lambda _: None)

    def _forget(self) -> None:
        for job in (self._reading, self._reviewing, self._comparing):
            job.cancel()
        self._design = self._outline = self._second = None

    def _show_outline(self, found: tuple[RegistryReviewer, RegistryOutline]) -> None:
        self._design, self._outline = design, outline = found
        self._show_values()
        self._stale_list.show_entries(outline.stale)
        self._left_out.show_entries(outline.left_out)
        work = self._counted(partial(design.review, self.state.selection.turn))
        self._reviewing.start(work, self._show_review)
        self._compare()

    def _show_values(self) -> None:
        options, outline = self.state.source.options, self._outline
        if outline is None:
            return
        to_user = options.dynamic_to_user
        self._form.show_values(outline.variables, options.variables)
        self._reset.setEnabled(bool(options.variables) or to_user is not None)
        self._to_user.setChecked(outline.dynamic_to_user if to_user is None else to_user)
        self._outside.setChecked(options.allow_outside)
        self._outside_box.setVisible(outline.withholds or options.allow_outside)
        if self._second is None and self._choice.value == "compare":
            self._second = dict(options.variables)
        if self._second is not None:
            self._pair.show_values(outline.variables, options.variables, self._second)

    def _show_review(self, review: RegistryReview) -> None:
        findings = review.findings
        tone = entries.SEVERITY_TONES[findings[0].severity] if findings else "success"
        self._tally.set(wording.tally(findings), tone)
        self._all_clear.show_message(*wording.ALL_CLEAR)
        self._all_clear.setHidden(bool(findings))
        self._findings.show_entries(findings)
        self._order.show_suggestion(
            review.suggestion, self.state.results.counter.count_method != "none"
        )

    def _compare(self) -> None:
        if self._design and self._second is not None and self._choice.value == "compare":
            work = self._counted(
                partial(self._design.against, self._second, self.state.selection.turn)
            )
            self._comparing.start(work, self._comparison.show_sharing, self._comparison.show_error)

    def _counted(self, work: Callable[[Measure], T]) -> Callable[[Progress], T]:
        """Always offline: the user let the API count what is shown, not every variant."""
        counter = self.state.results.counter
        counter = counter.using(None) if counter.count_method == "api" else counter
        return lambda progress: work(partial(counter.measure, progress=progress))

    def _set_variable(self, index: int, name: str, value: str) -> None:
        if self._outline is None:
            return
        values = {
            **((self._second or {}) if index else self.state.source.options.variables),
            name: value,
        }
        if any((one.name, one.default) == (name, value) for one in self._outline.variables):
            del values[name]  # So that it follows the file again.
        if index:
            self._second = values
            self._show_values()
            self._compare()
        else:
            self._set(variables=values)

    def _set_to_user(self, on: bool) -> None:
        as_in_file = self._outline and on == self._outline.dynamic_to_user
        self._set(dynamic_to_user=None if as_in_file else on)

    def _set(self, **changes: Any) -> None:
        self.state.source.set_options(replace(self.state.source.options, **changes))
        self._show_values()

    def _edit(self, file: str | None, line: int | None) -> None:
        if self.state.source.timeline:
            try:
                open_in_editor(file or self.state.source.timeline.path, line)
            except InputError as error:
                self.state.notifications.report(error)


def _page(*items: LayoutItem) -> QWidget:
    return scrolling(
        wrap_layout(column(*items, None, margins=(_MARGIN, 8, _MARGIN, 16), spacing=10))
    )


def _explained(switch: QCheckBox, explanation: str) -> QWidget:
    switch.setAccessibleDescription(explanation)
    return wrap_layout(column(switch, TextLabel(explanation, "small", wrap=True), spacing=2))
