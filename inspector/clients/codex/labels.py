"""What Codex's own layers are called, by the kind that it records or else by their opening."""

from inspector.clients.codex import names
from inspector.clients.common import layers
from inspector.model.blocks import well_formed
from inspector.model.parts import OTHER, Label

AGENTS_KIND = "agents_md.instructions"
BASE_KIND = "model.base_instructions"
PROMPT_KIND = "user.text"
ENCRYPTED = "encrypted"
SHORTENED = "shortened by Codex"
UNRECORDED = "the tools, and whatever else was sent"

BASE = Label("Base instructions", "section", changes="release")
CONTEXT = Label("Skills, permissions and environment", "section")
DEVELOPER = Label(
    "Developer instructions",
    "instructions",
    file=names.DEVELOPER_TEXT,
    changes="project",
    file_kind="user",
)
REASONING = Label("Reasoning", "thinking", detail=ENCRYPTED, changes="turn")
AGENT_MESSAGE = Label("Message from an agent", "message", changes="turn")
ADDED_TOOLS = Label("Added tools", "section", changes="session")
SETTINGS_UPDATE = Label("Settings update", "reminder", changes="turn")
_DEVELOPER_MESSAGE = Label("Developer message", "section", changes="session")


def _section(name: str) -> Label:
    return Label(name, "section", changes="session")


# The kind, the opening and the label.
_KNOWN = (
    ("generic.developer_instructions", None, DEVELOPER),
    ("memories.instructions", "## Memory", _section("Memories")),
    ("host_skills.instructions", "<skills_instructions>", Label("Skills", "skills")),
    ("skills.selected_skill_instructions", "<skill>", Label("Skill", "skills", changes="turn")),
    ("permissions.instructions", "<permissions instructions>", _section("Permissions")),
    ("tools.deferred_namespaces", "<tools>", Label("Deferred tools", "mcp", changes="session")),
    ("multi_agent.role_instructions", "<multi_agent_role>", _section("Agent role")),
    ("multi_agent.mode_instructions", "<multi_agent_mode>", _section("Agent mode")),
    ("environments.environment_context", "<environment_context>", _section("Environment")),
    (
        "managed_config.developer_instructions",
        "<managed_developer_instructions>",
        _section("Managed instructions"),
    ),
    ("hooks.additional_context", None, Label("Hook output", "hook", changes="turn")),
    ("model.instructions", "<model_instructions>", _section("Model instructions")),
    ("model_switch.instructions", "<model_switch>", _section("Model switch")),
    ("collaboration_mode.instructions", "<collaboration_mode>", _section("Collaboration mode")),
    ("generic.turn_aborted", "<turn_aborted>", Label("Turn aborted", "reminder", changes="turn")),
    (BASE_KIND, None, BASE),
    (PROMPT_KIND, None, layers.USER),
)
_BY_KIND = {kind: label for kind, _, label in _KNOWN}
ALL = (
    *_BY_KIND.values(),
    *(CONTEXT, REASONING, AGENT_MESSAGE, ADDED_TOOLS, SETTINGS_UPDATE, _DEVELOPER_MESSAGE),
)


def text_label(text: str, kind: str | None, role: str) -> Label:
    """The label of one text of a message. Older versions record no kind."""
    if role == "assistant":
        return layers.ASSISTANT
    if kind in _BY_KIND:
        return _BY_KIND[kind]
    if kind not in (None, "unknown"):
        return Label(well_formed(str(kind)[:60]), "other", OTHER)
    opening = text[:200].lstrip()
    labels = (label for _, mark, label in _KNOWN if mark and opening.startswith(mark))
    return next(labels, layers.USER if role == "user" else _DEVELOPER_MESSAGE)
