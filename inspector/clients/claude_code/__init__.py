"""Claude Code: which files it loads, how it frames them, and its transcripts."""
