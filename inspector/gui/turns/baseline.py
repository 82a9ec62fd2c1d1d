"""The controls that say what the selected turn is compared with."""

import os
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QSpinBox, QWidget

from inspector.features.compare.comparison import Baseline, Side
from inspector.features.compare.sides import at_revision, counterpart, sides, usual_baseline
from inspector.features.compare.text import BASELINES
from inspector.gui.jobs import Job
from inspector.gui.state.state import State
from inspector.gui.widgets.cards import row
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.labels import TextLabel, literal
from inspector.model.environment import Options
from inspector.model.errors import AppError, InputError
from inspector.model.timeline import Timeline
from inspector.model.watched import Watched
from inspector.sources.open_source import OpenSource
from inspector.util.formatting import format_time

_MOST_SESSIONS = 25


class BaselinePicker(QWidget):
    """The controls that choose what a turn is compared with."""

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.problem: AppError | None = None
        self._state = state
        self._chosen: Baseline | None = None
        self._workspace: OpenSource | None = None
        self._other: Timeline | None = None
        self._job = Job(self, "Opening the source to compare with")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.button = button("", kind="menu")
        self.button.setAccessibleName("Compare with")
        self.button.setMenu(self.menu)
        self.turn = QSpinBox(prefix="Turn ", minimum=1)
        self.turn.setKeyboardTracking(False)
        self.turn.setAccessibleName("Turn to compare with")
        self.turn.valueChanged.connect(self.changed)
        self.revision = QLineEdit("HEAD", placeholderText="Branch, tag or commit")
        self.revision.setAccessibleName("Git revision")
        self.revision.setFixedWidth(160)
        self.revision.returnPressed.connect(self.choose_revision)
        self.setLayout(
            row(TextLabel("Compare with", "muted"), self.button, self.turn, self.revision)
        )
        state.source.opened.connect(self._reset)
        state.source.changed.connect(self._follow_model)
        state.source.disk_changed.connect(self._read_other)

    @property
    def baseline(self) -> Baseline:
        return self._chosen or usual_baseline(
            self._state.source.timeline, self._state.source.previous
        )

    @property
    def loading(self) -> bool:
        return self._workspace is not None and self._other is None and self.problem is None

    def sides(self) -> tuple[Side, Side] | None:
        """The two turns to compare. Also brings the controls in line with the choice."""
        state, baseline = self._state, self.baseline
        other = {"turn": state.source.timeline, "edit": state.source.previous}.get(
            baseline, self._other
        )
        several = other is not None and baseline != "edit" and len(other.requests) > 1
        self._set_turn(len(other.requests) if other else 1, self.turn.value())
        self.turn.setVisible(several)
        self.revision.setVisible(baseline == "revision")
        named = baseline == "source" and other
        self.button.setText(literal(named.title if named else BASELINES[baseline], 36))
        if state.source.timeline is None or not state.selection.turn:
            return None
        shown = Side(state.source.timeline, state.selection.turn)
        return sides(baseline, shown, other, self.turn.value(), self.revision.text().strip())

    def choose(self, baseline: Baseline | None, open_source: OpenSource | None = None) -> None:
        self._job.cancel()
        self._chosen, self._workspace = baseline, open_source
        self._other = self.problem = None
        self._state.watching.follow("diff", Watched())
        if baseline == "turn" and self._state.source.timeline:
            self._set_turn(
                len(self._state.source.timeline.requests), self._state.selection.turn - 1
            )
        self._read_other()
        self.changed.emit()

    def choose_source(self, path: str, baseline: Baseline = "source") -> None:
        options = Options(model=self._state.source.options.model)
        self.choose(baseline, OpenSource(path, self._state.source.env, options))

    def choose_next_session(self) -> None:
        """Compare with the next session.

        It has one turn, which is most like this session's first.
        """
        if project := self._state.listing.project:
            self._state.selection.select_turn(1)
            self.choose_source(project, "next")

    def choose_file(self) -> None:
        title, start = "Compare with a transcript, snapshot or request", os.path.expanduser("~")
        if path := QFileDialog.getOpenFileName(self, title, start)[0]:
            self.choose_source(path)

    def choose_revision(self) -> None:
        if open_source := self._state.source.current:
            self.revision.setText(self.revision.text().strip() or "HEAD")
            self.choose("revision", at_revision(open_source, self.revision.text()))

    def _reset(self) -> None:
        self.choose(None)

    def _follow_model(self) -> None:
        """A model chosen for the window holds for both sides."""
        other, model = self._workspace, self._state.source.options.model
        if other and other.options.model != model:
            self._workspace = OpenSource(other.path, other.env, replace(other.options, model=model))
            self._read_other()

    def _set_turn(self, most: int, turn: int) -> None:
        self.turn.blockSignals(True)
        self.turn.setMaximum(max(most, 1))
        if turn != self.turn.value():
            self.turn.setValue(turn)
        self.turn.blockSignals(False)

    def _read_other(self) -> None:
        if self._workspace:
            self._job.start(self._workspace.read, self._adopt, self._fail)

    def _adopt(self, other: Timeline) -> None:
        if not other.requests:
            self._fail(InputError("it has no completed request yet", other.path))
            return
        if self._other is None and self._state.source.timeline and self._state.selection.turn:
            self._set_turn(len(other.requests), counterpart(other, self._state.source.timeline))
        self._other, self.problem = other, None
        self._state.watching.follow("diff", other.watched)
        self.changed.emit()

    def _fail(self, problem: AppError) -> None:
        self._other, self.problem = None, problem
        self.changed.emit()

    def _fill_menu(self) -> None:
        state, menu = self._state, self.menu
        if (timeline := state.source.timeline) is None:
            return
        menu.clear()
        for stale in menu.findChildren(QMenu):
            stale.deleteLater()
        if len(timeline.requests) > 1:
            menu.addAction(BASELINES["before"], partial(self.choose, "before"))
            menu.addAction(BASELINES["turn"], partial(self.choose, "turn"))
        if timeline.kind.has_revisions or usual_baseline(timeline, None) == "edit":
            menu.addAction(BASELINES["edit"], partial(self.choose, "edit"))
        if timeline.kind.has_revisions:
            menu.addAction(BASELINES["revision"], self.choose_revision)
        if not timeline.kind.is_prediction and state.listing.project:
            menu.addAction(BASELINES["next"], self.choose_next_session)
        menu.addSeparator()
        if others := [
            s for s in state.listing.sessions if s.transcript != timeline.path and s.turns
        ]:
            sessions = menu.addMenu("A recorded session")
            for session in others[:_MOST_SESSIONS]:
                caption = f"{literal(session.title, 60)}\t{format_time(session.started)}"
                sessions.addAction(caption, partial(self.choose_source, session.transcript))
        menu.addAction(BASELINES["source"], self.choose_file)
