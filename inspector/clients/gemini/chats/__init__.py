"""Reading Gemini CLI's session files, and rebuilding their requests."""
