"""The names of instruction files, and Claude Code's limits on their size and imports."""

import os
import re

MANAGED_TEXT = "<managed-settings>"  # stands for the `claudeMd` string of managed settings

PROJECT_NAMES = ("CLAUDE.md", os.path.join(".claude", "CLAUDE.md"))
LOCAL_NAME = "CLAUDE.local.md"
AGENTS_NAMES = ("AGENTS.md", os.path.join(".claude", "AGENTS.md"))
MEMORY_NAME = "MEMORY.md"
RULES_FOLDER = os.path.join(".claude", "rules")
WORKTREES_FOLDER = os.path.join(".claude", "worktrees")
ON_USE_FOLDERS = {"skills": "skill", "commands": "command", "agents": "agent"}
SKILL_NAME = "SKILL.md"
INIT_OPENING = "This file provides guidance to Claude Code"  # /init starts every file so
RIGHT_NAMES = ("CLAUDE.md", LOCAL_NAME, "AGENTS.md")

HOLDS_SECRET = "holds-secret"  # the `detail` of an ordinary file that has a key in it

AGENTS_PLUGIN = "agents-md@builtin"
EITHER_MODE = "claude-md-or-agents-md"
BOTH_MODE = "claude-md-and-agents-md"
CLAUDE_MODE = "claude-md"
MANAGED_MODE = "managed-only"
ADDED_FOLDERS_SWITCH = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"
ON_DEMAND_SWITCH = "CLAUDE_CODE_DISABLE_ATTACHMENTS"
TOOL_SEARCH = "ToolSearch"
TOOL_SEARCH_VARIABLE = "ENABLE_TOOL_SEARCH"

LARGEST_FILE = 4 * 1024 * 1024
DEEPEST_IMPORT = 4
# These count UTF-16 units, as the client does.
MEMORY_LINES = 200
MEMORY_LENGTH = 25_000
NESTED_AGENTS_LENGTH = 100_000
NESTED_AGENTS_PREVIEW = 2_000


_TEXT_ENDING = re.compile(
    r"|\.(?:md|txt|text|rst|adoc|org|tex|json|yaml|yml|toml|xml|csv|ini|cfg|conf|config|properties"
    r"|env|lock|log|diff|patch|html|css|scss|less|js|jsx|mjs|cjs|ts|tsx|vue|svelte|astro|py|rb|php"
    r"|go|rs|java|kt|c|h|cpp|hpp|cs|swift|lua|r|dart|sh|bash|zsh|ps1|bat|sql|graphql|proto|gradle"
    r"|cmake|asciidoc|latex|htm|sass|mts|cts|pyi|pyw|erb|rake|kts|scala|sbt|cc|cxx|hxx|fish|cmd"
    r"|gql|pl|pm|ex|exs|erl|hrl|clj|cljs|cljc|edn|hs|lhs|elm|ml|mli|f|f90|f95|for|make|makefile"
    r"|ejs|hbs|pug|jade)"
)
_MODEL_BEFORE_4_7 = re.compile(r"claude-(?:3|4-|(?:opus|sonnet|haiku)-4(?!-[7-9]\b))")


AGENTS_WITHOUT_FILES = ("Explore", "Plan")


def has_text_ending(path: str) -> bool:
    """Whether the client reads a file of this name. One without an ending counts as text."""
    return bool(_TEXT_ENDING.fullmatch(os.path.splitext(path)[1].lower()))


def on_demand_length(model: str | None) -> int:
    """The most that is sent of a file that a read loads."""
    name = (model or "").lower()
    if not _MODEL_BEFORE_4_7.search(name):
        return 150_000
    return 200_000 if name.endswith("[1m]") else 40_000


# The detail of a missing import whose path git ignores.
GIT_IGNORED = "git-ignored"
# The detail of a missing import or a broken link that leads into a submodule which is not there.
ABSENT_SUBMODULE = "absent-submodule"
