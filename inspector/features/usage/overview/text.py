"""The sentences of the Overview's list of problems."""

from inspector.clients.base import Terms
from inspector.util.formatting import pluralize

CHECKING = "Checking the instruction files and extensions…"


def heading(count: int, dismissed: int, terms: Terms) -> str:
    if not count:
        return "No other problems found" if dismissed else "No problems found"
    verb = "is" if count == 1 else "are"
    return f"{pluralize(count, 'thing')} {verb} not reaching {terms.agent}, or not working"


def more(hidden: int, notes: int, dismissed: int) -> str:
    """The caption of the link that shows the rest of the list."""
    parts = [
        f"{hidden:,} more" * bool(hidden),
        pluralize(notes, "note") * bool(notes),
        f"{dismissed:,} dismissed" * bool(dismissed),
    ]
    *first, last = filter(None, parts)
    return f"Show {', '.join(first)} and {last}" if first else f"Show {last}"


def fix_safe(count: int) -> str:
    return f"Fix the {count:,} safe ones…"
