"""Whether each skill, command, subagent, hook, output style and MCP server applies."""
