"""Claude Code's `DryRunner`: plan a dry run, perform it, and compare it with the prediction."""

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
    client_version,
    top_of_project,
)
from inspector.clients.claude_code.transcript.source import TranscriptSource
from inspector.diff.first_difference import same_model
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
from inspector.model.sessions import RecordedSession
from inspector.model.timeline import DRY_RUN, Progress, Timeline, no_progress
from inspector.providers.anthropic.cache.resuming import predict_resume


def prepare(folder: str, env: Environment, options: Options, choices: DryRunOptions) -> DryRunPlan:
    """Plan a dry run.

    Runs nothing. Raises InputError, with the reason, where a dry run is ruled out.
    """
    if env.root and not env.variables:
        raise InputError("a dry run does not work on the demo's made-up data; open a real project")
    return make_plan(folder, env, replace(options, reads=()), choices)


def installed_version(plan: DryRunPlan, progress: Progress = no_progress) -> str:
    return client_version(plan, progress)


def perform(
    plan: DryRunPlan, version: str, progress: Progress = no_progress, *, borrow: bool = False
) -> DryRun:
    """Run it, and compare its request with the prediction.

    With `borrow`, a session's MCP and hook layers stand in for those that were left out.
    """
    before = top_of_project(plan)
    request = ask_client(plan, version, progress)
    timeline = Timeline(
        kind=DRY_RUN,
        path=plan.cwd,
        title="",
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
        timeline = replace(timeline, subscription=plan.session.subscription)
        return replace(result, resume_prediction=resume_prediction, timeline=timeline)
    return _against_prediction(result, request, borrow)


def _against_prediction(result: DryRun, request: Request, borrow: bool) -> DryRun:
    plan = result.plan
    options = replace(plan.options, client_version=request.client_version)
    prediction = ProjectSource(plan.cwd, plan.env, options).read()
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
    plan: DryRunPlan, session: RecordedSession, request: Request, progress: Progress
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


def side_effects(plan: DryRunPlan) -> list[str]:
    choices = plan.choices
    allowed = " and ".join(
        name for name, on in (("hooks", choices.hooks), ("MCP servers", choices.mcp)) if on
    )
    return [
        f"Your own and the project's {allowed} will run, and can change files and use the network."
        if allowed
        else "No session is kept, and nothing in the project changes.",
        "Hooks that an administrator has set still run.",
        "Claude Code may write to its own folders: plugins, telemetry, memory and .claude.json.",
    ]


def differences(plan: DryRunPlan) -> list[str]:
    """How a dry run differs from an interactive start."""
    choices = plan.choices
    parts = (("MCP tools", choices.mcp), ("hook output", choices.hooks), ("sandbox rules", False))
    *others, last = (name for name, on in parts if not on)
    said = [f"It leaves out {', '.join(others)}{' and ' * bool(others)}{last}."]
    if not plan.session:
        said.append(
            "It lacks the tools that need a person, such as AskUserQuestion, and its system "
            "prompt differs slightly."
        )
    said.append("It has an API key's defaults, such as a five-minute cache, and the prompt “hi”.")
    return said
