"""The rules that differ between versions of Claude Code, in one table."""

import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from inspector.model.parts import DIALOGUE_KINDS, EditEffect, Label, Tier

MEASURED_VERSION = "2.1.358"


class Rules(Struct, frozen=True, kw_only=True):
    """How a range of versions behaves. The defaults are those of `MEASURED_VERSION`."""

    # Which files load. `WITHOUT_RULE` says what happens otherwise.
    reads_agents_md: bool = True
    deny_drops_files: bool = True
    cuts_on_demand: bool = True
    trims_import_punctuation: bool = True
    sends_start_files_once: bool = True
    checks_linked_claude_folder: bool = True
    skips_unused_config_folder: bool = True
    bare_ignores_added_folders: bool = True
    skips_worktree_copies: bool = True
    other_differences: str = ""  # known ways of loading that the loader does not follow

    appends_edits: bool = True  # an edited file is appended to a running session's messages
    safe_dry_run: bool = True  # no settings file can send a dry run to a paid endpoint
    tool_search_behind_base_url: bool = True


WITHOUT_RULE = {
    "reads_agents_md": "AGENTS.md is not read",
    "deny_drops_files": "deny rules do not block instruction files",
    "cuts_on_demand": "a long file that loads on demand is not cut",
    "trims_import_punctuation": "punctuation after an import's path breaks the import",
    "sends_start_files_once": "a read can send a file again that was sent at the start",
    "checks_linked_claude_folder": "the rules in a linked .claude folder need no approval",
    "skips_unused_config_folder": (
        "~/.claude is read as a project's folder even if CLAUDE_CONFIG_DIR points elsewhere"
    ),
    "bare_ignores_added_folders": "--bare with --add-dir loads everything but memory",
    "skips_worktree_copies": "a read in .claude/worktrees also loads that worktree's top files",
}
_LIKE_150 = (
    "2.1.150 also missed front matter after a byte-order mark, let links leave the working "
    "directory, and had no limit on a file's size"
)
# The versions on which the rules in `WITHOUT_RULE` were measured, oldest first.
_LOADING_MEASURED = ("2.1.280", "2.1.281", "2.1.300", "2.1.321", "2.1.340", MEASURED_VERSION)
# Newest first. Each row holds what is different before that version, on top of the rows above.
_BEFORE: dict[str, dict[str, Any]] = {
    MEASURED_VERSION: {"tool_search_behind_base_url": False},
    "2.1.341": {"skips_unused_config_folder": False},
    "2.1.322": {"trims_import_punctuation": False},
    "2.1.301": {"cuts_on_demand": False},
    "2.1.282": {
        "deny_drops_files": False,
        "checks_linked_claude_folder": False,
        "bare_ignores_added_folders": False,
        "skips_worktree_copies": False,
    },
    "2.1.281": {"reads_agents_md": False, "sends_start_files_once": False},
    "2.1.280": {"other_differences": _LIKE_150},
    "2.1.268": {"appends_edits": False},
    "2.1.267": {"safe_dry_run": False},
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


def last_measured_without(rule: str, version: str | None) -> str | None:
    """An older version that lacks a rule, if no measurement shows that this one has it."""
    number = version_number(version or "")
    older = [known for known in _LOADING_MEASURED if version_number(known) <= number]
    return older[-1] if older and not getattr(rules_for(older[-1]), rule) else None


def oldest_with(rule: str) -> str:
    """The first version in which a rule is as it is now."""
    return next(version for version, differences in _BEFORE.items() if rule in differences)


def edit_effect(label: Label, tier: Tier, version: str | None) -> EditEffect:
    """How an edit to a layer reaches a session that is already running."""
    in_conversation = label.kind in (*DIALOGUE_KINDS, "media", "summary")
    if tier == "tools" or in_conversation or not rules_for(version).appends_edits:
        return "rewritten"
    return "frozen" if tier == "system" else "appended"
