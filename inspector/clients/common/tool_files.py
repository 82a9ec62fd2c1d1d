"""The instruction files of well-known coding agents, recognised by their paths."""

import re

from inspector.util.filesystem import forward_slashes

OTHER_TOOL = "other-tool"  # every client's reason code for such a file that it does not read

# Prompt Inspector has no loading rules for these tools.
_UNCHECKED = {
    "Cursor": r"\.cursorrules|\.cursor/rules/.+",
    "Windsurf": r"\.windsurfrules|\.windsurf/rules/.+",
    "Copilot": r"copilot-instructions\.md|\.github/instructions/.+\.instructions\.md",
    "Aider": r"CONVENTIONS\.md",
    "Cline": r"\.clinerules(?:/.+)?",
}
_TOOLS = {
    **_UNCHECKED,
    "Claude Code": r"CLAUDE(?:\.local)?\.md|\.claude/rules/.+\.md",
    "Codex": r"AGENTS(?:\.override)?\.md",
    "Gemini CLI": r"GEMINI\.md",
}
_ANY = re.compile("/(?:{})\\Z".format("|".join(f"({pattern})" for pattern in _TOOLS.values())))

# For `FileIndex.files`: each such file has one of these in its name, or in that of its folder.
NAME_PARTS = ("claude", "agent", "gemini", "codex", "rules", "instructions", "conventions")
FOLDER_PARTS = ("/rules/", "/.clinerules/")
# Where such files lie, apart from directly in a project's folders.
SUBFOLDERS = (".claude", ".claude/rules", ".cursor/rules", ".github", ".github/instructions")


def tool_of(path: str) -> str | None:
    """The name of the tool whose instruction file this is."""
    found = _ANY.search(forward_slashes(path))
    return list(_TOOLS)[found.lastindex - 1] if found and found.lastindex else None


def unchecked_tool_of(path: str) -> str | None:
    tool = tool_of(path)
    return tool if tool in _UNCHECKED else None


def is_in_codex_folder(path: str) -> bool:
    """Whether a file lies directly in a .codex folder, and so was written for Codex alone."""
    return forward_slashes(path).split("/")[-2:-1] == [".codex"]
