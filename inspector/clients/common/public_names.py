"""The names that redaction keeps, for a client that is built from the common parts."""

import re
from collections.abc import Iterable

from inspector.clients.common import layers

_PATH_NAMES = """. .. ~ .git .github .agents .claude .cursorrules agents.md agents.override.md
    claude.md copilot-instructions.md gemini.md memory memory.md node_modules"""
_LABELS = (layers.USER, layers.ASSISTANT, layers.TOOL_RESULT, layers.IMAGE, layers.SUMMARY)
_GROUPS = ("Conversation", "First message", "Other", "System", "Tools", layers.BUILT_IN_TOOLS)


class CommonPublicNames:
    """A `PublicNames`: the client's own names, added to those of the common parts."""

    def __init__(
        self,
        *,
        tools: str,
        labels: Iterable[str],
        details: Iterable[str],
        path_names: str,
        reasons: Iterable[str],
        reason_details: Iterable[str],
        virtual_paths: Iterable[str] = (),
    ) -> None:
        """`tools` and `path_names` are separated by white space.

        `reason_details` are the words that choose among a reason's explanations.
        """
        own = (layers.NOT_RECORDED, layers.BUILT_IN_TOOLS)
        self.TOOLS = frozenset((*tools.split(), *own))
        self.AGENTS = frozenset(["subagent"])
        self.LABELS = frozenset((*labels, *(label.name for label in _LABELS), *_GROUPS, *own))
        self.DETAILS = frozenset(details)
        self.FILE_LABEL = re.compile(f"({'|'.join(layers.FILE_WORDS.values())}) (.+)")
        self.PATH_NAMES = frozenset(f"{_PATH_NAMES} {path_names}".split())
        self.PATH_ENDINGS = frozenset((".md", ".txt", ".json", ".toml"))
        self.VIRTUAL_PATHS = frozenset(virtual_paths)
        self.REASONS = frozenset((*reasons, "sent", "absent"))
        self.REASON_DETAILS = frozenset((*reason_details, "folder"))
        self.TOOL_PREFIX = "mcp__"
