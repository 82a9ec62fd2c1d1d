"""How an edit reaches a Claude Code session that is already running."""

from typing import Literal

from inspector.clients.claude_code.locations import version_number
from inspector.model.parts import Label, Tier

# "appended": the old text stays and a note follows, so nothing cached is lost.
# "frozen": the session keeps the old text until it is compacted.
EditEffect = Literal["appended", "frozen", "rewritten"]

_APPENDS_SINCE = (2, 1, 268)
_CONVERSATION = ("message", "thinking", "tool-call", "tool-result", "media", "summary")


def edit_effect(label: Label, tier: Tier, client_version: str | None) -> EditEffect:
    """An unknown version is taken for the current one."""
    numbers = version_number(client_version or "")
    if tier == "tools" or label.kind in _CONVERSATION or () < numbers < _APPENDS_SINCE:
        return "rewritten"
    return "frozen" if tier == "system" else "appended"
