"""A dry run from start to end: plan it, ask the client, and hold its answer against ours."""

from msgspec.structs import replace

from inspector.clients.claude_code.next_session import ProjectSource
from inspector.clients.claude_code.probe.adjustments import (
    as_if_direct,
    has_mcp_tools,
    with_borrowed,
)
from inspector.clients.claude_code.probe.disagreements import file_disagreements
from inspector.clients.claude_code.probe.planning import make_plan
from inspector.clients.claude_code.probe.run_client import (
    ask_client,
    top_of_project,
)
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.diff.first_difference import same_model
from inspector.features.probe import text as wording
from inspector.model.dry_run import Disagreement, DryRun, DryRunOptions, Outlook, Plan
from inspector.model.environment import Host, Options
from inspector.model.errors import InputError
from inspector.model.request import Snapshot
from inspector.model.timeline import Progress, Session, Timeline, no_progress
from inspector.providers.anthropic.cache.resuming import resume_outlook


def prepare(folder: str, host: Host, options: Options, choices: DryRunOptions) -> Plan:
    """Runs nothing. Raises InputError, with the reason, where a dry run is ruled out."""
    if host.root and not host.env:
        raise InputError("the demo is made up, so there is no client to ask; open a project")
    return make_plan(folder, host, replace(options, reads=()), choices)


def perform(
    plan: Plan, version: str, progress: Progress = no_progress, *, borrow: bool = False
) -> DryRun:
    """With `borrow`, a session's MCP and hook layers stand in for those that were left out."""
    before = top_of_project(plan)
    request = ask_client(plan, version, progress)
    timeline = Timeline(
        kind="probe",
        path=plan.cwd,
        title=wording.title(plan),
        snapshots=(request,),
        cwd=plan.cwd,
    )
    result = DryRun(
        plan=plan,
        client_version=version,
        timeline=timeline,
        new_files=tuple(sorted(top_of_project(plan) - before)),
    )
    if plan.session:
        outlook = _outlook(plan, plan.session, request, progress)
        result = replace(
            result, outlook=outlook, timeline=replace(timeline, login=plan.session.login)
        )
    else:
        result = _against_prediction(result, request, borrow)
    return replace(result, timeline=replace(result.timeline, notices=wording.notices(result)))


def _against_prediction(result: DryRun, request: Snapshot, borrow: bool) -> DryRun:
    plan = result.plan
    prediction = ProjectSource(plan.cwd, plan.host, plan.options).read()
    predicted, trace = prediction.turn(), prediction.trace
    disagreements = list(file_disagreements(trace.start if trace else (), request))
    if not same_model(predicted.model, request.model):
        disagreements.append(
            Disagreement(kind="model", predicted=predicted.model, sent=request.model)
        )
    timeline = replace(
        result.timeline,
        snapshots=(with_borrowed(request, predicted, plan.choices) if borrow else request,),
        login=prediction.login,
        trace=trace,
        watched=prediction.watched,
    )
    return replace(result, timeline=timeline, disagreements=tuple(disagreements))


def _outlook(plan: Plan, session: Session, request: Snapshot, progress: Progress) -> Outlook:
    last = TranscriptSource(session.transcript).read(progress).turn()
    assumes_mcp = has_mcp_tools(last) and not plan.choices.mcp
    doubts = {
        "model": session.login and not plan.named_model,
        "tools": session.interactive or assumes_mcp,
        "system": session.interactive or assumes_mcp,
        "messages": assumes_mcp or last.provenance != "recorded",
    }
    doubtful = [tier for tier, doubt in doubts.items() if doubt]
    outlook = resume_outlook(last, as_if_direct(request, last, plan.choices), doubtful)
    return replace(outlook, assumes_mcp=assumes_mcp)
