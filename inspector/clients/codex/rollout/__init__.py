"""Reading rollouts, which are Codex's session files, and rebuilding their requests."""
