"""Predicts what becomes of skills, commands, subagents, hooks, output styles and MCP servers."""
