"""The words for where some spending went."""

import os

from inspector.clients import client_by_id
from inspector.features.cost.session_text import compact
from inspector.features.usage.causes import CostCause
from inspector.model.cache_report import MissCause as MissCause
from inspector.util.formatting import duration, one_line, pluralize

METHOD = (
    "Misses, output and subagents come from the recorded usage. The rest is an estimate, from "
    "the size of each item and the number of turns that included it."
)
NO_PRICE = "Without a price for the model, the cost cannot be divided up."
_MISSES: dict[MissCause, str] = {
    "change": "after the prompt or model changed",
    "compaction": "after compaction",
    "settings": "after a setting changed",
    "expiry": "after the cache expired",
    "below-minimum": "because the prompt was too short to cache",
    "lookback": "because one turn added too many blocks",
    "not-caching": "because nothing was being cached",
    "unknown": "of unknown cause",
}
_TOPICS = {
    "prompts": "your messages",
    "replies": "earlier replies and thinking",
    "summary": "the summary from compaction",
}
_LONGEST_SUBJECT = 48


def describe(cause: CostCause, with_session: bool) -> str:
    said = _words(cause)
    if with_session and cause.session:
        return f"{one_line(cause.session, 32).rstrip('.:')}: {said}"
    # A name, such as a file's, keeps its letter case.
    named = cause.topic and cause.topic.subject and not said.startswith("the ")
    return said if named else said[:1].upper() + said[1:]


def _words(cause: CostCause) -> str:
    match cause.kind:
        case "misses":
            return f"{pluralize(cause.count, 'cache miss', 'cache misses')} {_why_missed(cause)}"
        case "subagents":
            return pluralize(cause.count, "subagent") if cause.count else "subagents"
        case "carried":
            return _carried(cause)
        case "start":
            return f"system prompt, tools and instructions, sent {_times(cause.turns)}"
        case "output":
            return f"{compact(cause.tokens)} tokens of output"
        case "passes":
            runs = pluralize(cause.count, "extra model run")
            return f"{runs} inside the API, such as an advisor's"
    return "everything else"


def _why_missed(cause: CostCause) -> str:
    if cause.miss == "expiry" and cause.shortest_pause:
        pause = duration(cause.shortest_pause)
        return (
            f"after a pause of {pause}" if cause.count == 1 else f"after pauses of {pause} or more"
        )
    return _MISSES[cause.miss or "unknown"]


def _carried(cause: CostCause) -> str:
    assert cause.topic
    kind, tool, subject = cause.topic
    held = f"sent {_times(cause.turns)}"
    if kind != "tool":
        return f"{_TOPICS.get(kind) or one_line(os.path.basename(subject))}, {held}"
    subject, repeated = one_line(subject, _LONGEST_SUBJECT), cause.count > 1
    match client_by_id(cause.client).tool_kinds.get(tool) if subject else None:
        case "read":
            return f"{subject}, read {_times(cause.count)}" if repeated else f"{subject}, {held}"
        case "command":
            runs = f" ({cause.count:,} runs)" * repeated
            return f"the output of {subject}{runs}, {held}"
    calls = pluralize(cause.count, "call") if repeated else "the call"
    return f"{calls} of {one_line(f'{tool} {subject}')}, {held}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
