"""Why Claude Code does not send a file, or a part of one."""
