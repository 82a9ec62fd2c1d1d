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
from inspector.model.errors import InputError
from inspector.model.timeline import Timeline
from inspector.model.watched import Watched
from inspector.sources.open_source import OpenSource
from inspector.util.formatting import format_time

_MOST_SESSIONS = 25


class BaselinePicker(QWidget):
    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.problem: InputError | None = None
        self._state = state
        self._chosen: Baseline | None = None
        self._workspace: OpenSource | None = None
        self._other: Timeline | None = None
        self._job = Job(self, "Opening the other side")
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
        state.opened.connect(self._reset)
        state.timeline_changed.connect(self._follow_model)
        state.disk_changed.connect(self._read_other)

    @property
    def baseline(self) -> Baseline:
        return self._chosen or usual_baseline(self._state.timeline, self._state.previous)

    @property
    def loading(self) -> bool:
        return self._workspace is not None and self._other is None and self.problem is None

    def sides(self) -> tuple[Side, Side] | None:
        """Also brings the controls in line with the choice."""
        state, baseline = self._state, self.baseline
        other = {"turn": state.timeline, "edit": state.previous}.get(baseline, self._other)
        several = other is not None and baseline != "edit" and len(other.requests) > 1
        self._set_turn(len(other.requests) if other else 1, self.turn.value())
        self.turn.setVisible(several)
        self.revision.setVisible(baseline == "revision")
        named = baseline == "source" and other
        self.button.setText(literal(named.title if named else BASELINES[baseline], 36))
        if state.timeline is None or not state.turn:
            return None
        shown = Side(state.timeline, state.turn)
        return sides(baseline, shown, other, self.turn.value(), self.revision.text().strip())

    def choose(self, baseline: Baseline | None, open_source: OpenSource | None = None) -> None:
        self._job.cancel()
        self._chosen, self._workspace = baseline, open_source
        self._other = self.problem = None
        self._state.watch_also("diff", Watched())
        if baseline == "turn" and self._state.timeline:
            self._set_turn(len(self._state.timeline.requests), self._state.turn - 1)
        self._read_other()
        self.changed.emit()

    def choose_source(self, path: str, baseline: Baseline = "source") -> None:
        options = Options(model=self._state.options.model)
        self.choose(baseline, OpenSource(path, self._state.env, options))

    def choose_next_session(self) -> None:
        """It has one turn, which is most like this session's first."""
        if project := self._state.project:
            self._state.select_turn(1)
            self.choose_source(project, "next")

    def choose_file(self) -> None:
        title, start = "Compare with a transcript, snapshot or request", os.path.expanduser("~")
        if path := QFileDialog.getOpenFileName(self, title, start)[0]:
            self.choose_source(path)

    def choose_revision(self) -> None:
        if open_source := self._state.open_source:
            self.revision.setText(self.revision.text().strip() or "HEAD")
            self.choose("revision", at_revision(open_source, self.revision.text()))

    def _reset(self) -> None:
        self.choose(None)

    def _follow_model(self) -> None:
        """A model chosen for the window holds for both sides."""
        other, model = self._workspace, self._state.options.model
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
            self._fail(InputError("it holds no answered request yet", other.path))
            return
        if self._other is None and self._state.timeline and self._state.turn:
            self._set_turn(len(other.requests), counterpart(other, self._state.timeline))
        self._other, self.problem = other, None
        self._state.watch_also("diff", other.watched)
        self.changed.emit()

    def _fail(self, problem: InputError) -> None:
        self._other, self.problem = None, problem
        self.changed.emit()

    def _fill_menu(self) -> None:
        state, menu = self._state, self.menu
        if (timeline := state.timeline) is None:
            return
        menu.clear()
        for stale in menu.findChildren(QMenu):
            stale.deleteLater()
        if len(timeline.requests) > 1:
            menu.addAction(BASELINES["before"], partial(self.choose, "before"))
            menu.addAction(BASELINES["turn"], partial(self.choose, "turn"))
        if timeline.kind in ("project", "registry") or usual_baseline(timeline, None) == "edit":
            menu.addAction(BASELINES["edit"], partial(self.choose, "edit"))
        if timeline.kind in ("project", "registry"):
            menu.addAction(BASELINES["revision"], self.choose_revision)
        if timeline.kind != "project" and state.project:
            menu.addAction(BASELINES["next"], self.choose_next_session)
        menu.addSeparator()
        if others := [s for s in state.sessions if s.transcript != timeline.path and s.turns]:
            sessions = menu.addMenu("A recorded session")
            for session in others[:_MOST_SESSIONS]:
                caption = f"{literal(session.title, 60)}\t{format_time(session.started)}"
                sessions.addAction(caption, partial(self.choose_source, session.transcript))
        menu.addAction(BASELINES["source"], self.choose_file)
