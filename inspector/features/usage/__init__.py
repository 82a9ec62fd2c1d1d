"""Spending across sessions, and where it went: the `usage` command and the Overview's chart."""
