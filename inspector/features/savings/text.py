"""The sentences about what could be cut."""

from collections.abc import Sequence

from inspector.clients.base import Terms
from inspector.features.savings.evidence import FEWEST_SESSIONS
from inspector.features.savings.saving import Kind, Saving, Savings
from inspector.features.usage.period import Period
from inspector.features.usage.text import period_name
from inspector.model.extensions import KIND_NAMES, Extension
from inspector.util.formatting import pluralize

TOOL_SEARCH_CONSEQUENCE = (
    "Tools are then sent by name, and loaded when the model asks for them. A gateway that does "
    "not support tool search will refuse the requests."
)
_TITLES: dict[Kind, str] = {
    "mcp-server": "MCP server {}",
    "skill": "Skill {}",
    "command": "Command {}",
    "agent": "Subagent {}",
    "duplicate": "Repeated text in {}",
    "rule": "Rule {}",
    "tool-search": "Tool search is off",
}
# The caption of the button that previews the fix.
_ACTIONS: dict[Kind, str] = {
    "skill": "Hide…",
    "command": "Hide…",
    "duplicate": "Remove…",
    "rule": "Scope…",
    "tool-search": "Turn on…",
}


def title(saving: Saving) -> str:
    return saving.name if saving.is_group else _TITLES[saving.kind].format(saving.name)


def action(saving: Saving) -> str:
    return "Review…" if saving.is_group else _ACTIONS.get(saving.kind, "Turn off…")


def group_name(extensions: Sequence[Extension]) -> str:
    kinds = sorted({KIND_NAMES[one.kind] + "s" for one in extensions}, reverse=True)
    return f"{len(extensions):,} {' and '.join(kinds)}"


def evidence(saving: Saving) -> str:
    """Why it could go, in a few words."""
    sessions = pluralize(saving.sessions, "session")
    match saving.kind:
        case "mcp-server":
            return f"Never called in {sessions}"
        case "duplicate" if saving.detail == saving.name:
            return "Appears twice in that file"
        case "duplicate":
            return f"Also in {saving.detail}"
        case "rule":
            return "Always sent, though meant to be scoped"
        case "tool-search":
            return f"Every tool was sent in full in {sessions}"
    return f"Listed, but never used in {sessions}"


def explanation(saving: Saving) -> str:
    said = f"{evidence(saving)}."
    if saving.kind == "rule":
        return f"{said} {saving.detail}"
    if saving.kind == "tool-search":
        return f"{said} {saving.detail} switches tool search off."
    if saving.uses == 0 and not saving.fixes:
        return f"{said} No setting here turns it off alone; remove it where it is defined."
    return said


def summary(savings: Savings, period: Period) -> str:
    """`period` is that of the evidence."""
    start, about = savings.start_tokens, "about " * savings.start_is_estimated
    said = []
    if start is not None and savings.start_caveats:
        said.append(f"The next session's layers add up to {about}{pluralize(start, 'token')}.")
        said += savings.start_caveats
    elif start is not None:
        said.append(f"The next session should start at {about}{pluralize(start, 'token')}.")
    if savings.items:
        which = "These cuts" if savings.items[1:] else "This cut"
        if savings.total_tokens < sum(one.tokens for one in savings.items):
            which = "These cuts overlap, and together"
        said.append(f"{which} would take {savings.total_tokens:,} off each request.")
    if savings.unchecked:
        said.append(f"Servers, skills and subagents are not checked for {savings.client}.")
    elif savings.sessions < FEWEST_SESSIONS:
        count = pluralize(savings.sessions, "session") if savings.sessions else "none"
        said.append(
            f"It takes {FEWEST_SESSIONS} {savings.client} sessions to tell which servers, skills "
            f"and subagents go unused, and there {'was' if savings.sessions == 1 else 'were'} "
            f"{count} {period_name(period)}."
        )
    elif not savings.items:
        said.append(f"Nothing to cut was found in {pluralize(savings.sessions, 'session')}.")
    return " ".join(said)


def turn_off_title(extensions: Sequence[Extension]) -> str:
    first = extensions[0]
    what = (
        group_name(extensions) if extensions[1:] else f"the {KIND_NAMES[first.kind]} {first.name}"
    )
    return (
        f"Hide {what} from the model" if first.kind in ("skill", "command") else f"Turn off {what}"
    )


def turn_off_consequence(extensions: Sequence[Extension], terms: Terms) -> str:
    if extensions[0].kind in ("skill", "command"):
        return (
            f"In this project, {terms.agent} no longer picks a hidden skill or command by itself. "
            "You can still run it by typing / and its name."
        )
    them = "them" if extensions[1:] else "it"
    return f"{terms.agent} can no longer use {them} in this project. Other projects keep {them}."


def only_copy(file: str, headings: Sequence[str], kept_headings: Sequence[str]) -> str:
    """The same list can be a ban under one heading and a permission under another."""
    said = f"The text is then sent only through {file}, so anyone without that file loses it."
    for lost, kept in zip(headings, kept_headings, strict=True):
        if lost and lost.casefold() != kept.casefold():
            there = f"“{kept}”" if kept else "no heading"
            return (
                f"{said} Here it is under “{lost}” and there under {there}, so check that it "
                "means the same."
            )
    return said
