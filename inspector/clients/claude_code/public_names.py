"""The names that are the same for all Claude Code users, which redaction therefore keeps."""

import re

from inspector.clients.claude_code import names_and_limits as files
from inspector.clients.claude_code.framing import MCP_PREFIX
from inspector.clients.claude_code.reasons import table
from inspector.clients.claude_code.segmenter import bundled_patterns


def _names(text: str, separator: str | None = None) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(separator))


TOOLS = _names(
    """Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList DeferredToolPlaceholder
    Edit EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillShell ListAgents
    ListMcpResourcesTool LSP Monitor MultiEdit NotebookEdit PowerShell Read ReadMcpResourceTool
    ReportFindings ScheduleWakeup SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList
    TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Workflow Write
    bash code_execution computer memory str_replace_based_edit_tool web_fetch web_search"""
)
AGENTS = _names("Explore Plan general-purpose subagent")

# What the segmenter calls layers, bands and bundles, beside the bundled registry's sections.
LABELS = _names(
    """Appended prompt, Assistant message, Built-in tools, Changed file, Conversation,
    Custom prompt, Document, Empty text, First message, Image, Managed settings text, Memory,
    Missing message, On-demand instructions, Other, Output style reminder, Redacted thinking,
    Removed instructions, System, System message, Thinking, Tool result, Tools, User message""",
    ",",
) | {pattern.label.name for pattern in bundled_patterns()}
DETAILS = _names(
    "deferred, error, frozen, inferred from its place, locked, not in the transcript, placeholder",
    ",",
)
FILE_LABEL = re.compile(r"((?:Managed|User|Project|Local|On-demand)(?: rules?| import)?)(?: (.+))?")

# In lower case: a file's letter case is kept, since it may be why the file does not load.
PATH_NAMES = _names(
    """. .. ~ * ** .claude .claude.json .git .github .cursor .cursorrules agents agents.md claude.md
    claude.local.md claude-code commands copilot-instructions.md gemini.md managed-settings.json
    memory memory.md node_modules projects prompt-sections.toml rules settings.json
    settings.local.json skill.md skills worktrees"""
)
VIRTUAL_PATHS = frozenset([files.MANAGED_TEXT])
TOOL_PREFIX = MCP_PREFIX
PATH_ENDINGS = _names(".md .mdc .markdown .txt .json .toml")

REASONS = frozenset((*table.REASONS, "sent", "absent"))
# The flags, variables, settings and states that a reason's explanation may name.
REASON_DETAILS = _names(
    """--add-dir --bare --restricted --safe-mode --setting-sources autoMemoryEnabled
    CLAUDE_CODE_DISABLE_AUTO_MEMORY CLAUDE_CODE_DISABLE_CLAUDE_MDS CLAUDE_CODE_SAFE_MODE
    CLAUDE_CODE_SIMPLE CLAUDE_CONFIG_DIR managed user project local memory markup text folder
    skill command agent"""
) | {
    files.HOLDS_SECRET,
    files.AGENTS_PLUGIN,
    files.EITHER_MODE,
    files.BOTH_MODE,
    files.CLAUDE_MODE,
    files.MANAGED_MODE,
    files.ADDED_FOLDERS_SWITCH,
}
