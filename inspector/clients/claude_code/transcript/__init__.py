"""Claude Code transcripts: indexed in one pass, their text loaded on demand."""
