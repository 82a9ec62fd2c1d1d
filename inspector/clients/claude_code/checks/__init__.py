"""The mistakes that `check` finds in a project's Claude Code files."""
