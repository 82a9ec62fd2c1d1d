"""The sentences of the Overview's list of problems."""

from datetime import datetime

from inspector.clients.base import Terms
from inspector.model.extensions import Extension
from inspector.util.formatting import format_time, pluralize

CHECKING = "Checking the instruction files and extensions…"
SCRIPT_CHANGED = "Its script has changed since, so it may work now."


def heading(count: int, notes: int, dismissed: int, terms: Terms) -> str:
    if notes and not count:
        return f"Only minor problems found for {terms.name}"
    if not count:
        return f"No {'other ' * bool(dismissed)}problems found for {terms.name}"
    verb = "is" if count == 1 else "are"
    return f"{pluralize(count, 'thing')} {verb} not reaching {terms.agent}, or not working"


def more(hidden: int, notes: int, dismissed: int) -> str:
    """The caption of the link that shows the rest of the list."""
    parts = [
        f"{hidden:,} more" * bool(hidden),
        pluralize(notes, "minor problem") * bool(notes),
        f"{dismissed:,} dismissed" * bool(dismissed),
    ]
    *first, last = filter(None, parts)
    return f"Show {', '.join(first)} and {last}" if first else f"Show {last}"


def extension_place(extension: Extension) -> str:
    return f"{extension.name} hook" if extension.kind == "hook" else f"MCP server {extension.name}"


def how_often(sessions: int, latest: datetime | None) -> str:
    return f"Seen in {pluralize(sessions, 'session')}, the latest {format_time(latest)}."


def fix_safe(count: int) -> str:
    return f"Fix the {count:,} safe ones…"
