"""Comparing two turns, sources or revisions."""
