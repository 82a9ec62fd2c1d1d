"""Claude Code's `Enforcement`."""

from inspector.clients.base import LoadedProject
from inspector.clients.claude_code.enforcement.calls import tool_calls
from inspector.clients.claude_code.enforcement.deny_list import ClaudeCodeDenyList
from inspector.clients.claude_code.loader.project import ClaudeCodeProject

__all__ = ["deny_list", "tool_calls"]


def deny_list(loaded: LoadedProject) -> ClaudeCodeDenyList:
    assert isinstance(loaded, ClaudeCodeProject)
    return ClaudeCodeDenyList(loaded.configuration)
