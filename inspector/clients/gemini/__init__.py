"""Gemini CLI: which instruction files it loads, and how it records its sessions."""

CLIENT_ID = "gemini"
