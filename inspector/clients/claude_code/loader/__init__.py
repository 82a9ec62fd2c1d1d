"""Predicts which instruction files Claude Code sends, and why it leaves the others out."""
