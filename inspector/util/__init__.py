"""Plumbing that knows no client, provider or feature."""
