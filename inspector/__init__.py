"""Prompt Inspector: developer tools for an agent's prompt."""

__version__ = "0.2.0"
