"""The sentences shown before a dry run, and of its result."""

import shlex
from typing import NamedTuple

from inspector.clients import client_by_id
from inspector.diff.text import what_changed
from inspector.model.difference import Difference
from inspector.model.dry_run import Disagreement, DryRun, DryRunPlan, ResumePrediction
from inspector.providers.catalogue import find_model
from inspector.util.formatting import escape_controls, format_time, one_line, pluralize, short_path

PURPOSE = (
    "Starts Claude Code with a dummy API key, points it at a local server, and captures the "
    "request that it builds. No model is called and nothing is billed."
)
TRUST = "Continue only if you trust this folder."
WHY_TRUST = "Claude Code skips its trust prompt, applies the folder's settings and runs git in it."
DECLINED = "A dry run is not possible here"
FAILED = "The dry run gave no request"
CLIENT_IS_RIGHT = "The layers now show what it really sends."
_MOST_IN_NOTICE = 3
_QUOTE = 80


class DryRunSummary(NamedTuple):
    """The result of a dry run in sentences."""

    headline: str
    details: tuple[str, ...]


def title(plan: DryRunPlan) -> str:
    return (
        f"Resuming “{plan.session.title[:60]}” (dry run)"
        if plan.session
        else "Next session (dry run)"
    )


def client_name(plan: DryRunPlan) -> str:
    return client_by_id(plan.options.client).terms.name


def command(plan: DryRunPlan) -> str:
    return escape_controls(shlex.join([plan.client, *plan.arguments]))


def setting(plan: DryRunPlan) -> str:
    """What goes with the command."""
    return f"in {_path(plan.cwd, plan)}, with variables that point it at the local server"


def answer(result: DryRun) -> DryRunSummary:
    plan = result.plan
    if result.resume_prediction:
        return _resuming(result.resume_prediction, plan)
    if not result.disagreements:
        load_result = result.timeline.load_result
        count = len(load_result.start) if load_result else 0
        files = {0: "no instruction file", 1: "the one instruction file"}.get(count)
        sent = f"It sends {files or f'all {count:,} instruction files'}, exactly as predicted."
        return DryRunSummary(
            f"{client_name(plan)} {result.client_version} agrees with the prediction.", (sent,)
        )
    ways = pluralize(len(result.disagreements), "way")
    return DryRunSummary(
        f"{client_name(plan)} {result.client_version} differs from the prediction in {ways}.",
        tuple(disagreement(item, plan) for item in result.disagreements),
    )


def disagreement(item: Disagreement, plan: DryRunPlan) -> str:
    file = _path(item.file, plan)
    match item.kind:
        case "not-sent":
            return f"{file} was predicted, but {client_name(plan)} does not send it."
        case "not-predicted":
            return f"{client_name(plan)} sends {file}, which was not predicted."
        case "order":
            return (
                f"{client_name(plan)} sends {file} before {_path(item.predicted, plan)}, not "
                "after it."
            )
        case "text":
            return (
                f"{file} differs from line {item.line} of the text as sent: {client_name(plan)} "
                f"has {_line(item.sent)} where the prediction has {_line(item.predicted)}."
            )
    ours, theirs = (one_line(find_model(m or "").name, 60) for m in (item.predicted, item.sent))
    why = (
        ""
        if plan.named_model
        else " No setting names a model, so that is its default with an API key."
    )
    return f"{client_name(plan)} chooses {theirs}, where {ours} was predicted.{why}"


def _path(path: str | None, plan: DryRunPlan) -> str:
    return one_line(short_path(path or "", plan.env.home, plan.cwd))


def _line(text: str | None) -> str:
    if text is None:
        return "nothing more"
    return f"“{escape_controls(text[:_QUOTE])}{'…' * (len(text) > _QUOTE)}”"


def _resuming(prediction: ResumePrediction, plan: DryRunPlan) -> DryRunSummary:
    headlines = {
        "hit": "Resuming now should hit the cache.",
        "miss": "Resuming now will miss the cache.",
        "unknown": "A dry run cannot tell whether resuming will hit the cache.",
    }
    return DryRunSummary(headlines[prediction.verdict], tuple(_reasons(prediction, plan)))


def _reasons(prediction: ResumePrediction, plan: DryRunPlan) -> list[str]:
    size = f"{prediction.tokens:,} tokens" if prediction.tokens else "prompt"
    until = format_time(prediction.warm_until)
    if prediction.verdict == "hit":
        said = [f"The request keeps the last one's {size}, which stay cached until {until}."]
        mcp = "This assumes that its MCP servers, which were not started, offer the same tools."
        return [*said, mcp] if prediction.assumes_mcp else said
    if prediction.difference:
        return _change(prediction.difference, prediction, plan)
    causes = {
        "expiry": (f"The session's cache expired {until}, so its {size} will be written again."),
        "compaction": (
            f"The session is full, so {client_name(plan)} compacts it first. The summary in this "
            "request is a placeholder."
        ),
        "not-caching": "The session's last request left nothing in the cache.",
        "settings": f"The text is the same, but {' and '.join(prediction.settings)} differs. "
        "Resume with the session's own setting to keep the cache.",
        None: "The transcript does not record enough of the session's last request.",
    }
    return [causes[prediction.cause]]


def _change(difference: Difference, prediction: ResumePrediction, plan: DryRunPlan) -> list[str]:
    sure = prediction.verdict == "miss"
    if difference.models:
        was, now = (one_line(find_model(model).name, 60) for model in difference.models)
        doubt = "" if sure else ", though your login may have another default"
        return [
            f"The session ran on {was}, but {client_name(plan)} now picks {now}{doubt}.",
            f"Resume with --model {one_line(difference.models[0], 80)} to stay on its cache.",
        ]
    mcp = " Allow MCP servers for a more reliable answer." * prediction.assumes_mcp
    doubts = (
        [] if sure else [f"That may come from the way a dry run starts {client_name(plan)}.{mcp}"]
    )
    return [what_changed(difference, plan.env.home, plan.cwd), *doubts]


def new_files(result: DryRun) -> str | None:
    if not result.new_files:
        return None
    names = ", ".join(_path(path, result.plan) for path in result.new_files[:5])
    more = f" and {len(result.new_files) - 5:,} more" if len(result.new_files) > 5 else ""
    return f"These appeared in the project during the dry run: {names}{more}."


def notices(result: DryRun) -> tuple[str, ...]:
    """What stays beside the request for as long as it is shown."""
    headline, details = answer(result)
    more = len(details) - _MOST_IN_NOTICE
    rest = [f"And {more:,} more."] if more > 0 else []
    taken = f"Dry run of {format_time(result.timeline.turn().time)}; later edits are not shown."
    said = (" ".join((headline, *details[:_MOST_IN_NOTICE], *rest)), new_files(result), taken)
    return tuple(filter(None, said))
