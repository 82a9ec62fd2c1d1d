"""Says what a dry run will do, runs it, and tells how it compares with the prediction."""

import textwrap
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from inspector.features.probe import text as wording
from inspector.features.probe.run import dry_runner, perform_dry_run
from inspector.formats.settings import load_settings
from inspector.gui.state.state import State
from inspector.gui.text import failure
from inspector.gui.widgets.action_dialog import ActionDialog, bullets
from inspector.gui.widgets.cards import Banner, clear, column, row, wrap_layout
from inspector.gui.widgets.controls import Segmented
from inspector.gui.widgets.labels import ElidedLabel, TextLabel
from inspector.model.dry_run import DryRun, DryRunOptions, DryRunPlan
from inspector.model.environment import Environment, Options
from inspector.model.errors import AppError
from inspector.model.timeline import Progress

_COMMAND_COLUMNS = 82
_TONES = {"hit": "success", "miss": "warning", "unknown": "info"}


def dry_run(state: State, parent: QWidget) -> None:
    if state.listing.project:
        DryRunDialog(state, state.listing.project, parent).open()


class DryRunDialog(ActionDialog):
    """Explains a dry run, starts it and shows its result."""

    def __init__(self, state: State, project: str, parent: QWidget) -> None:
        super().__init__(parent, "Dry run", 680)
        self._state, self._project = state, project
        self._plan: DryRunPlan | None = None
        session = state.listing.open_session
        self._session_id = session.id if session and not session.agent else None
        self.subject = Segmented(
            "Request", {"next": "Next session", "resume": "Resume this session"}
        )
        self.subject.set_value("resume" if self._session_id else "next")
        self.hooks = QCheckBox("Let hooks run")
        self.mcp = QCheckBox("Let MCP servers start")
        self._facts = column()
        self._result = column()
        choices = row(self.subject, self.hooks, self.mcp, None, spacing=18)
        purpose = TextLabel(wording.PURPOSE, "muted", wrap=True)
        self._before = wrap_layout(column(purpose, choices, self._facts, spacing=14))
        self.body.addWidget(self._before)
        self.body.addLayout(self._result)
        self.subject.setVisible(self._session_id is not None)
        self.go.setText("Start the dry run")
        for changed in (self.subject.changed, self.hooks.toggled, self.mcp.toggled):
            changed.connect(self._make_plan)
        self._make_plan()
        self.fit()

    def _make_plan(self) -> None:
        choices = DryRunOptions(
            resume=self._session_id if self.subject.value == "resume" else None,
            hooks=self.hooks.isChecked(),
            mcp=self.mcp.isChecked(),
        )
        self._plan = None
        state = self._state
        self.start(
            "",
            partial(_plan, self._project, state.source.env, state.source.options, choices),
            self._explain,
        )

    def _explain(self, plan: DryRunPlan) -> None:
        self._plan = plan
        clear(self._facts)
        lists = {
            "Side effects": dry_runner(plan.options).side_effects(plan),
            "Differences from an interactive session": dry_runner(plan.options).differences(plan),
        }
        sides = (
            (column(TextLabel(title, "strong"), bullets(lines), None, spacing=6), 1)
            for title, lines in lists.items()
        )
        command = column(TextLabel("What will run", "strong"), _command(plan), spacing=6)
        self._facts.addWidget(
            facts := wrap_layout(column(command, row(*sides, spacing=24), spacing=14))
        )
        facts.show()
        self.outcome.show_message(wording.TRUST, wording.WHY_TRUST, "warning")
        self.go.setEnabled(True)

    def proceed(self) -> None:
        if self._plan:
            self._before.setEnabled(False)
            self.start("Waiting for the request", partial(_perform, self._plan), self._answered)

    def fail(self, error: AppError) -> None:
        self._before.setEnabled(True)
        if self._plan:
            self.go.setText("Try again")
            self.go.setEnabled(True)
        else:
            clear(self._facts)
        title = wording.FAILED if self._plan else wording.DECLINED
        self.outcome.show_message(title, failure(error, self._state.source.env.home), "danger")

    def _answered(self, result: DryRun) -> None:
        self._state.source.open_timeline(result.timeline)
        self._state.selection.show_view("layers")
        self._before.hide()
        self._result.addWidget(verdict := _verdict(result))
        verdict.show()
        if appeared := wording.new_files(result):
            self.outcome.show_message("", appeared, "warning")
        self.go.hide()
        self.cancel.setText("Show the request")
        self.cancel.setDefault(True)


def _plan(
    project: str, env: Environment, options: Options, choices: DryRunOptions, _: Progress
) -> DryRunPlan:
    return dry_runner(options).prepare(
        project, env, options, replace(choices, client=load_settings().client_path)
    )


def _perform(plan: DryRunPlan, progress: Progress) -> DryRun:
    return perform_dry_run(
        plan, dry_runner(plan.options).installed_version(plan, progress), progress, borrow=True
    )


def _command(plan: DryRunPlan) -> QFrame:
    folder = ElidedLabel(wording.setting(plan), "small")
    # Not for copying: without the variables that go with it, this command would call a model.
    lines = textwrap.fill(wording.command(plan), _COMMAND_COLUMNS, break_on_hyphens=False)
    well = QFrame()
    well.setObjectName("well")
    well.setLayout(column(TextLabel(lines, "mono", wrap=True), folder, margins=10, spacing=6))
    return well


def _verdict(result: DryRun) -> QWidget:
    headline, details = wording.answer(result)
    banner = Banner()
    lines = column(banner, spacing=14)
    shown = wrap_layout(lines)  # before the banner shows, or it would be a window of its own
    if result.disagreements:
        banner.show_message(headline, wording.CLIENT_IS_RIGHT, "warning")
        lines.addLayout(bullets(details))
    else:
        tone = _TONES[result.resume_prediction.verdict] if result.resume_prediction else "success"
        banner.show_message(headline, " ".join(details), tone)
    return shown
