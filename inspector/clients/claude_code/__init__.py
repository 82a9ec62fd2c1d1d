"""Claude Code: which files it loads, how it frames them, and its transcripts."""

CLIENT_ID = "claude-code"
