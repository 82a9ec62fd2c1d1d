"""What is known of Claude Code: its folders, its framing and its transcripts."""
