"""The rules that differ between versions of Claude Code, in one table."""

import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.parts import DIALOGUE_KINDS, EditEffect, Label, Tier

MEASURED_VERSION = "2.1.358"


class Rules(Struct, frozen=True, kw_only=True):
    """How a range of versions behaves. The defaults are those of `MEASURED_VERSION`."""

    loading_differences: str = ""  # how a measured version of this range loads other files
    appends_edits: bool = True  # an edited file is appended to a running session's messages
    safe_dry_run: bool = True  # no settings file can send a dry run to a paid endpoint
    tool_search_behind_base_url: bool = True


_LOADS_LIKE_280 = (
    "2.1.280 read no AGENTS.md, cut nothing on demand, failed on punctuation after an import"
)
_LOADS_LIKE_150 = (
    "2.1.150 read no AGENTS.md, let links leave the start folder, missed front matter after "
    "a byte-order mark"
)
# Newest first. Each row holds what is different before that version, on top of the rows above.
_BEFORE: dict[str, dict[str, Any]] = {
    MEASURED_VERSION: {"tool_search_behind_base_url": False},
    "2.1.281": {"loading_differences": _LOADS_LIKE_280},
    "2.1.268": {"appends_edits": False},
    "2.1.267": {"safe_dry_run": False},
    "2.1.151": {"loading_differences": _LOADS_LIKE_150},
}


def version_number(version: str) -> tuple[int, ...]:
    """A version as numbers, for comparing client versions."""
    return tuple(int(number) for number in re.findall(r"\d{1,9}", version)[:3])


def rules_for(version: str | None) -> Rules:
    """The rules of a version. An unknown one is taken for the measured one."""
    number, rules = version_number(version or ""), Rules()
    for since, differences in _BEFORE.items():
        if () < number < version_number(since):
            rules = replace(rules, **differences)
    return rules


def oldest_with(rule: str) -> str:
    """The first version in which a rule is as it is now."""
    return next(version for version, differences in _BEFORE.items() if rule in differences)


def edit_effect(label: Label, tier: Tier, version: str | None) -> EditEffect:
    """How an edit to a layer reaches a session that is already running."""
    in_conversation = label.kind in (*DIALOGUE_KINDS, "media", "summary")
    if tier == "tools" or in_conversation or not rules_for(version).appends_edits:
        return "rewritten"
    return "frozen" if tier == "system" else "appended"


def version_notice(version: str | None) -> str | None:
    """A warning if this version is known to load other files than the rules predict."""
    if not (differences := rules_for(version).loading_differences):
        return None
    return (
        f"The session ran on Claude Code {version}, but these rules are those of "
        f"{MEASURED_VERSION}. Among other differences, {differences} and let deny "
        "rules drop nothing. Update the client, or trust the session's record."
    )
