"""The lists of skills and subagents that the model is sent, and the budget of the skill list."""

import math
import re
import time
from collections.abc import Sequence

from msgspec.structs import replace

from inspector.clients.claude_code.extensions.setup import Setup
from inspector.clients.claude_code.settings import is_on
from inspector.model.blocks import as_object
from inspector.model.extensions import LISTED, Cause, Extension, ListEntry
from inspector.model.fixes import SetJson
from inspector.providers.catalogue import find_model, first_model
from inspector.util.formatting import display_width

LONGEST_DESCRIPTION = 1536
BUILT_IN_AGENTS = (
    *("claude", "claude-code-guide", "Explore", "general-purpose", "Plan", "statusline-setup"),
)
_BUILT_IN_SKILLS = (
    *("batch", "claude-api", "code-review", "dataviz", "debug", "fewer-permission-prompts", "init"),
    *("keybindings-help", "loop", "review", "run", "schedule", "security-review", "simplify"),
    *("plugin-authoring", "update-config", "verify", "workflow-authoring"),
)
_FRACTION = "skillListingBudgetFraction"
_BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
# The characters that Claude Code's own skills take: in full, over budget, and when turned off.
_BUILT_IN, _BUILT_IN_SHORTENED, _BUILT_IN_OFF = 6448, 6314, 275
_MOST_UNKNOWN = 2
_WEEK = 7 * 24 * 3600 * 1000
_SKILL_ENTRY = re.compile(r"^- (.+?)(?: \([^()\n]*\))?(: .*(?:\n(?!- |<|\n).+)*)?$", re.MULTILINE)
_AGENT_ENTRY = re.compile(r"^- ([^\n]+?)(: (?>.*?\(Tools: )[^\n]*)", re.M | re.S)


def list_entries(text: str, of_agents: bool) -> list[ListEntry]:
    """The entries of a list as it was sent."""
    if of_agents:
        text = text[: text.find("\n", text.rfind("(Tools: ")) + 1 or None]
    found = (_AGENT_ENTRY if of_agents else _SKILL_ENTRY).finditer(text)
    return [ListEntry(entry[1], entry[0], bool(entry[2])) for entry in found]


def built_in_skills(entries: Sequence[ListEntry]) -> Sequence[ListEntry]:
    """The end of a list, where Claude Code's own skills stand. Each version has a few new ones."""
    start, unknown = len(entries), 0
    for index in reversed(range(len(entries))):
        if entries[index].name in _BUILT_IN_SKILLS:
            start, unknown = index, 0
        elif (unknown := unknown + 1) > _MOST_UNKNOWN or ":" in entries[index].name:
            break
    return entries[start:]


def style_entry(name: str, text: str) -> str:
    return f"# Output Style: {name}\n{text.strip()}"


def skill_entry(name: str, alias: str, description: str) -> str:
    label = f"{name} ({alias})" if alias else name
    return f"- {label}: {description}".replace("<", "&lt;").replace(">", "&gt;")


def within_budget(skills: Sequence[Extension], setup: Setup) -> list[Extension]:
    """These skills and commands, without the descriptions for which the list has no room."""
    listed = [one for one in skills if one.state in LISTED]
    budget, fraction = _budget(setup)
    built_in_off = setup.value("disableBundledSkills") is True
    size = sum(display_width(one.entry or "") + 1 for one in listed)
    size += _BUILT_IN_OFF if built_in_off else _BUILT_IN
    if size <= budget:
        return list(skills)
    room = budget - sum(display_width(f"- {one.name}") + 1 for one in listed)
    room -= _BUILT_IN_OFF if built_in_off else _BUILT_IN_SHORTENED
    dropped = set()
    for one in sorted(listed, key=lambda one: -_score(one.name, setup)):
        needed = display_width(one.entry or "") - display_width(f"- {one.name}")
        if needed <= room:
            room -= needed
        elif needed:
            dropped.add(one.id)
    cause = Cause("listing-budget", "variable", f"{size:,} characters, and has room for {budget:,}")
    if fraction and budget:
        enough = min(1.0, math.ceil(size / budget * fraction * 1000) / 1000)
        edit = SetJson(setup.settings_path("local"), (_FRACTION,), enough)
        cause = replace(cause, variant="", instead=str(enough), edits=(edit,))
    return [
        replace(one, state="name-only", cause=cause, entry=f"- {one.name}")
        if one.id in dropped
        else one
        for one in skills
    ]


def _budget(setup: Setup) -> tuple[int, float | None]:
    """The budget in characters, and the share of the context window that gives it, if one does."""
    given = setup.configuration.variable(_BUDGET_VARIABLE)[0].strip()
    if re.fullmatch(r"[1-9][0-9]{0,11}", given):
        return int(given), None
    model = first_model(setup.model)
    is_older = find_model(model).vocabulary == "3.0"
    is_long = model.lower().endswith("[1m]") or not is_older
    if is_on(setup.configuration.variable("CLAUDE_CODE_DISABLE_1M_CONTEXT")[0]):
        is_long = False
    fraction = min(1.0, positive(setup.value(_FRACTION)) or 0.01)
    characters = (1_000_000 if is_long else 200_000) * (4 if is_older else 3)
    return round(characters * fraction), fraction


def _score(name: str, setup: Setup) -> float:
    """How much a skill was used of late. Those used most keep their descriptions."""
    usage = as_object(as_object(setup.state.data.get("skillUsage")).get(name))
    weeks = max(0.0, time.time() * 1000 - positive(usage.get("lastUsedAt"))) / _WEEK
    return positive(usage.get("usageCount")) * max(0.1, math.pow(0.5, weeks))


def positive(value: object) -> float:
    """A setting's number, or 0 for anything but a positive one of a sane size."""
    return float(value) if isinstance(value, int | float) and 0 < value < 1e15 else 0
