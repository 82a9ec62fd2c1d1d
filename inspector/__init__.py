"""Prompt Inspector: developer tools for an agent's prompt."""

__version__ = "0.1.0"
