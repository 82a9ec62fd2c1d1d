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
from inspector.model.dry_run import (
    Disagreement,
    DryRun,
    DryRunOptions,
    DryRunPlan,
    ResumePrediction,
)
from inspector.model.environment import Environment, Options
from inspector.model.errors import InputError
from inspector.model.request import Request
from inspector.model.timeline import Progress, Session, Timeline, no_progress
from inspector.providers.anthropic.cache.resuming import predict_resume


def prepare(folder: str, env: Environment, options: Options, choices: DryRunOptions) -> DryRunPlan:
    """Runs nothing. Raises InputError, with the reason, where a dry run is ruled out."""
    if env.root and not env.variables:
        raise InputError("the demo is made up, so there is no client to ask; open a project")
    return make_plan(folder, env, replace(options, reads=()), choices)


def perform(
    plan: DryRunPlan, version: str, progress: Progress = no_progress, *, borrow: bool = False
) -> DryRun:
    """With `borrow`, a session's MCP and hook layers stand in for those that were left out."""
    before = top_of_project(plan)
    request = ask_client(plan, version, progress)
    timeline = Timeline(
        kind="probe",
        path=plan.cwd,
        title=wording.title(plan),
        requests=(request,),
        cwd=plan.cwd,
    )
    result = DryRun(
        plan=plan,
        client_version=version,
        timeline=timeline,
        new_files=tuple(sorted(top_of_project(plan) - before)),
    )
    if plan.session:
        resume_prediction = _predict_resume(plan, plan.session, request, progress)
        result = replace(
            result,
            resume_prediction=resume_prediction,
            timeline=replace(timeline, subscription=plan.session.subscription),
        )
    else:
        result = _against_prediction(result, request, borrow)
    return replace(result, timeline=replace(result.timeline, notices=wording.notices(result)))


def _against_prediction(result: DryRun, request: Request, borrow: bool) -> DryRun:
    plan = result.plan
    prediction = ProjectSource(plan.cwd, plan.env, plan.options).read()
    predicted, load_result = prediction.turn(), prediction.load_result
    disagreements = list(file_disagreements(load_result.start if load_result else (), request))
    if not same_model(predicted.model, request.model):
        disagreements.append(
            Disagreement(kind="model", predicted=predicted.model, sent=request.model)
        )
    timeline = replace(
        result.timeline,
        requests=(with_borrowed(request, predicted, plan.choices) if borrow else request,),
        subscription=prediction.subscription,
        load_result=load_result,
        watched=prediction.watched,
    )
    return replace(result, timeline=timeline, disagreements=tuple(disagreements))


def _predict_resume(
    plan: DryRunPlan, session: Session, request: Request, progress: Progress
) -> ResumePrediction:
    last = TranscriptSource(session.transcript).read(progress).turn()
    assumes_mcp = has_mcp_tools(last) and not plan.choices.mcp
    doubts = {
        "model": session.subscription and not plan.named_model,
        "tools": session.interactive or assumes_mcp,
        "system": session.interactive or assumes_mcp,
        "messages": assumes_mcp or last.provenance != "recorded",
    }
    doubtful = [tier for tier, doubt in doubts.items() if doubt]
    resume_prediction = predict_resume(last, as_if_direct(request, last, plan.choices), doubtful)
    return replace(resume_prediction, assumes_mcp=assumes_mcp)
